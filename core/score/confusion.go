// Package score compares predicted labels with true ones.
//
// [Compare] counts one image, and [Summarise] turns any number of them into the
// figures of metrics.json. Ignored pixels count for nothing, and a class that is
// absent from the truth is left out of every average.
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
		if t != raster.Ignored {
			c[int(t)*classes+int(p)] += int64(end - start)
		}
		start = end
	}
	return c
}

// Classes is the side of the matrix.
func (c Confusion) Classes() int { return int(math.Sqrt(float64(len(c)))) }

// Class returns a class's pixels: those labelled rightly, those in the truth, and those predicted.
func (c Confusion) Class(class int) (right, actual, predicted int64) {
	n := c.Classes()
	for other := range n {
		actual += c[class*n+other]
		predicted += c[other*n+class]
	}
	return c[class*n+class], actual, predicted
}

// GlobalAccuracy is the share of pixels that are right.
func (c Confusion) GlobalAccuracy() float64 {
	var allRight, all int64
	for class := range c.Classes() {
		right, actual, _ := c.Class(class)
		allRight, all = allRight+right, all+actual
	}
	return percent(allRight, all)
}

// AverageAccuracy is the mean of the classes' recalls.
func (c Confusion) AverageAccuracy() float64 {
	return c.mean(func(right, actual, _ int64) float64 { return percent(right, actual) })
}

// MeanIoU is the mean of the classes' intersections over unions.
func (c Confusion) MeanIoU() float64 { return c.mean(iou) }

func (c Confusion) mean(measure func(right, actual, predicted int64) float64) float64 {
	sum, present := 0.0, 0
	for class := range c.Classes() {
		if right, actual, predicted := c.Class(class); actual > 0 {
			sum += measure(right, actual, predicted)
			present++
		}
	}
	return sum / float64(max(present, 1))
}

func iou(right, actual, predicted int64) float64 { return percent(right, actual+predicted-right) }

func percent(part, whole int64) float64 { return 100 * float64(part) / float64(max(whole, 1)) }
