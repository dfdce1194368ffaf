package predict

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/internal/filelock"
)

// areasFile lists the images of every command that has asked for areas. A shard also lists its own in a second file.
const areasFile = "areas.csv"

// An Area is what areas.csv says of one image.
type Area struct {
	Image         string
	Width, Height int
	Pixels        []int64 // for each class of the model
	Unlike        string  // how the image differs from the training images, if it does
	Ground        []int64 // for each class in square centimetres, if the image is a map
	Depth         int     // the number of slices
}

// UnlikeNote tells the user how an image differs from the training images.
func UnlikeNote(image, how string) string {
	return fmt.Sprintf("%s is unlike the training images, so its labels may be wrong: %s.", image, how)
}

// shardsAreas is the path of the table of the shard.
func (o Options) shardsAreas() string {
	return filepath.Join(o.Out, fmt.Sprintf("areas-%d-of-%d.csv", o.Shard.Index, o.Shard.Count))
}

// readAreas returns the folder's table. It is an error if a user's own file is in the way of that or of the shard's.
func (o Options) readAreas() (*areaTable, error) {
	if _, err := readAreaTable(o.shardsAreas()); err != nil {
		return nil, err
	}
	return readAreaTable(filepath.Join(o.Out, areasFile))
}

// AddAreas adds rows to areas.csv, or replaces those of the same images.
func (o Options) AddAreas(areas []Area) error {
	classes := dataset.ClassNames(o.Model.Classes)
	return o.withAreasLocked(func() error {
		all, err := o.readAreas()
		if err != nil {
			return err
		}
		all.add(classes, areas)
		if err := all.write(filepath.Join(o.Out, areasFile)); err != nil || o.Shard.Count == 0 {
			return err
		}
		own := newAreaTable()
		own.add(classes, areas)
		return own.write(o.shardsAreas())
	})
}

// dropAreas takes images whose labels are about to change out of every table in the folder.
func (o Options) dropAreas(images []string) error {
	names, err := fs.Glob(os.DirFS(o.Out), "areas-*-of-*.csv")
	if hasContent(filepath.Join(o.Out, areasFile)) {
		names = append(names, areasFile)
	}
	if err != nil || len(names) == 0 || len(images) == 0 {
		return err
	}
	return o.withAreasLocked(func() (err error) {
		for _, name := range names {
			path := filepath.Join(o.Out, name)
			switch t, foreign := readAreaTable(path); {
			case foreign != nil || !t.drop(images):
			case len(t.rows) == 0:
				err = errors.Join(err, remove(path))
			default:
				err = errors.Join(err, t.write(path))
			}
		}
		return err
	})
}

// withAreasLocked makes the processes that share a folder change its tables in turn.
func (o Options) withAreasLocked(change func() error) error {
	if err := os.MkdirAll(o.Out, 0o777); err != nil {
		return err
	}
	lock, err := filelock.Wait(filepath.Join(o.Out, ".potts-areas.lock"))
	if err != nil {
		return fmt.Errorf("cannot write to %s: %w", o.Out, err)
	}
	defer func() { _ = lock.Remove() }() // the next process can use a file that is left
	return change()
}
