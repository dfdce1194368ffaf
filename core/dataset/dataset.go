// Package dataset finds a user's images and labels, pairs them, and splits them
// into training, validation and test examples.
//
// Opening a data set reads the files' headers, and masks until it has seen each class. Images
// are decoded when an [Example] is asked for them, and nothing is ever written into the data's folder.
package dataset

import (
	"errors"
	"fmt"
	"image/color"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/potts/potts/core/dataset/internal/paths"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/internal/suggest"
	"github.com/potts/potts/sdk/raster"
)

// FileName is the usual name of a folder's dataset file.
const FileName = "dataset.yaml"

// PaintMarker is the file that keeps the folder of `potts paint` out of the listings of those above it.
const PaintMarker = paths.PaintMarker

// PictureStamp marks the picture of a data set that `potts init` draws.
const PictureStamp = "potts init"

// IsPicture reports whether a file is such a picture, and so no image of the data set.
func IsPicture(file string) bool {
	if name := filepath.Base(file); !strings.HasPrefix(name, "dataset") || filepath.Ext(name) != ".png" {
		return false
	}
	stamp, _, _ := imageio.ReadStamp(file) // an unreadable file has no stamp
	return stamp == PictureStamp
}

// IsCompanion reports whether a file holds a further channel of an OME image, which the file of the first stands for.
func IsCompanion(file string) bool {
	if !strings.Contains(strings.ToLower(filepath.Base(file)), ".ome.") {
		return false
	}
	opened, err := imageio.Open(file)
	return err == nil && filepath.Clean(opened.FirstFile()) != filepath.Clean(file)
}

// MaxClasses is the most classes that a data set can have.
const MaxClasses = raster.Ignored

// A Dataset is labelled examples in three splits. Train is never empty.
type Dataset struct {
	Name      string
	Synthetic bool
	Bands     int // that a model of it takes: 3 if grey and colour images are mixed
	Classes   []Class

	Train, Validation, Test []*Example

	// Axes are those that the dataset file states for its stacks.
	Axes string
	// Volumes is what else it takes to read new images as these were read.
	Volumes Volumes
	// Validity is the band that the dataset file names as a cloud mask or the like, if any.
	Validity *imageio.Validity
	// GuessedBlanks is the value taken for `blank_masks`, if stacks have blank slices and the dataset file gives none.
	GuessedBlanks string
	// BandFiles has a pattern for each of an image's files, if its bands are in several.
	BandFiles []string
	// WithoutMasks has the paths of the images that were left out because they have no labels.
	WithoutMasks []string

	notes, classNotes []string
	accounted         map[string]bool // the paths of the files that are used, or counted in a note
	index             *classIndex
	draw              *draw // if the splits are automatic
	file              *file // nil unless it came from one
	grouping          *draw // in any case, if the examples are files
}

// A Class is one label.
type Class struct {
	Name   string     `json:"name"`
	Colour color.RGBA `json:"colour"`
	// Value stands for the class in the data set's own masks: "#rrggbb" or a
	// number. It is empty if the labels are not mask images.
	Value string `json:"value,omitempty"`
	// Number also stands for it, if Value is a colour and the dataset file lists both.
	Number string `json:"number,omitempty"`
}

// ClassNames lists the classes' names in label order.
func ClassNames(classes []Class) []string {
	names := make([]string, len(classes))
	for i, class := range classes {
		names[i] = class.Name
	}
	return names
}

// Colours lists the classes' colours in label order.
func Colours(classes []Class) []color.RGBA {
	colours := make([]color.RGBA, len(classes))
	for i, class := range classes {
		colours[i] = class.Colour
	}
	return colours
}

// Open finds the examples of a dataset file, of a folder that has one, or of generated
// scenes: "", "synthetic" or "synthetic:count=40,width=320,height=240,classes=4,seed=1".
// The seed decides the splits, unless the file does.
func Open(spec string, seed uint64) (*Dataset, error) {
	if IsSynthetic(spec) {
		return openSynthetic(spec)
	}
	info, err := os.Stat(spec)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no dataset file or folder %s", spec)
	} else if err != nil {
		return nil, err
	}
	if info.IsDir() {
		spec = filepath.Join(spec, FileName)
	}
	file, err := readFile(spec)
	if err != nil {
		return nil, err
	}
	return assemble(file, seed)
}

// The splits, as places in splitNames.
const (
	trainSplit = iota
	validationSplit
	testSplit
)

var splitNames = []string{"train", "validation", "test"}

func (d *Dataset) splits() []*[]*Example { return []*[]*Example{&d.Train, &d.Validation, &d.Test} }

// All lists the examples of every split.
func (d *Dataset) All() []*Example { return slices.Concat(d.Train, d.Validation, d.Test) }

// SplitChoices are the names that [Dataset.Split] takes.
func SplitChoices() []string { return append(slices.Clone(splitNames), "all") }

// Split returns the examples of "train", "validation", "test" or "all".
// The split may be empty.
func (d *Dataset) Split(name string) ([]*Example, error) {
	if name == "all" {
		return d.All(), nil
	}
	if i := slices.Index(splitNames, name); i >= 0 {
		return *d.splits()[i], nil
	}
	return nil, fmt.Errorf("there is no split %q; %s", name, suggest.Hint(name, SplitChoices()))
}

// AllForTraining returns the data set with every labelled example in Train.
func (d *Dataset) AllForTraining() *Dataset {
	all := *d
	all.Train, all.Validation, all.Test = d.All(), nil, nil
	return &all
}

// AbsoluteSpec returns a spec for [Open] that means the same from any folder.
func AbsoluteSpec(spec string) (string, error) {
	if IsSynthetic(spec) {
		return spec, nil
	}
	return filepath.Abs(spec)
}
