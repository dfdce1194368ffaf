package stack

import (
	"math"
	"slices"

	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

const (
	mostMegapixels = 12 // of held-out images that are read
	// Counting areas is cheaper than fitting weights, and noisier, so it gets this many times the samples.
	areaSamples = 4
)

// evidence is held-out pixels, with each opinion of them. It has a column only for
// each class that it holds, so that it neither counts for nor against the others.
type evidence struct {
	classes  []int           // the class of each column
	labels   []uint8         // each pixel's true column
	area     []float32       // for each column, the share of all labelled pixels that one sample stands for
	opinions []kernel.Matrix // a row for each pixel
	// images counts the images that were read, and holders those with each column's class.
	images  int
	holders []int
	// emptyImages counts, for each class, the images that hold no other.
	emptyImages [raster.Ignored]int
}

// sample draws pixels, with the inputs interpolated to them. The host would draw
// cells, whose commonest class is too often the wide one beside a thin structure,
// and it is pixels that the probabilities must be right for.
func (s *stack) sample(c *sdk.Call, data *sdk.Data) (evidence, error) {
	images := min(data.Train.Images, survey.Images(data.Train, mostMegapixels))
	rates := samplingRates(data.Train.Labelled, areaSamples*s.Samples*data.Train.Images/images)
	all, random := sdk.Samples{Channels: data.Channels()}, c.Rand()
	holds := map[string]*[raster.Ignored]bool{}
	var due [raster.Ignored + 1]float64
	err := data.Train.Examples(sdk.Pass{Images: images}, func(batch []sdk.Example) error {
		for _, e := range batch {
			if holds[e.Name] == nil {
				holds[e.Name] = new([raster.Ignored]bool)
			}
			var pixels []int32
			for pixel, label := range e.Mask.Labels {
				due[label] += rates[label]
				if due[label] >= 1 {
					due[label] -= 0.5 + random.Float64() // uneven steps cannot fall in with a pattern
					pixels, all.Labels = append(pixels, int32(pixel)), append(all.Labels, label)
					holds[e.Name][label] = true
				}
			}
			if len(pixels) == 0 {
				continue
			}
			first := len(all.Values)
			all.Values = slices.Grow(all.Values, len(pixels)*all.Channels)[:len(all.Labels)*all.Channels]
			for _, in := range e.Inputs {
				in.Gather(all.Values[first:], all.Channels, 1, pixels)
				first += in.Channels
			}
		}
		return nil
	})
	e := newEvidence(all, c.Classes, rates[:])
	e.images, e.holders = len(holds), make([]int, len(e.classes))
	for _, held := range holds {
		if first := slices.Index(held[:], true); first >= 0 && !slices.Contains(held[first+1:], true) {
			e.emptyImages[first]++
		}
		for column, class := range e.classes {
			if held[class] {
				e.holders[column]++
			}
		}
	}
	return e, err
}

// samplingRates is the share of each class's pixels to draw, for about count in
// all. A class's samples go with the root of its area, so that rare ones get enough.
func samplingRates(labelled []int64, count int) (rates [raster.Ignored + 1]float64) {
	roots := 0.0
	for _, pixels := range labelled {
		roots += math.Sqrt(float64(pixels))
	}
	for class, pixels := range labelled {
		if pixels > 0 {
			rates[class] = min(float64(count)/roots/math.Sqrt(float64(pixels)), 1)
		}
	}
	return rates
}

func newEvidence(samples sdk.Samples, classes int, rates []float64) (e evidence) {
	var columns [raster.Ignored]uint8
	for class := range classes {
		if slices.Contains(samples.Labels, uint8(class)) {
			columns[class] = uint8(len(e.classes))
			e.classes, e.area = append(e.classes, class), append(e.area, float32(1/rates[class]))
		}
	}
	pixels := 0.0
	for _, label := range samples.Labels {
		e.labels, pixels = append(e.labels, columns[label]), pixels+1/rates[label]
	}
	kernel.Scale(e.area, float32(1/pixels), e.area)
	for first := 0; first < samples.Channels; first += classes {
		scores := kernel.NewMatrix(len(e.labels), len(e.classes))
		for i := range e.labels {
			from, to := samples.Row(i)[first:], scores.Row(i)
			for column, class := range e.classes {
				to[column] = from[class]
			}
		}
		e.opinions = append(e.opinions, scores)
	}
	return e
}

// every returns the evidence of every n-th pixel.
func (e evidence) every(n int) evidence {
	fewer := e
	fewer.labels, fewer.opinions = nil, nil
	for i := 0; i < len(e.labels); i += n {
		fewer.labels = append(fewer.labels, e.labels[i])
	}
	for _, scores := range e.opinions {
		kept := kernel.NewMatrix(len(fewer.labels), scores.Cols)
		for i := range kept.Rows {
			copy(kept.Row(i), scores.Row(n*i))
		}
		fewer.opinions = append(fewer.opinions, kept)
	}
	return fewer
}

// shares is each column's share of the labelled pixels.
func (e evidence) shares() []float64 {
	shares := make([]float64, len(e.classes))
	for _, label := range e.labels {
		shares[label] += float64(e.area[label])
	}
	return shares
}

// mix is the weighted sum of the opinions.
func (e evidence) mix(weights []float64) kernel.Matrix {
	scores := kernel.NewMatrix(len(e.labels), len(e.classes))
	for i, weight := range weights {
		if weight != 0 {
			kernel.Axpy(scores.Data, float32(weight), e.opinions[i].Data)
		}
	}
	return scores
}
