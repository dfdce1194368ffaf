package stack

import (
	"math"
	"slices"

	"github.com/potts/potts/sdk/kernel"
)

// label gives each pixel its highest score plus bias. It returns the mean IoU, and each column's share of the pixels.
func (e evidence) label(scores kernel.Matrix, bias []float64) (meanIoU float64, areas []float64) {
	areas, right := make([]float64, len(bias)), make([]float64, len(bias))
	for i, truth := range e.labels {
		best, highest := 0, math.Inf(-1)
		for column, score := range scores.Row(i) {
			if sum := float64(score) + bias[column]; sum > highest {
				best, highest = column, sum
			}
		}
		areas[best] += float64(e.area[truth])
		if best == int(truth) {
			right[best] += float64(e.area[truth])
		}
	}
	for column, share := range e.shares() {
		meanIoU += right[column] / (share + areas[column] - right[column]) / float64(len(bias))
	}
	return meanIoU, areas
}

// matchAreas moves the biases until each class is given about its true area. The
// likeliest class alone would give too little to whatever is thin, rare or hard to see.
//
// It solves log(true area / given area) = shrinkage × the bias's move.
func (e evidence) matchAreas(scores kernel.Matrix, start []float64) []float64 {
	const rounds, firstStep, nearEnough = 30, 1.0, 0.003
	bias, shares := slices.Clone(start), e.shares()
	steps, previous := slices.Repeat([]float64{firstStep}, len(bias)), make([]float64, len(bias))
	for range rounds {
		_, areas := e.label(scores, bias)
		largest := 0.0
		for column, area := range areas {
			shrinkage, sample := e.shrinkage(column), float64(e.area[column])
			missing := math.Log((shares[column]+sample)/(area+sample)) - shrinkage*(bias[column]-start[column])
			if missing*previous[column] < 0 { // the last step went too far
				steps[column] /= 2
			}
			bias[column] += steps[column] * min(max(missing/(1+shrinkage), -1), 1)
			previous[column], largest = missing, max(largest, math.Abs(missing))
		}
		if largest < nearEnough {
			break
		}
	}
	return bias
}

// shrinkage is least for a class that every image holds, whose area's error is then a habit of
// the classifiers. If only a few of many images hold it, the error tells of those few alone.
func (e evidence) shrinkage(column int) float64 {
	const least, forOneOfMany = 0.05, 6
	holders := float64(e.holders[column])
	lacking := 1 - holders/float64(e.images)
	return least + forOneOfMany*lacking*lacking/holders
}
