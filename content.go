package potts

import (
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

// Values are the [Examples].Values that the model was trained with. Without those they are the labels themselves: 0, 1 and so on.
func (m *Model) Values() []int {
	values := make([]int, len(m.saved.Classes))
	for label, class := range m.saved.Classes {
		values[label] = label
		if value, err := strconv.Atoi(class.Value); err == nil && m.saved.GivenValues {
			values[label] = value
		}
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
