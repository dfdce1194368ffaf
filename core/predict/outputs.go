package predict

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/parse"
	"github.com/potts/potts/internal/atomicfile"
)

// An image's outputs share its name, and end in these. The extras that are
// PNGs have their suffix for a stamp.
const (
	labelSuffix       = ".png"
	probabilitySuffix = ".npy"
	overlaySuffix     = ".overlay.jpg"
	maskSuffix        = ".mask.png"

	parsePictureSuffix = ".parse.png"
	parseTreeSuffix    = ".parse.json"
)

var extraSuffixes = []string{probabilitySuffix, overlaySuffix, maskSuffix, parsePictureSuffix, parseTreeSuffix}

func (j Job) path(e *dataset.Example, suffix string) string {
	return filepath.Join(j.Out, filepath.FromSlash(strings.TrimSuffix(e.Output(), labelSuffix)+suffix))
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

// isOutput reports whether predict or run wrote a file, into whichever folder.
func isOutput(path string) bool {
	for _, suffix := range extraSuffixes {
		if name, found := strings.CutSuffix(path, suffix); found && isExtra(path, suffix) {
			// An array has no stamp, and a Go program may have written an image with the same header.
			return suffix != probabilitySuffix || isLabelImage(name+labelSuffix)
		}
	}
	return strings.HasSuffix(path, labelSuffix) && isLabelImage(path)
}

func isLabelImage(path string) bool {
	found, _, _ := readStamp(path)
	return found != nil
}

// removeLeftovers removes the drafts that killed commands have left where the examples' outputs go.
func (j Job) removeLeftovers(examples []*dataset.Example) {
	folders := map[string]bool{filepath.Clean(j.Out): true}
	for _, e := range examples {
		folders[filepath.Dir(j.path(e, labelSuffix))] = true
	}
	for folder := range folders {
		atomicfile.RemoveLeftovers(folder)
	}
}

// isExtra tells by its content whether potts wrote a file, since a user's own may have any name.
func isExtra(path, suffix string) bool {
	switch suffix {
	case probabilitySuffix:
		return isProbabilityFile(path)
	case overlaySuffix:
		return startsWith(path, overlayStart)
	case parseTreeSuffix:
		return startsWith(path, parse.JSONStart)
	}
	text, _, _ := imageio.ReadStamp(path)
	return text == suffix
}

func startsWith(path, start string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // it was only read
	found := make([]byte, len(start))
	_, err = io.ReadFull(file, found)
	return err == nil && string(found) == start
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
	if b.Areas {
		if _, err := b.readAreas(); err != nil {
			return err
		}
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
