package stack

import (
	"math"
	"slices"

	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/raster"
)

// sample draws pixels, with the inputs interpolated to them. The host would draw
// cells, whose commonest class is too often the wide one beside a thin structure,
// and it is pixels that the probabilities must be right for.
func (s *stack) sample(c *sdk.Call, data *sdk.Data) (sdk.Samples, error) {
	images := min(data.Train.Images, survey.Images(data.Train, 12))
	rates := s.rates(data.Train.Labelled, float64(images)/float64(data.Train.Images))
	all, random := sdk.Samples{Channels: data.Channels()}, c.Rand()
	var due [raster.Ignored + 1]float64
	err := data.Train.Examples(sdk.Pass{Images: images}, func(batch []sdk.Example) error {
		for _, e := range batch {
			var pixels []int32
			for pixel, label := range e.Mask.Labels {
				if due[label] += rates[label]; due[label] >= 1 {
					due[label] -= 0.5 + random.Float64() // uneven steps cannot fall in with a pattern
					pixels, all.Labels = append(pixels, int32(pixel)), append(all.Labels, label)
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
	return all, err
}

// rates is the share of each class's pixels to draw, when that share of the images is seen.
func (s *stack) rates(labelled []int64, seen float64) (rates [raster.Ignored + 1]float64) {
	total, highest := 0.0, 0.0
	for class, count := range labelled {
		if count > 0 {
			rates[class] = math.Pow(float64(count), -s.Balance)
			total, highest = total+seen*float64(count)*rates[class], max(highest, rates[class])
		}
	}
	for class, count := range labelled {
		if count > 0 {
			rates[class] *= min(float64(s.Samples)/total, 1/highest)
		}
	}
	return rates
}
