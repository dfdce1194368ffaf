package dataset

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/paths"
	"github.com/potts/potts/core/imageio"
)

// Unlabelled lists the images in files, stacks and folders, for prediction.
// A file's example is named after it, and a folder's by their paths below it.
// What cannot be read is returned as errors, beside all that can.
// passOver says which of the folders' files to leave out. reading and bandFiles are the model's.
func Unlabelled(places []string, passOver func(path string) bool, reading imageio.Reading, bandFiles []string) ([]*Example, []error) {
	var (
		files   []*imageFile
		folders []string // that each file's name is relative to
		errs    []error
	)
	seen := map[string]bool{}
	add := func(path, name string) {
		if full, _ := filepath.Abs(path); !seen[full] {
			seen[full] = true
			files = append(files, &imageFile{path: path, name: name, reading: reading})
			folders = append(folders, filepath.Clean(strings.TrimSuffix(full, filepath.FromSlash(name))))
		}
	}
	for _, given := range places {
		info, err := os.Stat(given)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			errs = append(errs, fmt.Errorf("there is no file or folder %s", given))
		case err != nil:
			errs = append(errs, err)
		case !info.IsDir():
			add(given, filepath.Base(given))
		default:
			names, failures := paths.ListAll(given)
			names = slices.DeleteFunc(names, func(name string) bool {
				return !paths.IsImage(filepath.Join(given, name)) || IsPicture(filepath.Join(given, name)) ||
					passOver(filepath.Join(given, name))
			})
			errs = append(errs, failures...)
			if len(names) == 0 {
				errs = append(errs, fmt.Errorf("there are no images in %s", given))
			}
			for _, name := range names {
				add(filepath.Join(given, name), path.Clean(name))
			}
		}
	}
	nameAfterFolders(files, folders)
	if bandFiles != nil {
		var failures []error
		files, failures = groupBands(files, bandFiles)
		errs = append(errs, failures...)
	}
	for _, err := range every.InParallel(len(files), func(i int) error { return files[i].inspect() }) {
		if err != nil {
			errs = append(errs, err)
		}
	}
	var examples []*Example
	for _, file := range withoutCompanions(files) {
		if bandFiles != nil && file.pages != nil && file.bandPaths == nil && file.pages[0].Bands != reading.Bands {
			errs = append(errs, fmt.Errorf("%s is not named like the file of any band; the model takes these for each image: %s", file.path, strings.Join(bandFiles, ", ")))
			continue
		}
		examples = append(examples, file.pages...)
	}
	if reading.Dimensions == 3 {
		var failures []error
		examples, failures = stackSlices(examples)
		errs = append(errs, failures...)
	}
	assignOutputs(examples)
	return examples, errs
}

// nameAfterFolders tells equal names from different folders apart by putting as many folders' names first as that takes.
func nameAfterFolders(files []*imageFile, folders []string) {
	first, clashes := map[string]string{}, map[string]bool{}
	for i, file := range files {
		name := paths.Fold(paths.Stem(file.name))
		if _, seen := first[name]; !seen {
			first[name] = folders[i]
		}
		clashes[name] = clashes[name] || first[name] != folders[i]
	}
	renamed := false
	for i, file := range files {
		if folder := filepath.Base(folders[i]); clashes[paths.Fold(paths.Stem(file.name))] && filepath.IsLocal(folder) {
			file.name, folders[i], renamed = folder+"/"+file.name, filepath.Dir(folders[i]), true
		}
	}
	if renamed {
		nameAfterFolders(files, folders)
	}
}
