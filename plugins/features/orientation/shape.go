package orientation

import (
	"math"

	"github.com/potts/potts/sdk/kernel"
)

// A shape turns smoothed histograms into features.
type shape struct {
	moments int
	// sine and doubleCosine are |sin θ| and |cos 2θ| of an angle given in bins.
	sine, doubleCosine []float32
}

func newShape(bins, moments int) *shape {
	s := &shape{moments: moments}
	for bin := range bins {
		angle := math.Pi * float64(bin) / float64(bins)
		s.sine = append(s.sine, float32(math.Sin(angle)))
		s.doubleCosine = append(s.doubleCosine, float32(math.Abs(math.Cos(2*angle))))
	}
	return s
}

func (s *shape) features() int { return s.moments + 2 }

// faintest is a gradient, summed over all bins, of a quarter of an 8-bit grey
// level. It keeps the logs of a flat window finite.
const faintest = 1e-3

// describe writes one window's features, and returns the bin of its highest peak.
func (s *shape) describe(features, histogram []float32) (peak int) {
	bins := float32(len(histogram))
	for p, moment := range heavedMoments(histogram) {
		if p < s.moments {
			features[p] = float32(math.Log(float64(moment*bins + faintest)))
		}
	}
	first, second := highestPeaks(histogram)
	features[s.moments], features[s.moments+1] = s.sine[max(first-second, second-first)], s.sine[first]
	return first
}

// agreement is 1 for peaks that are parallel or perpendicular, and 0 halfway between.
func (s *shape) agreement(a, b int) float32 { return s.doubleCosine[max(a-b, b-a)] }

// heavedMoments returns ν₀, the histogram's mean, and ν_p = Σ d^(p+1) / Σ d for
// p = 1 and 2, over the bins whose excess d over the mean is positive. The last
// comes as its square root, so that all three scale alike.
func heavedMoments(histogram []float32) [3]float32 {
	mean := kernel.Sum(histogram) / float32(len(histogram))
	var sum, squares, cubes float32
	for _, count := range histogram {
		d := count - mean
		d = (d + math.Float32frombits(math.Float32bits(d)&^(1<<31))) / 2 // max(d, 0) without a branch
		sum, squares, cubes = sum+d, squares+d*d, cubes+d*d*d
	}
	if sum == 0 {
		return [3]float32{mean}
	}
	return [3]float32{mean, squares / sum, float32(math.Sqrt(float64(cubes / sum)))}
}

// highestPeaks returns the bins of the two highest local maxima around the
// circle. If there is only one, it is both.
func highestPeaks(histogram []float32) (first, second int) {
	var highest, next float32
	last := len(histogram) - 1
	bin, before, here := last, histogram[last-1], histogram[last]
	for following, after := range histogram {
		if here > next && here > before && here >= after {
			if here > highest {
				first, highest, second, next = bin, here, first, highest
			} else {
				second, next = bin, here
			}
		}
		bin, before, here = following, here, after
	}
	if next == 0 {
		return first, first
	}
	return first, second
}
