package predict

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/potts/potts/core/dataset"
)

// earlier is what other commands have left under the name of an image's outputs.
type earlier struct {
	stamp   *stamp  // of the label image; nil if there is none
	current bool    // the label image is of this model and this content
	whole   bool    // it has its end
	extras  []extra // the files beside it
}

func (found earlier) has(kind extra) bool {
	return slices.ContainsFunc(found.extras, func(other extra) bool { return other.suffix == kind.suffix })
}

// findEarlier is an error if what it finds is not this image's to replace.
func (l *labeller) findEarlier(e *dataset.Example) (earlier, error) {
	found, err := l.findLabels(e)
	if err != nil {
		return earlier{}, err
	}
	return l.addExtras(found, e, extras)
}

// addExtras looks for some kinds of extras beside what was found of the label image.
func (l *labeller) addExtras(found earlier, e *dataset.Example, kinds []extra) (earlier, error) {
	for _, kind := range kinds {
		switch path := l.path(e, kind.suffix); {
		case !hasContent(path) || found.has(kind):
		case !kind.isOwn(path):
			if kind.wanted(l.Extras, e) {
				return earlier{}, errForeign(path)
			}
		case found.stamp == nil:
			return earlier{}, fmt.Errorf("%s belongs to a label image that is gone; remove it too, or choose another --out", path)
		default:
			found.extras = append(found.extras, kind)
		}
	}
	return found, nil
}

// findLabels looks in every format, since the image may have been edited to another size.
func (l *labeller) findLabels(e *dataset.Example) (found earlier, err error) {
	for _, f := range formats {
		path, wanted := l.path(e, f.labelSuffix), f == formatOf(e)
		if !hasContent(path) {
			continue
		}
		old, whole, err := readStamp(path)
		switch {
		case old == nil && wanted && !mapExtra.isOwn(path):
			return earlier{}, cmp.Or(err, errForeign(path))
		case old == nil:
			continue
		}
		input, err := l.predictor.InputDigest(e)
		if err != nil {
			return earlier{}, err
		}
		own := originOf(l.Model, e, input)
		if !own.sameImage(old.origin) {
			return earlier{}, fmt.Errorf("%s holds the labels of another image of that name; choose another --out, or remove it", path)
		}
		if wanted {
			found.stamp, found.current, found.whole = old, own.sameLabels(old.origin), whole
		} else {
			found.stamp, found.extras = cmp.Or(found.stamp, old), append(found.extras, extra{suffix: f.labelSuffix})
		}
	}
	return found, nil
}

func hasContent(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && (info.Size() > 0 || info.IsDir())
}

func errForeign(path string) error {
	return fmt.Errorf("%s exists, and potts did not write it; remove it, or choose another --out", path)
}

// covers reports whether this model has already written all that is asked for of an image.
func (o Options) covers(found earlier, e *dataset.Example) bool {
	lacks := func(kind extra) bool { return !found.has(kind) || kind.suffices != nil && !kind.suffices(o, e) }
	return found.current && found.whole && !slices.ContainsFunc(o.of(e), lacks) &&
		(!o.Areas || len(found.stamp.pixels) == len(o.Model.Classes) && hasAreas(e) == (found.stamp.ground != nil))
}

// removeStale removes what would disagree with an image's new labels. It looks afresh,
// since another process may have written there while the image was being labelled.
func (l *labeller) removeStale(e *dataset.Example) error {
	found, err := l.findLabels(e)
	if err != nil {
		return err
	}
	kinds := extras
	if found.stamp == nil { // that process would have written its label image first, so only a user's file can be in the way
		kinds = l.of(e)
	}
	found, err = l.addExtras(found, e, kinds)
	if err != nil || found.current {
		return err
	}
	for _, kind := range slices.Backward(found.extras) { // a label image of another format goes last
		discard := remove
		if kind.remove != nil {
			discard = kind.remove
		}
		if err := discard(l.path(e, kind.suffix)); err != nil {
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
