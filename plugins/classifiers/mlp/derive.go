package mlp

import (
	"cmp"
	"math"

	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
)

// narrow is the most channels that count as few.
const narrow = 600

// derive sets the options that were left on auto.
func (m *mlp) derive(classes int, data *sdk.Data) error {
	m.Hidden = cmp.Or(m.Hidden, min(192, 96+32*(classes/4)))
	m.deriveAmounts(data)
	m.deriveRestraint(scarcity(data.Train, classes, data.Channels()))
	return m.deriveVariety(data.Train)
}

// deriveAmounts chooses how much to read and to keep. Samples are counted in
// values, since wide ones cost more.
func (m *mlp) deriveAmounts(data *sdk.Data) {
	const (
		valuesPerRootMegapixel = 180e6 // for one labelled megapixel; four give twice as many
		mostValues             = 1e9
		usualViews, mostViews  = 3, 8
		smallSet               = 6 // megapixels up to which more views are shown
		scribbledMegapixels    = 45
	)
	megapixels := float64(max(data.Train.Pixels, 1)) / 1e6
	labelled := max(float64(survey.Labelled(data.Train))/1e6, megapixels/10)
	values := min(valuesPerRootMegapixel*math.Sqrt(labelled), mostValues)
	m.Samples = cmp.Or(m.Samples, max(1000, int(values)/max(data.Channels(), narrow))) // narrower samples cost little less

	views := max(usualViews, smallSet/megapixels)
	if survey.Scribbled(data.Train) { // labels are too few to spare the reading
		views, m.Megapixels = mostViews, max(m.Megapixels, scribbledMegapixels)
	}
	m.Views = cmp.Or(m.Views, max(1, int(min(views, mostViews, m.Megapixels/megapixels))))
}

// scarcity goes from 0 to 1 as a class has fewer pixels and the network more
// channels. Wide inputs are also the ones in which neighbouring pixels repeat each
// other, so channels count twice. Whole masks, however few, are nearly enough for
// a narrow network, which restraint would only blunt.
func scarcity(train sdk.Split, classes, channels int) float64 {
	const plenty, few = 10, 0.1
	most := 1.0
	if channels <= narrow && !survey.Scribbled(train) {
		most = 0.1
	}
	pixels, width := max(float64(survey.Labelled(train))/float64(classes), 1), float64(max(channels, 100))
	return min(max(math.Log(plenty*width*width/pixels)/math.Log(plenty/few), 0), most)
}

// deriveRestraint regularises harder the scarcer labels are.
func (m *mlp) deriveRestraint(scarcity float64) {
	between := func(low, high float64) float64 { return math.Round(100*(low+scarcity*(high-low))) / 100 }
	m.Decay = cmp.Or(m.Decay, between(0.1, 1))
	m.Dropout = cmp.Or(m.Dropout, between(0.1, 0.5))
	m.Blackout = cmp.Or(m.Blackout, between(0.01, 0.4))
	m.Layers = cmp.Or(m.Layers, int(math.Round(between(2.2, 1))))
}

// deriveVariety chooses how the views of an image differ.
func (m *mlp) deriveVariety(train sdk.Split) (err error) {
	if m.Orientations == 0 {
		m.Orientations, err = survey.Orientations(train)
	}
	zoom, exposure := 1.0, 1.0
	if m.Orientations < 4 { // photographs, which are taken from any distance and in any light
		zoom, exposure = 1.5, 1.3
	}
	m.Zoom, m.Exposure = cmp.Or(m.Zoom, zoom), cmp.Or(m.Exposure, exposure)
	return err
}
