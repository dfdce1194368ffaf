package mlp

import (
	"cmp"
	"math"

	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
)

// An effort multiplies the work that the options ask for.
type effort struct {
	samples, megapixels float64
	epochs              int
	views               int // of each image, at most
}

var efforts = map[sdk.Effort]effort{
	sdk.Quick:    {samples: 0.15, megapixels: 1, epochs: 1, views: 1},
	sdk.Normal:   {samples: 1, megapixels: 1, epochs: 1, views: 8},
	sdk.Thorough: {samples: 1.5, megapixels: 3, epochs: 3, views: 16},
}

// derive sets the options that were left on auto.
func (m *mlp) derive(classes int, data *sdk.Data) (err error) {
	const leastHidden, mostHidden, hiddenStep, classesPerStep = 96, 192, 32, 4
	m.Hidden = cmp.Or(m.Hidden, min(leastHidden+hiddenStep*(classes/classesPerStep), mostHidden))
	m.Hidden = max(m.Hidden, m.PerClass*classes)
	m.Samples, m.Views = m.samples(data), m.views(data)
	m.SelfTraining.Derive(autoSelfTraining(data.Train))
	m.regularise(data)
	if m.Orientations == 0 {
		m.Orientations, err = survey.Orientations(data.Train)
	}
	return err
}

func megapixelsOf(pixels int64) float64 { return float64(max(pixels, 1)) / 1e6 }

// leastSampleCost is in channels: with fewer, a sample is hardly cheaper to train on.
const leastSampleCost = 600

// valuesToKeep is how many channels of all samples together are worth training on.
// It grows with the root of the labelled area, since more images repeat each other more.
func valuesToKeep(data *sdk.Data) int {
	const (
		forOneMegapixel = 180_000_000
		most            = 1_000_000_000 // a gigabyte, at a byte a value
		leastLabelled   = 0.1           // a stroke stands for its surroundings, so at least this share of the images counts
	)
	labelled := max(megapixelsOf(survey.Labelled(data.Train)), leastLabelled*megapixelsOf(data.Train.Pixels))
	return int(min(efforts[data.Effort].samples*forOneMegapixel*math.Sqrt(labelled), most))
}

// samples is the most cells to train on.
func (m *mlp) samples(data *sdk.Data) int {
	const least = 1000
	return cmp.Or(m.Samples, max(least, valuesToKeep(data)/max(data.Channels(), leastSampleCost)))
}

// reading is the most megapixels to read.
func (m *mlp) reading(data *sdk.Data) float64 { return m.Megapixels * efforts[data.Effort].megapixels }

// views is how often to show each image, as far as the reading allows.
func (m *mlp) views(data *sdk.Data) int {
	afforded := int(m.reading(data) / megapixelsOf(data.Train.Pixels))
	return cmp.Or(m.Views, min(max(afforded, 1), efforts[data.Effort].views))
}

// scarcity goes from 0 to 1, in hundredths, as the labelled pixels fall from plenty to a tenth of that. What is plenty
// grows with the square of the channels, because wide inputs are also the ones in which neighbouring pixels repeat each other.
func scarcity(train sdk.Split, channels int) float64 {
	const plentyForOneChannel = 25
	plenty := plentyForOneChannel * float64(channels) * float64(channels)
	scarcity := math.Log10(plenty / float64(max(survey.Labelled(train), 1)))
	return math.Round(100*min(max(scarcity, 0), 1)) / 100
}

// regularise derives decay and dropout from the one scarcity.
func (m *mlp) regularise(data *sdk.Data) {
	const leastDecay = 0.1
	scarcity := scarcity(data.Train, data.Channels())
	m.Decay.Derive(max(scarcity, leastDecay))
	m.Dropout.Derive(scarcity / 2)
	m.Blackout.Derive(0) // where one input is far better than the rest, hiding it makes the network learn the rest by heart
}
