package dataset

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/potts/potts/core/dataset/internal/paths"
	"github.com/potts/potts/core/imageio"
)

// An imageFile is a file with an example for each page.
type imageFile struct {
	path, name string
	bandPaths  []string // further files, whose bands follow this one's
	reading    imageio.Reading

	// What inspect finds.
	file    *imageio.File
	headers []imageio.Header
	pages   []*Example
}

// OpenExamples returns an example, without labels, for each page of an image
// file. For prediction, the reading is the model's.
func OpenExamples(path string, reading imageio.Reading) ([]*Example, error) {
	file := &imageFile{path: path, name: filepath.Base(path), reading: reading}
	if err := file.inspect(); err != nil {
		return nil, err
	}
	assignOutputs(file.pages)
	return file.pages, nil
}

// inspect reads the headers, and makes the examples anew.
func (f *imageFile) inspect() error {
	files, digest, err := f.open()
	if err != nil {
		return err
	}
	f.file, f.headers, f.pages = files[0], files[0].Headers(), nil
	for page := range f.headers {
		bands := make([]imageio.Source, len(files))
		for i, file := range files {
			bands[i] = file.Source(page)
			if i == 0 {
				continue
			}
			if err := checkGrid(f.bandPaths[i-1], bands[i].Header(), f.path, bands[0].Header(), "-r near"); err != nil {
				return err
			}
		}
		image, err := imageio.JoinBands(bands...)
		if err != nil {
			return fmt.Errorf("%s and the files of its other bands: %w", f.path, err)
		}
		image, err = f.reading.Validity.Apply(image)
		if err != nil {
			return fmt.Errorf("%s: %w", f.path, err)
		}
		f.headers[page] = image.Header()
		e := newExample(f.name, image, derived(digest, append([]any{page, f.headers[page].Bands, f.reading.Axes, f.reading.AsDisplayed}, volumesOf(f.reading).digest()...)...))
		e.Path, e.page, e.bandPaths = f.path, page, f.bandPaths
		if len(f.headers) > 1 {
			kind := "p"
			if e.Depth > 1 {
				kind = "t"
			}
			e.Name = fmt.Sprintf("%s_%s%03d%s", paths.Stem(f.name), kind, page+1, paths.Ext(f.name))
		}
		f.pages = append(f.pages, e)
	}
	return nil
}

// open returns the file and those of its other bands, and a digest of all that they read.
func (f *imageFile) open() (files []*imageio.File, digest func() (string, error), err error) {
	reading := f.reading
	if len(f.bandPaths) > 0 {
		reading.Bands = 0 // no one file has them all
	} else if reading.Validity != nil {
		reading.Bands = max(reading.Bands+1, reading.Validity.Band) // which may be the one that is marked as opacity
	}
	var read []string
	for _, path := range slices.Concat([]string{f.path}, f.bandPaths) {
		file, err := imageio.OpenAs(path, reading)
		if err != nil {
			return nil, nil, err
		}
		if len(files) > 0 && file.Pages() != files[0].Pages() {
			return nil, nil, fmt.Errorf("%s has %d pages but %s, a band of the same image, has %d", path, file.Pages(), f.path, files[0].Pages())
		}
		files, read = append(files, file), append(append(read, path), file.Companions()...)
	}
	digest = fileDigest(read...)
	if reading.Validity != nil {
		digest = derived(digest, *reading.Validity)
	}
	return files, digest, nil
}

// withoutCompanions drops each inspected file that gives the same images as
// another in the list, as do the channel files of one OME image.
func withoutCompanions(files []*imageFile) []*imageFile {
	listed := map[string]bool{}
	for _, f := range files {
		listed[filepath.Clean(f.path)] = true
	}
	return slices.DeleteFunc(files, func(f *imageFile) bool {
		return f.file != nil && f.file.FirstFile() != f.path && listed[f.file.FirstFile()]
	})
}
