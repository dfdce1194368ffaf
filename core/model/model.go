// Package model reads and writes model.potts: a trained pipeline in one file
// that works on any machine with the same stages.
package model

import (
	"slices"

	"github.com/potts/potts/core/cache"
	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/intensity"
	"github.com/potts/potts/core/objects"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/sdk/raster"
)

// A Model is all that labelling an image needs. It names stages, never programs.
type Model struct {
	// Pipeline has the options that training derived filled in.
	Pipeline *pipeline.Pipeline `json:"pipeline"`
	// Stages has an entry for each of the pipeline's steps.
	Stages []Trained `json:"stages"`

	Classes []dataset.Class `json:"classes"`
	Bands   int             `json:"bands"`
	// BandFiles has a pattern for each of an image's files, if its bands were in several.
	BandFiles []string `json:"band_files,omitempty"`
	// SplitRule is the [dataset.SplitRule] at the time of training.
	SplitRule int `json:"split_rule,omitempty"`
	// Axes are those that the dataset file stated for its stacks.
	Axes    string           `json:"axes,omitempty"`
	Volumes dataset.Volumes  `json:"volumes,omitzero"`
	Levels  intensity.Levels `json:"levels"`

	// Validity is the band that says which pixels have data. Bands does not count it.
	Validity *imageio.Validity `json:"validity,omitempty"`

	// TrainingImages is their [ImagesKey].
	TrainingImages cache.Key `json:"training_images,omitempty"`

	// InverseTemperature multiplies log-probabilities to calibrate them.
	InverseTemperature float64 `json:"sharpness"`
	// ClassBias, if set, is then added to them. It changes no label.
	ClassBias []float32 `json:"class_bias,omitempty"`
	// Threshold, if set, is the log-odds above which a plain two-class classifier gives the second class.
	Threshold *float32 `json:"threshold,omitempty"`

	// Objects says which regions of the labels count as objects, unless the user says otherwise. It changes no label.
	Objects objects.Rule `json:"objects,omitzero"`

	// Checksum identifies the model as it was last encoded or decoded.
	Checksum string `json:"-"`
	// Moved names the steps whose folders have been set since it was loaded.
	Moved []string `json:"-"`
}

// Reading says how to open images, so that they are read as the training images were.
func (m *Model) Reading() imageio.Reading {
	return m.Volumes.Apply(imageio.Reading{Axes: m.Axes, Bands: m.Bands, Validity: m.Validity, AsDisplayed: m.Levels.Profile == nil})
}

// ImagesKey is a hash of the examples' images, in any order and without their names or labels.
func ImagesKey(examples []*dataset.Example) (cache.Key, error) {
	digests := make([]string, len(examples))
	for i, e := range examples {
		digest, err := e.ImageDigest()
		if err != nil {
			return "", err
		}
		digests[i] = digest
	}
	slices.Sort(digests)
	return cache.KeyOf(digests...), nil
}

// WasTrainedOn reports whether the examples are known to be the model's training images.
func (m *Model) WasTrainedOn(examples []*dataset.Example) bool {
	key, err := ImagesKey(examples)
	return err == nil && key == m.TrainingImages
}

// Trained is what training found for one step.
type Trained struct {
	State        []byte `json:"-"` // opaque, and stored after the header
	StateSize    int    `json:"state_size"`
	StateVersion uint32 `json:"state_version"`

	Parameters []Parameter `json:"parameters,omitempty"`
	Shape      Shape       `json:"shape"`

	// Key is that under which the engine that trained it keeps its fields. It is empty once the model has been read from a file.
	Key cache.Key `json:"-"`
}

// A Parameter has the values that its stage's Fit gave it, and those that the
// learner then found. A solver's start uses the first.
type Parameter struct {
	Name    string    `json:"name"`
	Alone   []float64 `json:"alone"`
	Learned []float64 `json:"learned,omitempty"`
}

// Final is the values that the energy uses.
func (p Parameter) Final() []float64 {
	if p.Learned != nil {
		return p.Learned
	}
	return p.Alone
}

// Shape describes a stage's output, for cutting large images into tiles.
type Shape struct {
	Cell          int     `json:"cell,omitempty"` // of a field or grid
	CellDepth     int     `json:"cell_depth,omitempty"`
	Channels      int     `json:"channels,omitempty"`
	BytesPerPixel float64 `json:"bytes_per_pixel"`
}

// Field has the shape's cells and channels, without a frame or data.
func (s Shape) Field() raster.Field {
	return raster.Field{Lattice: raster.Lattice{Cell: s.Cell, CellDepth: s.CellDepth}, Channels: s.Channels}
}
