package paint

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/dataset/discover"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/predict"
	"github.com/potts/potts/internal/filelock"
)

// A folder is the user's images, and the places that the painter writes to.
type folder struct {
	root, out   string // absolute, and with no links
	datasetFile string
	existing    *dataset.Dataset // the labels that the folder came with, or nil
	volumes     dataset.Volumes  // how those are read, before they are cut into slices
	bandFiles   []string         // a pattern for each of an image's files, if its bands are in several
	validity    *imageio.Validity

	files    []*imageFile
	pictures []*picture
	notes    []string
	lock     filelock.Lock
}

// An imageFile has a picture for each page.
type imageFile struct {
	name     string // its slash path below the root
	pictures []*picture
}

// A picture is an image, or one slice of a stack.
type picture struct {
	*dataset.Example
	id, page int
	file     *imageFile
	original *dataset.Example // in the existing data set, or nil
	split    string           // of the original
}

func (p *picture) bounds() image.Rectangle { return image.Rect(0, 0, p.Width, p.Height) }

func openFolder(root, out string) (*folder, error) {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("there is no folder %s; give the folder that holds your images", root)
	}
	f := &folder{}
	var err error
	f.root, err = realPath(root)
	if err != nil {
		return nil, err
	}
	usual := filepath.Join(f.root, "painted")
	if err := f.claim(cmp.Or(out, usual)); err != nil {
		return nil, err
	}
	f.findLabels(out == "" || f.out == usual)
	f.validity, err = readValidity(f.datasetFile, filepath.Join(f.root, dataset.FileName))
	if err == nil {
		err = f.list()
	}
	if err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// claim makes the folder to write to, and keeps other painters out of it.
func (f *folder) claim(out string) error {
	const remedy = "add --out DIR, with a new folder that you can write to"
	marker := filepath.Join(out, dataset.PaintMarker)
	if entries, _ := os.ReadDir(out); len(entries) > 0 && !exists(marker) {
		return fmt.Errorf("%s holds files that potts paint did not write; %s", out, remedy)
	}
	err := os.MkdirAll(out, 0o777)
	if err == nil {
		f.out, err = realPath(out)
	}
	if err == nil {
		f.lock, err = filelock.Try(marker)
	}
	switch {
	case errors.Is(err, filelock.ErrHeld):
		return fmt.Errorf("another potts paint is writing to %s; open the address that it printed, or stop it", out)
	case err != nil:
		return fmt.Errorf("cannot save labels in %s (%w); %s", out, err, remedy)
	}
	return nil
}

// close leaves no trace if nothing was painted.
func (f *folder) close() {
	if entries, _ := os.ReadDir(f.out); len(entries) == 1 && f.lock.Remove() == nil {
		_ = os.Remove(f.out) // an empty folder does no harm
	}
	f.lock.Release()
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// findLabels opens the folder's own labels, and chooses the place of the painter's dataset
// file. That is the folder's own dataset file only if the folder has no other labels.
func (f *folder) findLabels(mayWriteToRoot bool) {
	inRoot, inOut := filepath.Join(f.root, dataset.FileName), filepath.Join(f.out, dataset.FileName)
	f.datasetFile = inOut
	var hasMasks bool
	f.bandFiles, hasMasks = readBandFiles(inRoot)
	if f.bandFiles != nil && !hasMasks {
		return
	}
	if mayWriteToRoot && isOurDatasetFile(inRoot) {
		f.datasetFile = inRoot
		return
	}
	var err error
	f.existing, err = discover.Open(f.root, 0)
	if err == nil {
		f.volumes = f.existing.Volumes
		f.existing, err = f.existing.InSlices(0)
	}
	_, hasNone := errors.AsType[discover.NoLabelsError](err)
	switch {
	case hasNone && mayWriteToRoot && !exists(inOut):
		f.datasetFile = inRoot
	case err != nil && !hasNone:
		f.existing = nil
		f.notes = append(f.notes, fmt.Sprintf("The folder's own labels are not shown: %v", err))
	}
}

// reading makes a picture of each slice of a volume.
func (f *folder) reading() imageio.Reading {
	if f.existing == nil {
		return imageio.Reading{Dimensions: 2, Validity: f.validity}
	}
	return imageio.Reading{Axes: f.existing.Axes, Dimensions: 2, Validity: f.validity}
}

// places are the files, or the folder, that have the pictures.
func (f *folder) places() ([]string, []error) {
	switch {
	case f.bandFiles != nil:
		return dataset.FindBands(f.root, f.bandFiles)
	case f.existing == nil:
		return []string{f.root}, nil
	}
	places := slices.Clone(f.existing.WithoutMasks)
	for _, e := range f.existing.All() {
		places = append(places, e.Path)
	}
	slices.Sort(places)
	return places, nil
}

// list finds the pictures.
func (f *folder) list() error {
	places, unreadable := f.places()
	examples, failures := dataset.Unlabelled(places, predict.IsOutput, f.reading(), f.bandFiles)
	unreadable = append(unreadable, failures...)
	var outside []string
	for _, e := range examples {
		if !f.add(e) {
			outside = append(outside, e.Path)
		}
	}
	if len(outside) > 0 {
		unreadable = append(unreadable, fmt.Errorf("%s leads out of the folder, as do %d images in all; copy them into it to paint them", outside[0], len(outside)))
	}
	if len(f.pictures) == 0 {
		return errors.Join(unreadable...)
	}
	const mostNotes = 5
	for _, err := range unreadable[max(len(unreadable)-mostNotes, 0):] {
		f.notes = append(f.notes, fmt.Sprintf("Left out: %v", err))
	}
	if f.existing != nil {
		f.attachOriginals()
	}
	return nil
}

// add takes an example as the next picture, unless its file lies outside the folder.
func (f *folder) add(e *dataset.Example) bool {
	page := e.Listing().Page
	if slices.ContainsFunc(filesOf(e), f.leadsOut) {
		return false
	}
	name, _ := below(f.root, e.Path)
	if page == 0 {
		f.files = append(f.files, &imageFile{name: name})
	}
	file := f.files[len(f.files)-1]
	p := &picture{Example: e, id: len(f.pictures), page: page, file: file}
	f.pictures, file.pictures = append(f.pictures, p), append(file.pictures, p)
	return true
}

func filesOf(e *dataset.Example) []string { return append([]string{e.Path}, e.Listing().BandPaths...) }

func (f *folder) leadsOut(path string) bool {
	target, err := realPath(path)
	_, isBelow := below(f.root, path)
	_, staysBelow := below(f.root, target)
	return err != nil || !isBelow || !staysBelow
}

// below returns the slash path from a folder to a file, and whether the file is in it.
func below(folder, path string) (string, bool) {
	relative, err := filepath.Rel(folder, path)
	if err != nil {
		return filepath.ToSlash(path), false
	}
	return filepath.ToSlash(relative), filepath.IsLocal(relative)
}

func (f *folder) attachOriginals() {
	byPath := map[string]*imageFile{}
	for _, file := range f.files {
		byPath[filepath.Clean(file.pictures[0].Path)] = file
	}
	for split, examples := range map[string][]*dataset.Example{"train": f.existing.Train, "validation": f.existing.Validation, "test": f.existing.Test} {
		for _, e := range examples {
			if file := byPath[filepath.Clean(e.Path)]; file != nil {
				p := file.pictures[e.Listing().Page]
				p.original, p.split = e, split
			}
		}
	}
}
