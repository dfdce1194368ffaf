package train

import (
	"context"
	"slices"
	"sync"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/core/plan"
	"github.com/potts/potts/core/score"
	"github.com/potts/potts/sdk/raster"
)

// With a few labelled places, features that see far learn the places and not the classes, and a pixel's own values may do
// far better. Where classes differ in texture they do far worse. Nothing in a file says which holds, so it is measured.

// trialOnScribbles has the branch for scribbles as the usual pipeline. That for spectra is its rival on maps and with
// more bands than colours. Strokes on a grey or colour image are often corrections, which would mislead the trial.
func (t *Trainer) trialOnScribbles() trial {
	const colours = 3
	spectral := t.Data.Bands > colours || slices.ContainsFunc(t.Data.Train, func(e *dataset.Example) bool { return e.Polygons() != nil })
	tr := trial{usual: t, by: byPlace}
	for i, branch := range t.Pipeline.Branches {
		switch {
		case branch.Name == pipeline.ForScribbles:
			tr.usual = t.branches[i]
		case branch.Name == pipeline.ForSpectra && spectral:
			tr.rivals = append(tr.rivals, rival{branch.Name, t.branches[i], -margin})
		}
	}
	return tr
}

// scoreByPlace is the held-out mean IoU. There may be only one image,
// so its standard error is over squares of the images, which are dealt into a fixed number of groups.
func (s *session) scoreByPlace(ctx context.Context, all heldOutTiles) (*score.Estimate, error) {
	const side, across = 32, 8
	classes, groups := len(s.data.Classes), make([]score.Confusion, across*across)
	for i := range groups {
		groups[i] = make(score.Confusion, classes*classes)
	}
	var mu sync.Mutex
	err := s.eachHeldOut(ctx, all, false, func(_ int, tile infer.Tile, truth raster.Mask) {
		truth = tile.CoreOf(truth)
		predicted, image := tile.Labels(), slices.Index(examplesOf(s.data, s.heldOutSplit()), tile.Example)
		mu.Lock()
		defer mu.Unlock()
		for pixel, actual := range truth.Labels {
			if given := predicted.Labels[pixel]; actual != raster.Ignored && given != raster.Ignored {
				x, y := truth.X+pixel%truth.Width, truth.Y+pixel/truth.Width%truth.Height
				groups[(image+x/side+y/side*across)%len(groups)][int(actual)*classes+int(given)]++
			}
		}
	})
	return new(meanIoU(groups)), err
}

// holdsOutTwoClasses reports whether at least two classes can be both learned and scored. A dot of each cannot.
func (s *session) holdsOutTwoClasses() (bool, error) {
	counts, err := s.classCounts(s.heldOutSplit())
	if err != nil {
		return false, err
	}
	var dealt folding
	if s.heldOutSplit() == plan.Train {
		dealt, err = deal(s.data.Train, plan.DefaultFolds, len(s.data.Classes), s.masks())
	}
	scored := 0
	for class, pixels := range counts.GetLabelled() {
		if pixels > 0 && !dealt.folds.Stranded[class] {
			scored++
		}
	}
	return scored >= 2, err
}
