package score

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// An Estimate is a score over some images, with what is needed to tell how far it rests on their choice.
type Estimate struct {
	Score float64
	// LeftOut has the score with each image left out in turn.
	LeftOut []float64
}

// NewEstimate measures the sum of the images' confusions.
func NewEstimate(images []Confusion, measure func(Confusion) float64) Estimate {
	if len(images) == 0 {
		return Estimate{}
	}
	total, rest := make(Confusion, len(images[0])), make(Confusion, len(images[0]))
	for _, confusion := range images {
		for i, pixels := range confusion {
			total[i] += pixels
		}
	}
	e := Estimate{Score: measure(total)}
	for _, confusion := range images {
		for i, pixels := range confusion {
			rest[i] = total[i] - pixels
		}
		e.LeftOut = append(e.LeftOut, measure(rest))
	}
	return e
}

// ImageIoU is the mean over the images of each one's mean IoU, over the classes that it holds or is said to hold.
// A small object that is missed, or a stray one, counts far more in this than in the IoU of all pixels together.
func ImageIoU(images []Confusion) Estimate {
	var each []float64
	for _, confusion := range images {
		sum, classes := 0.0, 0.0
		for class := range confusion.Classes() {
			if o := confusion.overlap(class); o.Actual+o.Predicted > 0 {
				sum, classes = sum+o.IoU(), classes+1
			}
		}
		if classes > 0 {
			each = append(each, sum/classes)
		}
	}
	sum, count := floats.Sum(each), float64(len(each))
	e := Estimate{Score: sum / max(count, 1)}
	for _, own := range each {
		e.LeftOut = append(e.LeftOut, (sum-own)/max(count-1, 1))
	}
	return e
}

// Found is the percentage of the images that hold a class in which some of it was found, averaged over the classes.
func Found(images []Confusion) float64 {
	sum, classes := 0.0, 0.0
	for class := 0; len(images) > 0 && class < images[0].Classes(); class++ {
		var holding, found int64
		for _, confusion := range images {
			o := confusion.overlap(class)
			holding, found = holding+min(o.Actual, 1), found+min(o.Right, 1)
		}
		if holding > 0 {
			sum, classes = sum+percent(found, holding), classes+1
		}
	}
	return sum / max(classes, 1)
}

// Gain is by how much e exceeds an estimate on the same images, and the jackknife's standard error of that.
func (e Estimate) Gain(other Estimate) (gain, standardError float64) {
	n := float64(max(len(e.LeftOut), 1))
	var mean, squares float64
	for i, mine := range e.LeftOut {
		mean += (mine - other.LeftOut[i]) / n
	}
	for i, mine := range e.LeftOut {
		deviation := mine - other.LeftOut[i] - mean
		squares += deviation * deviation
	}
	return e.Score - other.Score, math.Sqrt(squares * (n - 1) / n)
}

// Beats reports whether e exceeds the other by more than so many standard errors.
func (e Estimate) Beats(other Estimate, standardErrors float64) bool {
	gain, standardError := e.Gain(other)
	return gain > standardErrors*standardError
}
