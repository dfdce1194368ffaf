package train

import (
	"cmp"
	"math"
	"slices"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/feed"
	"github.com/potts/potts/core/plan"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/raster"
)

const (
	// hugePixels is the size past which an image is trained on as many windows. Stages
	// bound their work by a number of images, which would otherwise bound nothing.
	hugePixels     = 1 << 27
	hugeWindowSide = 1024

	// Quick training sees only so many pixels, which bounds the work of every stage alike.
	quickTrainingPixels, quickValidationPixels = 2_500_000, 1_200_000
	quickWindowSide                            = 512

	// leastWindowDepth leaves stages something to look across, however far apart the slices are.
	leastWindowDepth = 8
)

// dataFor returns the data as the stages see it: each huge image as its windows
// that have labels, and with quick effort only a small part that covers the classes.
func (t *Trainer) dataFor(effort protocol.Effort) (*dataset.Dataset, error) {
	data := *t.Data
	var inTrain, inValidation error
	if effort == protocol.Effort_EFFORT_QUICK {
		data.Train, inTrain = t.smallPart(data.Train, quickTrainingPixels)
		data.Validation, inValidation = t.smallPart(data.Validation, quickValidationPixels)
	} else {
		data.Train, inTrain = t.hugeAsWindows(data.Train)
		data.Validation, inValidation = t.hugeAsWindows(data.Validation)
	}
	if len(data.Train) == 0 {
		data.Train = t.Data.Train // the stages will say that nothing is labelled
	}
	return &data, cmp.Or(inTrain, inValidation)
}

// SeesOnlyPart reports whether the effort leaves out some of the training split.
func (t *Trainer) SeesOnlyPart() bool {
	return t.Pipeline.Effort == protocol.Effort_EFFORT_QUICK && pixelsOf(t.Data.Train) > quickTrainingPixels
}

func (t *Trainer) hugeAsWindows(examples []*dataset.Example) ([]*dataset.Example, error) {
	var all []*dataset.Example
	for _, e := range examples {
		if !e.ByBoxes || e.Box().Pixels() <= hugePixels {
			all = append(all, e)
			continue
		}
		windows, _, err := t.labelledWindows([]*dataset.Example{e}, hugeWindowSide)
		if err != nil {
			return nil, err
		}
		all = append(all, windows...)
	}
	return all, nil
}

func (t *Trainer) smallPart(examples []*dataset.Example, pixels int) ([]*dataset.Example, error) {
	if pixelsOf(examples) <= pixels {
		return examples, nil
	}
	windows, candidates, err := t.labelledWindows(examples, quickWindowSide)
	var part []*dataset.Example
	for _, i := range plan.Cover(candidates, pixels) {
		part = append(part, windows[i])
	}
	dataset.DecodeTogether(part)
	return part, err
}

func pixelsOf(examples []*dataset.Example) (pixels int) {
	for _, e := range examples {
		pixels += e.Box().Pixels()
	}
	return pixels
}

// labelledWindows cuts the examples into windows of about that side, and returns those that have labels.
func (t *Trainer) labelledWindows(examples []*dataset.Example, side int) (windows []*dataset.Example, candidates []plan.Candidate, err error) {
	// A stage that reads a file for each image would not know which part a window is.
	storedView := slices.ContainsFunc(t.instances, func(in exec.Instance) bool { return in.Traits.StoredView })
	boxes, held, failures := make([][]raster.Box, len(examples)), make([][]plan.Classes, len(examples)), make([]error, len(examples))
	parallel.For(t.engine.Threads, len(examples), func(_, i int) {
		boxes[i] = []raster.Box{examples[i].Box()}
		if !storedView {
			boxes[i] = equalBoxes(examples[i].Box().Max, windowSize(examples[i], side))
		}
		held[i], failures[i] = t.classesIn(examples[i], boxes[i])
	})
	for i, e := range examples {
		for j, classes := range held[i] {
			window := e
			if len(boxes[i]) > 1 {
				window = e.Window(boxes[i][j])
			}
			if classes.Len() > 0 {
				windows, candidates = append(windows, window), append(candidates, plan.Candidate{Pixels: window.Box().Pixels(), Classes: classes})
			}
		}
	}
	return windows, candidates, cmp.Or(failures...)
}

// classesIn reads the mask once, unless its file can give each box alone.
func (t *Trainer) classesIn(e *dataset.Example, boxes []raster.Box) ([]plan.Classes, error) {
	held, failures := make([]plan.Classes, len(boxes)), make([]error, len(boxes))
	if e.ByBoxes || len(boxes) == 1 {
		parallel.For(t.engine.Threads, len(boxes), func(_, i int) {
			var mask raster.Mask
			mask, failures[i] = e.ReadMask(boxes[i])
			held[i] = plan.ClassesIn(mask, len(t.Data.Classes))
		})
		return held, cmp.Or(failures...)
	}
	mask, err := e.Mask()
	if err != nil {
		return nil, err
	}
	for i, box := range boxes {
		labels := feed.Crop(mask.Labels, raster.Lattice{Frame: mask.Frame, Cell: 1}, 1, box)
		held[i] = plan.ClassesIn(raster.Mask{Labels: labels}, len(t.Data.Classes))
	}
	return held, nil
}

// windowSize is a square of that side, or for a volume a block of as many voxels that is about a cube in real lengths.
// A volume that quick training can take whole stays so, since a place in a scan says much about its class.
func windowSize(e *dataset.Example, side int) raster.Point {
	if e.Depth <= 1 {
		return raster.Point{X: side, Y: side, Z: 1}
	}
	if e.Box().Pixels() <= quickTrainingPixels {
		return e.Box().Max
	}
	_, gap := e.Spacing.Ratios()
	depth := min(max(int(math.Cbrt(float64(side*side)/gap/gap)), leastWindowDepth), e.Depth)
	width := int(math.Sqrt(float64(side * side / depth)))
	return raster.Point{X: width, Y: width, Z: depth}
}

// equalBoxes cuts an image into boxes as near to a size as whole numbers of them allow.
func equalBoxes(image, size raster.Point) (boxes []raster.Box) {
	count := func(length, side int) int { return max(1, (length+side/2)/side) }
	across, down, deep := count(image.X, size.X), count(image.Y, size.Y), count(image.Z, size.Z)
	corner := func(column, row, layer int) raster.Point {
		return raster.Point{X: column * image.X / across, Y: row * image.Y / down, Z: layer * image.Z / deep}
	}
	for layer := range deep {
		for row := range down {
			for column := range across {
				boxes = append(boxes, raster.Box{Min: corner(column, row, layer), Max: corner(column+1, row+1, layer+1)})
			}
		}
	}
	return boxes
}
