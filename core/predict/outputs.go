package predict

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/flow"
	"github.com/potts/potts/core/model"
	"github.com/potts/potts/core/picture"
)

// An image's outputs share its name, and end in these.
const (
	labelSuffix       = ".png"
	probabilitySuffix = ".npy"
	overlaySuffix     = ".overlay.jpg"
	maskSuffix        = ".mask.png"

	parsePictureSuffix = ".parse.png"
	parseTreeSuffix    = ".parse.json"
)

// A LabelWriter writes a model's label images below a folder, for run and predict alike.
type LabelWriter struct {
	Model  *model.Model
	Folder string
}

// Write saves one image's labels.
func (w LabelWriter) Write(labelled flow.Labelled) error {
	input, err := labelled.InputDigest()
	if err != nil {
		return err
	}
	path := filepath.Join(w.Folder, filepath.FromSlash(labelled.Example.Output()))
	return picture.WriteLabels(path, labelled.Mask, dataset.Colours(w.Model.Classes), w.stamp(input))
}

func (w LabelWriter) stamp(inputDigest string) string {
	return "model " + w.Model.Checksum + ", image " + inputDigest
}

func (b *batch) path(e *dataset.Example, suffix string) string {
	return filepath.Join(b.Out, filepath.FromSlash(strings.TrimSuffix(e.Output(), labelSuffix)+suffix))
}

// suffixes lists those of the extra files that the job asks for.
func (x Extras) suffixes() (suffixes []string) {
	if x.Probabilities {
		suffixes = append(suffixes, probabilitySuffix)
	}
	if x.Overlays {
		suffixes = append(suffixes, overlaySuffix)
	}
	if x.Masks {
		suffixes = append(suffixes, maskSuffix)
	}
	if x.Parse {
		suffixes = append(suffixes, parsePictureSuffix, parseTreeSuffix)
	}
	return suffixes
}

// isOutput reports whether a file lies below out, and is a label image or stands beside one.
func isOutput(path, out string) bool {
	if !strings.HasPrefix(resolved(path), strings.TrimSuffix(resolved(out), string(filepath.Separator))+string(filepath.Separator)) {
		return false
	}
	for _, suffix := range []string{labelSuffix, probabilitySuffix, overlaySuffix, maskSuffix, parsePictureSuffix, parseTreeSuffix} {
		if name, ok := strings.CutSuffix(path, suffix); ok && !isForeign(path, suffix) {
			if stamp, _, _ := picture.ReadStamp(name + labelSuffix); stamp != "" {
				return true
			}
		}
	}
	return false
}

// isForeign reports whether a file beside a label image is the user's own. Users
// have arrays and masks too, whereas overlays and parses are known by their names.
func isForeign(path, suffix string) bool {
	switch suffix {
	case probabilitySuffix:
		return !isProbabilityFile(path)
	case maskSuffix:
		stamp, _, _ := picture.ReadStamp(path)
		return stamp == ""
	}
	return false
}

func writtenAfter(path, earlier string) bool {
	second, err := os.Stat(path)
	first, missing := os.Stat(earlier)
	return err == nil && missing == nil && !second.ModTime().Before(first.ModTime())
}

// resolved is an absolute path, through links as far as the file exists.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	absolute, _ := filepath.Abs(path) // it fails only with no working folder, where nothing else works either
	return absolute
}

// checkOutputs refuses, before anything is written, a batch in which an output
// would replace an input or another output.
func (b *batch) checkOutputs(inputs []*dataset.Example) error {
	if info, err := os.Stat(b.Out); err == nil && !info.IsDir() {
		return fmt.Errorf("--out %s is a file; name a folder", b.Out)
	}
	folders := map[string]string{}
	key := func(path string) string {
		folder, name := filepath.Split(path)
		if folders[folder] == "" {
			folders[folder] = resolved(filepath.Clean(folder))
		}
		return strings.ToLower(filepath.Join(folders[folder], name)) // many file systems ignore case
	}
	owners := map[string]string{}
	for _, e := range inputs {
		owners[key(e.Path)] = "the input " + e.Path
	}
	for _, e := range inputs {
		for _, suffix := range append(b.suffixes(), labelSuffix) {
			path := b.path(e, suffix)
			if owner, taken := owners[key(path)]; taken {
				return fmt.Errorf("%s, an output of %s, would replace %s; choose another --out, or rename one of them", path, e.Path, owner)
			}
			owners[key(path)] = "an output of " + e.Path
		}
	}
	return nil
}

// finished reports whether this model has already written all that is asked for
// of an image. It is an error if a file of the user's own stands in the way.
func (b *batch) finished(e *dataset.Example) (bool, error) {
	labels := b.path(e, labelSuffix)
	found, whole, err := picture.ReadStamp(labels)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	for _, suffix := range append(b.suffixes(), labelSuffix) {
		path := b.path(e, suffix)
		if info, err := os.Lstat(path); err == nil && info.Size() > 0 && (found == "" || isForeign(path, suffix)) {
			return false, fmt.Errorf("%s exists, and potts did not write it; remove it, or choose another --out", path)
		}
	}
	if found == "" {
		return false, nil
	}
	input, err := b.predictor.InputDigest(e)
	done := err == nil && found == b.labels.stamp(input) && whole
	for _, suffix := range b.suffixes() {
		done = done && writtenAfter(b.path(e, suffix), labels)
	}
	return done, err
}

// naming makes sure that an error says which image it is about.
func naming(e *dataset.Example, err error) error {
	if strings.Contains(err.Error(), e.Path) {
		return err
	}
	return fmt.Errorf("%s: %w", e.Path, err)
}
