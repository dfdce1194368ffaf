// Package robot scribbles as a person would: first a few strokes of each class,
// and then, round after round, strokes on the largest errors of a prediction.
// It knows the true masks, so it measures how well a learner takes corrections.
package robot

import (
	"cmp"
	"slices"

	"github.com/potts/potts/sdk/raster"
)

// A Robot draws on a set of images. It makes no random choice, and its brush
// never crosses into another class.
type Robot struct {
	// Length is the most pixels that a stroke runs for, and Radius how far the
	// brush reaches to each side of its path.
	Length, Radius int
	// Scribbles has all strokes so far for each image, and is raster.Ignored elsewhere.
	Scribbles []raster.Mask

	truth []raster.Mask
}

// New returns a robot that has drawn nothing, whose strokes are 30 by 3 pixels.
func New(truth []raster.Mask) *Robot {
	r := &Robot{Length: 30, Radius: 1, truth: truth}
	for _, mask := range truth {
		r.Scribbles = append(r.Scribbles, raster.Mask{Frame: mask.Frame, Labels: slices.Repeat([]uint8{raster.Ignored}, len(mask.Labels))})
	}
	return r
}

// Start draws that many strokes of each class, in the middle of its largest regions.
func (r *Robot) Start(strokes int) {
	var byClass [raster.Ignored][]*region
	for image, truth := range r.truth {
		for _, found := range regionsOf(image, truth) {
			byClass[found.class] = append(byClass[found.class], found)
		}
	}
	for _, regions := range byClass {
		r.draw(regions, strokes)
	}
}

// Correct draws that many strokes in all, on the largest errors in the predicted
// labels of the images. An error is a connected region of one true class.
func (r *Robot) Correct(predicted []raster.Mask, strokes int) {
	var errors []*region
	for image, truth := range r.truth {
		wrong := raster.Mask{Frame: truth.Frame, Labels: slices.Clone(truth.Labels)}
		for pixel, label := range predicted[image].Labels {
			if label == truth.Labels[pixel] || r.Scribbles[image].Labels[pixel] != raster.Ignored {
				wrong.Labels[pixel] = raster.Ignored
			}
		}
		errors = append(errors, regionsOf(image, wrong)...)
	}
	r.draw(errors, strokes)
}

// draw gives each stroke to the region that would then have the most pixels for each of its strokes.
func (r *Robot) draw(regions []*region, strokes int) {
	for ; strokes > 0 && len(regions) > 0; strokes-- {
		largest := slices.MaxFunc(regions, func(a, b *region) int { return cmp.Compare(a.need(), b.need()) })
		path := largest.nextPath(r.Length)
		truth, scribbles := r.truth[largest.image], r.Scribbles[largest.image]
		for _, centre := range path {
			for pixel := range around(truth.Frame, centre, r.Radius) {
				if truth.Labels[pixel] == largest.class {
					scribbles.Labels[pixel] = largest.class
				}
			}
		}
		regions = slices.DeleteFunc(regions, (*region).covered)
	}
}
