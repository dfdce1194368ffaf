package train

import (
	"cmp"
	"slices"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

const (
	// hugePixels is the size past which an image is trained on as many windows. Stages
	// bound their work by a number of images, which would otherwise bound nothing.
	hugePixels = 1 << 27
	windowSide = 1024
)

// inWindows returns the data with each huge image replaced by its windows that have labels.
func (t *Trainer) inWindows() (*dataset.Dataset, error) {
	// A stage that reads a file for each image would not know which part a window is.
	if slices.ContainsFunc(t.instances, func(in exec.Instance) bool { return in.Traits.StoredView }) {
		return t.Data, nil
	}
	data := *t.Data
	var inTrain, inValidation error
	data.Train, inTrain = t.windowsOf(data.Train)
	data.Validation, inValidation = t.windowsOf(data.Validation)
	if len(data.Train) == 0 {
		data.Train = t.Data.Train // the stages will say that nothing is labelled
	}
	return &data, cmp.Or(inTrain, inValidation)
}

func (t *Trainer) windowsOf(examples []*dataset.Example) ([]*dataset.Example, error) {
	var all []*dataset.Example
	for _, e := range examples {
		if !e.ByBoxes || e.Depth > 1 || e.Box().Pixels() <= hugePixels {
			all = append(all, e)
			continue
		}
		var windows []*dataset.Example
		for top := 0; top < e.Height; top += windowSide {
			for left := 0; left < e.Width; left += windowSide {
				windows = append(windows, e.Window(raster.Rect(left, top, left+windowSide, top+windowSide).Intersect(e.Box())))
			}
		}
		labelled, failures := make([]bool, len(windows)), make([]error, len(windows))
		parallel.For(t.engine.Threads, len(windows), func(_, i int) {
			var mask raster.Mask
			mask, failures[i] = windows[i].Mask()
			labelled[i] = slices.ContainsFunc(mask.Labels, func(label uint8) bool { return label != raster.Ignored })
		})
		if err := cmp.Or(failures...); err != nil {
			return nil, err
		}
		for i, window := range windows {
			if labelled[i] {
				all = append(all, window)
			}
		}
	}
	return all, nil
}
