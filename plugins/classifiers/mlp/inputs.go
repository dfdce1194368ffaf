package mlp

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// maskStarts is the number of places in a pattern where a sample's mask can start.
const maskStarts = 1 << 12

// An input is a run of channels with its own strength and dropout.
type input struct {
	channels int
	gain     float32
	pattern  []float32 // a sample is multiplied by a stretch of this: zeros at random, and a mean of gain
}

// newInputs keeps narrow inputs from drowning among wide ones, whose channels
// would otherwise prevail by number. They are amplified, and less of them is dropped.
func newInputs(fields []raster.Field, dropout float64, random *rand.Rand) []input {
	const exponent, mostGain = 0.4, 4
	widest := 0
	for _, f := range fields {
		widest = max(widest, f.Channels)
	}
	inputs := make([]input, len(fields))
	for i, f := range fields {
		gain := min(math.Pow(float64(widest)/float64(f.Channels), exponent), mostGain)
		kept := 1 / (1 + dropout/(1-dropout)/gain)
		inputs[i] = input{f.Channels, float32(gain), make([]float32, maskStarts+f.Channels)}
		for j := range inputs[i].pattern {
			if random.Float64() < kept {
				inputs[i].pattern[j] = float32(gain / kept)
			}
		}
	}
	return inputs
}

// scaleByGain multiplies the first layer's weights by a power of their input's gain.
func (t *trainer) scaleByGain(power float64) {
	first, weights := 0, t.layers[0].Weights
	for _, in := range t.inputs {
		own := rows(weights, first, first+in.channels).Data
		kernel.Scale(own, float32(math.Pow(float64(in.gain), power)), own)
		first += in.channels
	}
}

// affordableInputs is how many inputs the labelled places of the median class pay for. A few places can be told
// apart by their surroundings alone, which teaches nothing about other places, so each further input needs more of them.
func (m *mlp) affordableInputs(data *sdk.Data) (int, error) {
	const (
		leastPrice     = 2  // in places, for the inputs that LeastInputs asks for
		wholePrice     = 10 // with whole masks
		scribbledPrice = 20 // a stroke shows less of a place
		strokeChannels = 4  // and a wide input costs a place for every so many channels
	)
	needed := make([]int, len(data.Inputs)) // for each input and all before it
	for i := 1; i < len(needed); i++ {
		price := wholePrice
		switch {
		case i < m.LeastInputs:
			price = leastPrice
		case survey.Scribbled(data.Train):
			price = max(scribbledPrice, data.Inputs[i].Channels/strokeChannels)
		}
		needed[i] = needed[i-1] + price
	}
	places, err := survey.Places(data.Train, slices.Max(append(needed, 0)))
	return sort.SearchInts(needed, places+1), err
}

// limitInputs returns the data with only the inputs that the network is to read.
func (m *mlp) limitInputs(data *sdk.Data) (_ *sdk.Data, err error) {
	if m.Inputs == 0 {
		m.Inputs, err = m.affordableInputs(data)
		if err != nil {
			return nil, err
		}
	}
	m.Channels = nil
	if m.Inputs == 0 || m.Inputs >= len(data.Inputs) {
		m.Inputs = len(data.Inputs)
		return data, nil
	}
	narrowed := *data
	narrowed.Inputs, m.Channels = data.Inputs[:m.Inputs], make([]int, len(data.Inputs))
	for i, in := range narrowed.Inputs {
		m.Channels[i] = in.Channels
	}
	return &narrowed, nil
}
