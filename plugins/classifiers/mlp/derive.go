package mlp

import (
	"cmp"
	"math"

	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
)

// narrow is the most channels that count as few.
const narrow = 600

// An effort multiplies the work that the options ask for.
type effort struct {
	samples, megapixels float64
	epochs              int
	views               float64 // of each image, usually
}

var efforts = map[sdk.Effort]effort{
	sdk.Quick:    {samples: 0.15, megapixels: 1, epochs: 1, views: 1},
	sdk.Normal:   {samples: 1, megapixels: 1, epochs: 1, views: 3},
	sdk.Thorough: {samples: 1.5, megapixels: 3, epochs: 3, views: 8},
}

// derive sets the options that were left on auto.
func (m *mlp) derive(classes int, data *sdk.Data) (err error) {
	const leastHidden, mostHidden, hiddenStep, classesPerStep = 96, 192, 32, 4
	m.Hidden = cmp.Or(m.Hidden, min(leastHidden+hiddenStep*(classes/classesPerStep), mostHidden))
	m.Hidden = max(m.Hidden, m.PerClass*classes)
	m.Samples, m.Views = m.samples(data), m.views(data)
	m.SelfTraining.Derive(autoSelfTraining(data.Train))
	m.deriveRegularisation(classes, data)
	if m.Orientations == 0 {
		m.Orientations, err = survey.Orientations(data.Train)
	}
	return err
}

func megapixelsOf(pixels int64) float64 { return float64(max(pixels, 1)) / 1e6 }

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

// samples is the most cells to train on. Below narrow, fewer channels hardly make a sample cheaper.
func (m *mlp) samples(data *sdk.Data) int {
	const least = 1000
	return cmp.Or(m.Samples, max(least, valuesToKeep(data)/max(data.Channels(), narrow)))
}

// reading is the most megapixels to read.
func (m *mlp) reading(data *sdk.Data) float64 {
	const scribbledMegapixels = 45
	megapixels := m.Megapixels * efforts[data.Effort].megapixels
	if survey.Scribbled(data.Train) { // labels are too few to spare the reading
		return max(megapixels, scribbledMegapixels)
	}
	return megapixels
}

// views is how often to show each image. A small set is shown as often as if it were a usual one.
func (m *mlp) views(data *sdk.Data) int {
	const mostViews, usualMegapixels = 8, 2
	size, usual := megapixelsOf(data.Train.Pixels), efforts[data.Effort].views
	wanted := usual * max(1, usualMegapixels/size)
	if survey.Scribbled(data.Train) && data.Effort != sdk.Quick {
		wanted = mostViews
	}
	return cmp.Or(m.Views, max(1, int(min(wanted, mostViews, m.reading(data)/size))))
}

// scarcity goes from 0 to 1, on a log scale, as a class's pixels go from plenty to few
// for the square of the network's channels. Channels count twice because wide inputs are
// also the ones in which neighbouring pixels repeat each other.
func scarcity(train sdk.Split, classes, channels int) float64 {
	const (
		plenty, few   = 10, 0.1
		leastChannels = 100
		mostIfNarrow  = 0.1 // whole masks, however few, are nearly enough for a narrow network
	)
	most := 1.0
	if channels <= narrow && !survey.Scribbled(train) {
		most = mostIfNarrow
	}
	pixels, width := max(float64(survey.Labelled(train))/float64(classes), 1), float64(max(channels, leastChannels))
	return min(max(math.Log(plenty*width*width/pixels)/math.Log(plenty/few), 0), most)
}

// A regulariser has one strength for plenty of labels, and another for scarce ones.
type regulariser struct{ plenty, scarce float64 }

var (
	weightDecay = regulariser{plenty: 0.1, scarce: 1}
	dropout     = regulariser{plenty: 0.1, scarce: 0.5}
	blackout    = regulariser{plenty: 0.01, scarce: 0.4}
)

// at keeps the two decimals that the resolved pipeline shows.
func (r regulariser) at(scarcity float64) float64 {
	return math.Round(100*(r.plenty+scarcity*(r.scarce-r.plenty))) / 100
}

func (m *mlp) deriveRegularisation(classes int, data *sdk.Data) {
	const tooScarceForTwoLayers, fewClasses = 0.58, 8
	scarcity := scarcity(data.Train, classes, data.Channels())
	if classes > fewClasses && data.Channels() <= narrow && !survey.Scribbled(data.Train) {
		// Many classes lie close together in few channels, and dropout's noise would blur them.
		kept := math.Pow(fewClasses/float64(classes), 2)
		m.Dropout.Derive(regulariser{kept * dropout.plenty, kept * dropout.scarce}.at(scarcity))
	}
	m.Decay.Derive(weightDecay.at(scarcity))
	m.Dropout.Derive(dropout.at(scarcity))
	if len(data.Inputs) == 1 { // without it, nothing would be left to learn from
		m.Blackout.Derive(0)
	}
	m.Blackout.Derive(blackout.at(scarcity))
	layers := 2
	if scarcity > tooScarceForTwoLayers {
		layers = 1
	}
	m.Layers = cmp.Or(m.Layers, layers)
}
