package paint

import (
	"context"
	"path"
	"slices"
	"strings"
)

// data is what `potts run` takes to train on the labels as they are.
func (l *labels) data() string {
	if l.folder.existing != nil && !exists(l.folder.datasetFile) {
		return l.folder.root
	}
	return l.folder.datasetFile
}

// complete copies the existing data set's other labels beside the painted ones, so that the painter's
// dataset file has them all. They keep their splits, and whatever has been painted on trains.
func (l *labels) complete(ctx context.Context) error {
	if l.folder.existing == nil || l.data() != l.folder.datasetFile {
		return nil
	}
	splits := map[string][]string{}
	for _, file := range l.folder.files {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := l.copyOriginals(file); err != nil {
			return err
		}
		for _, p := range file.pictures {
			if p.original != nil && p.split != "train" && !l.isPainted(p) {
				name := path.Join(path.Dir(file.name), path.Base(p.original.Name))
				splits[p.split] = append(splits[p.split], wildcards.Replace(l.folder.asWritten(l.folder.root, name)))
			}
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.folder.writeDatasetFile(l.board.read().classes, splits)
}

// wildcards keeps a name from being read as a pattern.
var wildcards = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]", "{", "[{]")

func (l *labels) copyOriginals(file *imageFile) error {
	if !slices.ContainsFunc(file.pictures, func(p *picture) bool { return p.original != nil }) {
		return nil
	}
	masks, err := l.masksOf(file)
	l.mu.Lock()
	defer l.mu.Unlock()
	if err != nil || l.copied[file] || l.isPainted(file.pictures[0]) {
		return err
	}
	err = l.folder.writeMasks(file, masks, copyStamp)
	l.copied[file] = err == nil
	return err
}
