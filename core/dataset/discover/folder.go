package discover

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/dataset/annotation"
	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/paths"
	"github.com/potts/potts/core/dataset/internal/phrase"
)

// A folder is the files that a reading must account for, as slash paths below it.
type folder struct {
	root           string
	files          []string
	images, shapes []string // those among them that may be paired

	found map[string][]paths.Match // by pattern
	looks map[string]*look         // by file
}

// documents are for people, or are dataset files.
var documents = regexp.MustCompile(`(?i)^(readme|licen[cs]e|copying|citation)|\.(md|pdf|rtf|html?|docx?)$|^dataset.*\.yaml$`)

func listFolder(root string) (*folder, error) {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("there is no folder %s", root)
	}
	f := &folder{root: root, found: map[string][]paths.Match{}, looks: map[string]*look{}}
	isNoRun := func(sub string) bool { return !exists(filepath.Join(root, sub, "model.potts")) }
	names, _ := paths.List(root, isNoRun) // a folder that cannot be read is reported later, if the data turns out to need it
	for _, name := range names {
		switch {
		case paths.IsImage(f.path(name)):
			if dataset.IsPicture(f.path(name)) {
				continue
			}
			if _, isForeign := annotation.Recognise(f.path(name)); !isForeign && !dataset.IsCompanion(f.path(name)) {
				f.images = append(f.images, name)
			}
		case documents.MatchString(path.Base(name)):
			continue
		case annotation.IsFileName(name):
			f.shapes = append(f.shapes, name)
		}
		f.files = append(f.files, name)
	}
	return f, nil
}

func (f *folder) path(name string) string { return filepath.Join(f.root, name) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// find is what a pattern matches.
func (f *folder) find(text string) []paths.Match {
	if matches, ok := f.found[text]; ok {
		return matches
	}
	pattern, names := paths.NewPattern(text), f.images
	if annotation.IsFileName(text) {
		names = f.shapes
	}
	var matches []paths.Match
	for _, name := range names {
		if m, ok := pattern.MatchStem(name); ok && pattern.Takes(name) {
			matches = append(matches, m)
		}
	}
	f.found[text] = matches
	return matches
}

// families sorts files into a few groups of like names.
func families(names []string) [][]string {
	const few = 8
	var groups map[string][]string
	for _, family := range []func(string) string{
		outline,
		func(name string) string { // the first folder and the last word
			first, _, _ := strings.Cut(path.Dir(name), "/")
			return first + outline(name)[strings.LastIndexAny(outline(name), "_- /")+1:]
		},
		func(name string) string { return path.Dir(name) + path.Ext(name) },
		path.Ext,
	} {
		groups = groupBy(names, family)
		singles := slices.DeleteFunc(inOrder(groups), func(group []string) bool { return len(group) > 1 })
		if len(groups) <= few && 2*len(singles) <= few {
			break
		}
	}
	return inOrder(groups)
}

// describeLeftOver counts unused files by their families. Files that have no like are named together.
func (f *folder) describeLeftOver(names []string, r reading) (lines []string) {
	var singles []string
	lists := setOf(every.Map(f.nameLists(names), func(lists []string) string { return lists[0] }))
	names = slices.DeleteFunc(names, func(name string) bool {
		if !lists[name] {
			return false
		}
		_, err := annotation.ReadNames(f.path(name))
		if err != nil {
			lines = append(lines, fmt.Sprintf("left out 1 file that may name the classes: %v; correct it to get the names", err))
		}
		return err != nil
	})
	for _, family := range families(names) {
		switch why := cmp.Or(f.whyForeign(family), f.whyNoBand(family[0], r)); {
		case why != "":
			lines = append(lines, "left out "+count(family)+": "+why)
		case len(family) > 1:
			lines = append(lines, "left out "+count(family))
		default:
			singles = append(singles, family[0])
		}
	}
	if singles != nil {
		lines = append(lines, fmt.Sprintf("left out %s (%s)", phrase.Count(len(singles), "file"), strings.Join(singles, ", ")))
	}
	return lines
}

func count(family []string) string {
	return fmt.Sprintf("%s (%s)", phrase.Count(len(family), "file"), phrase.Some(family))
}

// whyForeign says how to get masks from labels of a format that is not read. It is empty for any other files.
func (f *folder) whyForeign(family []string) string {
	if format, ok := annotation.Recognise(f.path(family[0])); ok {
		return fmt.Sprintf("potts does not read %s; %s", format.Name, format.Remedy)
	}
	return ""
}

// whyNoBand explains a file that lies beside the bands of an image, but has another size. It is empty for any other file.
func (f *folder) whyNoBand(name string, r reading) string {
	beside := slices.IndexFunc(r.imageFiles[0], func(m paths.Match) bool { return path.Dir(m.Written) == path.Dir(name) })
	if len(r.images) == 1 || beside < 0 || path.Ext(name) != path.Ext(r.imageFiles[0][beside].Written) {
		return ""
	}
	if looks := f.lookAt(name, r.imageFiles[0][beside].Written); looks[0].pixels == looks[1].pixels || looks[0].mayBeMask() {
		return ""
	}
	return "to be used as a band, a file must be resampled to the size of the mask"
}

func groupBy[T any](all []T, key func(T) string) map[string][]T {
	groups := map[string][]T{}
	for _, element := range all {
		k := key(element)
		groups[k] = append(groups[k], element)
	}
	return groups
}

func inOrder[K cmp.Ordered, T any](groups map[K]T) (ordered []T) {
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		ordered = append(ordered, groups[key])
	}
	return ordered
}

// spaced takes at most n elements from all over a list.
func spaced[T any](all []T, n int) (taken []T) {
	n = min(n, len(all))
	for i := range n {
		taken = append(taken, all[(2*i+1)*len(all)/(2*n)])
	}
	return taken
}
