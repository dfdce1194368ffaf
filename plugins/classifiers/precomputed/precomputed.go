// Package precomputed is the classifier that reads another model's output from
// .npy files, one for each image.
package precomputed

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the classifier "precomputed".
var Stage = sdk.Classifier[precomputed]("precomputed").Doc(`Reads another model's probabilities or logits from a .npy file for each image.
The image a/b.jpg has the file a/b.npy below the folder. It is height × width × classes or classes × height × width, with the
classes in the data set's order; with two classes, one channel for the second will do. Whatever is learned on top of it uses
the validation split, so the training images need no files.`)

type precomputed struct {
	Folder sdk.Folder `required:"" doc:"the folder of .npy files, laid out like the images"`
	Values string     `default:"auto" choices:"auto,probabilities,logits" doc:"what the files hold; log-probabilities are logits"`
	Floor  float64    `default:"0.001" min:"1e-30" max:"0.5" doc:"the least probability, so that other terms can overrule a zero"`
}

func (s *precomputed) Traits(sdk.Setup) sdk.Traits {
	return sdk.Traits{NoInputs: true, Files: []string{s.file("{name}")}, View: sdk.StoredView, TrainedElsewhere: true}
}

func (s *precomputed) file(stem string) string {
	return filepath.Join(string(s.Folder), filepath.FromSlash(stem)+".npy")
}

func (s *precomputed) Classify(c *sdk.Call, _ []raster.Field) (raster.Field, error) {
	name := s.file(strings.TrimSuffix(c.Name, path.Ext(c.Name)))
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return raster.Field{}, fmt.Errorf("there is no file %s; save this image's probabilities there, or set folder to where they are", name)
	}
	if err != nil {
		return raster.Field{}, err
	}
	defer func() { _ = file.Close() }()
	out := c.NewField(raster.Lattice{Frame: c.Frame, Cell: 1}, c.Classes)
	if err := s.read(c.Threads, file, out); err != nil {
		return raster.Field{}, fmt.Errorf("%s: %w", name, err)
	}
	return out, nil
}

// read fills a field with log-probabilities from its frame of the file.
func (s *precomputed) read(threads int, file *os.File, out raster.Field) error {
	a, err := openArray(file, out.Frame, out.Channels)
	if err != nil {
		return err
	}
	holds := content(s.Values)
	if holds != probabilities && holds != logits {
		holds, err = guess(a)
		if err != nil {
			return err
		}
	}
	if err := a.readFrame(out); err != nil {
		return err
	}
	stated := holds == content(s.Values)
	convert := conversion{holds: holds, single: a.channels == 1, anyScale: stated || a.wholeNumbers(), floor: float32(s.Floor)}
	return convert.apply(threads, out)
}
