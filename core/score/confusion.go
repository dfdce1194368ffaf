// Package score compares predicted labels with true ones.
//
// [Compare] counts one image, and [Summarise] turns any number of them into the
// figures of metrics.json. A pixel counts for nothing if the truth ignores it, or if the
// image has no data there. A class that is absent from the truth is left out of every average.
package score

import (
	"math"

	"github.com/potts/potts/sdk/raster"
)

// A Confusion counts the pixels of class t that were given class p, at [t*classes+p].
// Its measures are percentages, and 0 if it is empty.
type Confusion []int64

// Count returns the confusion of two masks of one size.
func Count(truth, predicted raster.Mask, classes int) Confusion {
	c := make(Confusion, classes*classes)
	// Labels come in long runs, and counting a run at once avoids a chain of dependent stores.
	actual, given := truth.Labels, predicted.Labels[:len(truth.Labels)]
	for start := 0; start < len(actual); {
		t, p, end := actual[start], given[start], start+1
		for end < len(actual) && actual[end] == t && given[end] == p {
			end++
		}
		if t != raster.Ignored && p != raster.Ignored {
			c[int(t)*classes+int(p)] += int64(end - start)
		}
		start = end
	}
	return c
}

// Classes is the side of the matrix.
func (c Confusion) Classes() int { return int(math.Sqrt(float64(len(c)))) }

// An Overlap compares where one class truly is with where it was predicted, in pixels.
type Overlap struct {
	Class                    int
	Right, Actual, Predicted int64
}

// IoU is the intersection over the union.
func (o Overlap) IoU() float64 { return percent(o.Right, o.Actual+o.Predicted-o.Right) }

// Dice is the intersection over the mean of the two areas.
func (o Overlap) Dice() float64 { return percent(2*o.Right, o.Actual+o.Predicted) }

// Recall is the share of the true pixels that were found.
func (o Overlap) Recall() float64 { return percent(o.Right, o.Actual) }

// Class returns a class's pixels: those labelled rightly, those in the truth, and those predicted.
func (c Confusion) Class(class int) (right, actual, predicted int64) {
	o := c.overlap(class)
	return o.Right, o.Actual, o.Predicted
}

func (c Confusion) overlap(class int) Overlap {
	n := c.Classes()
	o := Overlap{Class: class}
	for other := range n {
		o.Actual += c[class*n+other]
		o.Predicted += c[other*n+class]
	}
	if n > 0 {
		o.Right = c[class*n+class]
	}
	return o
}

// GlobalAccuracy is the share of pixels that are right.
func (c Confusion) GlobalAccuracy() float64 {
	var right int64
	for class := range c.Classes() {
		right += c.overlap(class).Right
	}
	return percent(right, c.total())
}

// AverageAccuracy is the mean of the classes' recalls.
func (c Confusion) AverageAccuracy() float64 { return c.mean(Overlap.Recall) }

// MeanIoU is the mean of the classes' intersections over unions.
func (c Confusion) MeanIoU() float64 { return c.mean(Overlap.IoU) }

// MeanDice is the mean of the classes' Dice coefficients.
func (c Confusion) MeanDice() float64 { return c.mean(Overlap.Dice) }

func (c Confusion) mean(measure func(Overlap) float64) float64 {
	sum, present := 0.0, 0
	for class := range c.Classes() {
		if o := c.overlap(class); o.Actual > 0 {
			sum += measure(o)
			present++
		}
	}
	return sum / float64(max(present, 1))
}

func (c Confusion) total() (pixels int64) {
	for _, count := range c {
		pixels += count
	}
	return pixels
}

func percent(part, whole int64) float64 { return 100 * float64(part) / float64(max(whole, 1)) }
