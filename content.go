package potts

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/potts/potts/core/model"
)

// Encode returns the content of the model's file.
func (m *Model) Encode() ([]byte, error) { return m.copy().Encode() }

// Decode is [Engine.Open] for a file's content, which is not copied and must not change afterwards.
func (e *Engine) Decode(content []byte) (*Model, error) {
	saved, err := model.Decode(content)
	if err != nil {
		return nil, err
	}
	return &Model{engine: e, saved: saved}, nil
}

// Values has the number that stood for each class in the training masks, whether those were files or [Examples].
// If some class had none, as in masks of colours, they are the labels themselves: 0, 1 and so on.
func (m *Model) Values() []int {
	values, places := make([]int, len(m.saved.Classes)), make([]int, len(m.saved.Classes))
	numbered := true
	for label, class := range m.saved.Classes {
		value, err := strconv.ParseUint(cmp.Or(class.Number, class.Value), 10, 16)
		numbered = numbered && err == nil && !slices.Contains(values[:label], int(value))
		values[label], places[label] = int(value), label
	}
	if !numbered {
		return places
	}
	return values
}

// An Input describes the images that a model was trained on.
type Input struct {
	Bands    int
	Volumes  bool
	EightBit bool    // all had samples of 8 bits
	Spacing  Spacing // that the data set stated for images that have none
}

// Input describes the images that the model was trained on.
func (m *Model) Input() Input {
	levels, volumes := m.saved.Levels, m.saved.Volumes
	return Input{
		Bands: m.saved.Bands, Volumes: volumes.Dimensions == 3, Spacing: volumes.Spacing,
		EightBit: len(levels.Uint16)+len(levels.Float)+len(levels.Relative) == 0,
	}
}
