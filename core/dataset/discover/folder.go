package discover

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/dataset/annotation"
	"github.com/potts/potts/core/dataset/internal/paths"
)

// A folder is the files that a reading must account for, as slash paths below it.
type folder struct {
	proposesVolumes bool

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
		case documents.MatchString(path.Base(name)) || annotation.IsPredicted(f.path(name)):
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
