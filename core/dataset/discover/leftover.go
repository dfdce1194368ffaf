package discover

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/potts/potts/core/dataset/annotation"
	"github.com/potts/potts/core/dataset/internal/paths"
	"github.com/potts/potts/internal/phrase"
)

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
		func(name string) string { return path.Dir(name) + paths.Ext(name) },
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
	for _, lists := range f.nameLists(names) {
		if _, err := annotation.ReadNames(f.path(lists[0])); err != nil {
			lines = append(lines, fmt.Sprintf("left out 1 file that may name the classes: %v; correct it to get the names", err))
			names = slices.DeleteFunc(names, func(name string) bool { return name == lists[0] })
		}
	}
	var singles []string
	for _, family := range families(names) {
		switch why := cmp.Or(f.whyForeign(family[0]), f.whyNoBand(family[0], r)); {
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
func (f *folder) whyForeign(file string) string {
	if format, ok := annotation.Recognise(f.path(file)); ok {
		return fmt.Sprintf("potts does not read %s; %s", format.Name, format.Remedy)
	}
	return ""
}

// whyNoBand explains a file that lies beside the bands of an image, but has another size. It is empty for any other file.
func (f *folder) whyNoBand(name string, r reading) string {
	if r.imageFiles == nil {
		return ""
	}
	beside := slices.IndexFunc(r.imageFiles[0], func(m paths.Match) bool { return path.Dir(m.Written) == path.Dir(name) })
	if len(r.images) == 1 || beside < 0 || paths.Ext(name) != paths.Ext(r.imageFiles[0][beside].Written) {
		return ""
	}
	if looks := f.lookAt(name, r.imageFiles[0][beside].Written); looks[0].pixels == looks[1].pixels || looks[0].mayBeMask() {
		return ""
	}
	return "to be used as a band, a file must be resampled to the size of the mask"
}
