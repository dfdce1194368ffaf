package predict

import (
	"fmt"
	"path/filepath"

	"github.com/potts/potts/core/cache"
	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/core/model"
)

// A stamp is the line of text in a label image that says what it was made from.
type stamp struct {
	model string // its checksum
	input string // a hash of the image, and of the files that stages read for it
	file  string // a hash of the image's path, which tells an edited file from another of its name
}

const stampFormat = "model %s image %s file %s"

func newStamp(m *model.Model, e *dataset.Example, inputDigest string) stamp {
	path := e.Name // of a synthetic scene, which has no file
	if e.Path != "" {
		path = resolved(e.Path)
	}
	return stamp{m.Checksum, inputDigest, string(cache.KeyOf(path)[:16])}
}

func (s stamp) String() string { return fmt.Sprintf(stampFormat, s.model, s.input, s.file) }

// sameImage reports whether two stamps are of one image, which may have been edited or moved.
func (s stamp) sameImage(other stamp) bool { return s.file == other.file || s.input == other.input }

// sameLabels reports whether two stamps stand for equal labels.
func (s stamp) sameLabels(other stamp) bool { return s.model == other.model && s.input == other.input }

// readStamp returns nil for a file that is not a label image. whole reports whether the file has its end.
func readStamp(path string) (found *stamp, whole bool, err error) {
	text, whole, err := imageio.ReadStamp(path)
	var s stamp
	if _, mismatch := fmt.Sscanf(text, stampFormat, &s.model, &s.input, &s.file); mismatch != nil {
		return nil, false, err
	}
	return &s, whole, err
}

// WriteLabels saves a model's labels for one image below a folder, for run and predict alike.
func WriteLabels(folder string, m *model.Model, labelled infer.Labelled) error {
	input, err := labelled.InputDigest()
	if err != nil {
		return err
	}
	path := filepath.Join(folder, filepath.FromSlash(labelled.Example.Output()))
	return imageio.WriteLabels(path, labelled.Mask, dataset.Colours(m.Classes), newStamp(m, labelled.Example, input).String())
}
