package predict

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/internal/atomicfile"
)

func (o Options) path(e *dataset.Example, suffix string) string {
	return filepath.Join(o.Out, filepath.FromSlash(outputName(e, suffix)))
}

// suffixes lists those of the extra files that are asked for of an image.
func (x Extras) suffixes(e *dataset.Example) (suffixes []string) {
	for _, kind := range x.of(e) {
		suffixes = append(suffixes, kind.suffix)
	}
	return suffixes
}

// IsOutput reports whether predict or run wrote a file, into whichever folder.
func IsOutput(path string) bool {
	if isSliceMask(path) {
		return true
	}
	for _, kind := range extras {
		if name, found := strings.CutSuffix(path, kind.suffix); found && kind.isOwn(path) {
			// An array has no stamp, and a Go program may have written an image with the same header.
			return kind.suffix != probabilitySuffix || slices.ContainsFunc(formats, func(f format) bool { return isLabelImage(name + f.labelSuffix) })
		}
	}
	return slices.ContainsFunc(formats, func(f format) bool { return strings.HasSuffix(path, f.labelSuffix) && isLabelImage(path) })
}

func isLabelImage(path string) bool {
	found, _, _ := readStamp(path)
	return found != nil
}

// removeLeftovers removes the drafts that killed commands have left where the examples' outputs go.
func (o Options) removeLeftovers(examples []*dataset.Example) {
	folders := map[string]bool{filepath.Clean(o.Out): true}
	for _, e := range examples {
		folders[filepath.Dir(o.path(e, formatOf(e).labelSuffix))] = true
	}
	for folder := range folders {
		atomicfile.RemoveLeftovers(folder)
	}
}

// resolved is an absolute path, through links as far as the file exists.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	absolute, _ := filepath.Abs(path) // it fails only with no working folder, where nothing else works either
	return absolute
}

// checkOutputs refuses, before anything is written, inputs of which an output
// would replace an input or another output.
func (o Options) checkOutputs(inputs []*dataset.Example) error {
	if o.Out == "" {
		return errors.New("the folder for the labels has no name")
	}
	if info, err := os.Stat(o.Out); err == nil && !info.IsDir() {
		return fmt.Errorf("--out %s is a file; name a folder", o.Out)
	}
	if o.Areas {
		if _, err := o.readAreas(); err != nil {
			return err
		}
	}
	if err := o.checkObjects(); err != nil {
		return err
	}
	folders := map[string]string{}
	key := func(path string) string {
		folder, name := filepath.Split(path)
		if folders[folder] == "" {
			folders[folder] = resolved(filepath.Clean(folder))
		}
		return dataset.Fold(filepath.Join(folders[folder], name))
	}
	owners := map[string]string{}
	for _, e := range inputs {
		owners[key(e.Path)] = "the input " + e.Path
	}
	for _, e := range inputs {
		for _, suffix := range append(o.suffixes(e), formatOf(e).labelSuffix) {
			path := o.path(e, suffix)
			if owner, taken := owners[key(path)]; taken {
				return fmt.Errorf("%s, an output of %s, would replace %s; choose another --out, or rename one of them", path, e.Path, owner)
			}
			owners[key(path)] = "an output of " + e.Path
		}
	}
	return nil
}
