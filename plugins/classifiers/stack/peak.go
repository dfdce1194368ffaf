package stack

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/raster"
)

// The peaks that are tried are the multiples of peakStep, from 0 up to odds of 400 to 1.
const peakStep, peaksTried = 0.25, 25

// choosePeak looks for weak objects only where some held-out images are empty: they hold nothing but
// the background. Only those show what a false object costs, and only there does a user ask whether an image has any.
func (s *stack) choosePeak(c *sdk.Call, data *sdk.Data, held evidence) error {
	commonest := slices.Index(data.Train.Labelled, slices.Max(data.Train.Labelled))
	background := s.Background.Or(commonest)
	if background >= c.Classes {
		return fmt.Errorf("background is %d, and the classes are numbered from 0 to %d", background, c.Classes-1)
	}
	mostlyBackground := 2*data.Train.Labelled[background] > survey.Labelled(data.Train)
	if !s.Peak.Known && mostlyBackground && held.emptyImages[background] > 0 && survey.MasksShowLayout(data.Train) {
		images, err := s.tryPeaks(c, data, background)
		if err != nil {
			return err
		}
		s.Peak.Derive(bestPeak(images))
	}
	s.Peak.Derive(0)
	if s.Peak.Value > 0 {
		s.Background.Derive(background)
	}
	return nil
}

// An overlap counts the pixels that have a class, those that are given it, and those that do both.
type overlap struct{ actual, given, right float64 }

// A trial has, for each peak, the overlap of each class in one image.
type trial [peaksTried][]overlap

func (s *stack) tryPeaks(c *sdk.Call, data *sdk.Data, background int) (images []*trial, err error) {
	named := map[string]*trial{}
	err = data.Train.Examples(sdk.Pass{Images: survey.Images(data.Train, mostMegapixels)}, func(batch []sdk.Example) error {
		for _, e := range batch {
			if named[e.Name] == nil {
				named[e.Name] = newTrial(c.Classes)
				images = append(images, named[e.Name])
			}
			on, _ := raster.Finest(e.Inputs)
			scores := raster.NewField(on, c.Classes)
			s.sum(scores, e.Inputs, c.Threads)
			named[e.Name].add(scores, e.Mask, background)
		}
		return nil
	})
	return images, err
}

func newTrial(classes int) *trial {
	t := &trial{}
	for i := range t {
		t[i] = make([]overlap, classes)
	}
	return t
}

// add counts a tile, each of whose pixels takes its cell's class.
func (t *trial) add(scores raster.Field, truth raster.Mask, background int) {
	f := foregroundOf(scores, background)
	// A cell's labelled pixels, those of them that have its class, and those that are background.
	type content struct{ labelled, own, background float64 }
	contents := make([]content, len(f.cells))
	for i, c := range f.cells {
		left, top := int(c.cell)%f.cols*scores.Cell, int(c.cell)/f.cols*scores.Cell
		for y := top; y < min(top+scores.Cell, truth.Height); y++ {
			for _, label := range truth.Labels[y*truth.Width:][left:min(left+scores.Cell, truth.Width)] {
				contents[i].labelled += one(label != raster.Ignored)
				contents[i].own += one(label == c.class)
				contents[i].background += one(int(label) == background)
			}
		}
	}
	var actual [raster.Ignored + 1]float64
	for _, label := range truth.Labels {
		actual[label]++
	}
	for step, overlaps := range t {
		for class := range overlaps {
			overlaps[class].actual += actual[class]
		}
		rest := &overlaps[background]
		rest.given += floats.Sum(actual[:raster.Ignored])
		rest.right += actual[background]
		move := func(i int, sign float64) { // from the background to the cell's class
			own, pixels := &overlaps[f.cells[i].class], contents[i]
			own.given, own.right = own.given+sign*pixels.labelled, own.right+sign*pixels.own
			rest.given, rest.right = rest.given-sign*pixels.labelled, rest.right-sign*pixels.background
		}
		for i := range f.cells {
			move(i, 1)
		}
		f.eachWeak(float64(step)*peakStep, func(i int) { move(i, -1) })
	}
}

func one(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// meanIoU is over the classes that are there or are said to be.
func meanIoU(overlaps []overlap) float64 {
	sum, classes := 0.0, 0.0
	for _, o := range overlaps {
		if union := o.actual + o.given - o.right; union > 0 {
			sum, classes = sum+o.right/union, classes+1
		}
	}
	return sum / max(classes, 1)
}

// bestPeak judges by the mean of each image's own IoU, in which a false object in an empty image costs as much as a true
// one that is missed. The gain must be beyond chance, and the IoU of all pixels together must keep within the tolerance.
// Of the peaks within a standard error of the best it takes the lowest, since what is dropped can no longer be looked at.
func bestPeak(images []*trial) float64 {
	const standardErrors = 2
	pooled := func(step int) float64 {
		total := make([]overlap, len(images[0][step]))
		for _, image := range images {
			for class, o := range image[step] {
				total[class] = overlap{total[class].actual + o.actual, total[class].given + o.given, total[class].right + o.right}
			}
		}
		return meanIoU(total)
	}
	var gains, spreads [peaksTried]float64 // 0 where a peak does not qualify
	each := make([]float64, len(images))
	for step := 1; step < peaksTried; step++ {
		for i, image := range images {
			each[i] = meanIoU(image[step]) - meanIoU(image[0])
		}
		gain, deviation := stat.MeanStdDev(each, nil)
		standardError := stat.StdErr(deviation, float64(len(images)))
		if gain > standardErrors*standardError && pooled(step) >= pooled(0)-tolerance {
			gains[step], spreads[step] = gain, standardError
		}
	}
	best := floats.MaxIdx(gains[:])
	return peakStep * float64(slices.IndexFunc(gains[:], func(gain float64) bool { return gain >= gains[best]-spreads[best] }))
}
