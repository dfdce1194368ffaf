package predict

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/potts/potts/core/dataset"
)

// earlier is what other batches have left under the name of an image's outputs.
type earlier struct {
	labelled bool     // there is a label image
	current  bool     // it is of this model and this content
	whole    bool     // it has its end
	extras   []string // the suffixes of those beside it
}

// findEarlier is an error if what it finds is not this image's to replace.
func (b *batch) findEarlier(e *dataset.Example) (earlier, error) {
	labels := b.path(e, labelSuffix)
	old, whole, err := readStamp(labels)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return earlier{}, err
	}
	found := earlier{labelled: old != nil, whole: whole}
	if old != nil {
		input, err := b.predictor.InputDigest(e)
		if err != nil {
			return earlier{}, err
		}
		own := newStamp(b.Model, e, input)
		if !own.sameImage(*old) {
			return earlier{}, fmt.Errorf("%s holds the labels of another image of that name; choose another --out, or remove it", labels)
		}
		found.current = own.sameLabels(*old)
	} else if hasContent(labels) {
		return earlier{}, errForeign(labels)
	}
	for _, suffix := range extraSuffixes {
		switch path := b.path(e, suffix); {
		case !hasContent(path):
		case !isExtra(path, suffix):
			if slices.Contains(b.suffixes(), suffix) {
				return earlier{}, errForeign(path)
			}
		case old == nil:
			return earlier{}, fmt.Errorf("%s belongs to a label image that is gone; remove it too, or choose another --out", path)
		default:
			found.extras = append(found.extras, suffix)
		}
	}
	return found, nil
}

func hasContent(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Size() > 0
}

func errForeign(path string) error {
	return fmt.Errorf("%s exists, and potts did not write it; remove it, or choose another --out", path)
}

// covers reports whether this model has already written an image's labels and some extras.
func (found earlier) covers(suffixes []string) bool {
	lacks := func(suffix string) bool { return !slices.Contains(found.extras, suffix) }
	return found.current && found.whole && !slices.ContainsFunc(suffixes, lacks)
}

// makeWay removes what would disagree with an image's new labels. It looks afresh,
// since another process may have written there while the image was being labelled.
func (b *batch) makeWay(e *dataset.Example) error {
	found, err := b.findEarlier(e)
	if err != nil || found.current || !found.labelled {
		return err
	}
	for _, suffix := range found.extras {
		if err := remove(b.path(e, suffix)); err != nil {
			return err
		}
	}
	return nil
}

// remove does not mind if another shard was quicker.
func remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
