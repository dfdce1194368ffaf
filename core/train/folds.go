package train

import (
	"cmp"
	"slices"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/outline"
	"github.com/potts/potts/core/plan"
	"github.com/potts/potts/core/reader"
	"github.com/potts/potts/sdk/raster"
)

// A folding is the folds of one split's examples. The zero value has none.
type folding struct {
	folds  plan.Folds
	places map[*dataset.Example]int
}

// deal makes folds of some examples: of their polygons if they have some, of whole images if those suit, and else of their parts.
func deal(examples []*dataset.Example, count, classes int, maskOf func(exec.Piece) (raster.Mask, error)) (folding, error) {
	f, images := folding{places: map[*dataset.Example]int{}}, make([]plan.Image, len(examples))
	for i, e := range examples {
		mask, err := maskOf(reader.Whole(e))
		if err != nil {
			return f, err
		}
		f.places[e], images[i] = i, plan.Image{File: cmp.Or(e.Path, e.Name), Classes: plan.ClassesIn(mask, classes)}
	}
	var polygons []outline.Rows
	for _, e := range examples {
		polygons = append(polygons, e.Polygons())
	}
	onMap := slices.ContainsFunc(polygons, func(rows outline.Rows) bool { return rows != nil })
	if folds, suitable := plan.DealImages(images, count); suitable && !onMap {
		f.folds = folds
		return f, nil
	}
	masks := make([]raster.Mask, len(examples))
	for i, e := range examples {
		var err error
		masks[i], err = maskOf(reader.Whole(e))
		if err != nil {
			return f, err
		}
	}
	if onMap {
		f.folds = plan.DealPolygons(masks, polygons, count)
	} else {
		f.folds = plan.DealParts(masks, count)
	}
	return f, nil
}

func (f folding) ByImage() bool { return f.folds.Unit == plan.Images }

func (f folding) At(p exec.Piece, x, y int) int {
	place, inSplit := f.places[p.Example]
	if !inSplit {
		return plan.NoFold
	}
	return f.folds.At(place, p.InFile(x, y))
}

// without holds one fold out of the examples: it leaves out its images, or else hides its pixels.
func (f folding) without(examples []*dataset.Example, fold int) ([]*dataset.Example, hider) {
	switch {
	case fold == plan.NoFold:
		return examples, nil
	case f.ByImage():
		return slices.DeleteFunc(slices.Clone(examples), func(e *dataset.Example) bool { return f.At(reader.Whole(e), 0, 0) == fold }), nil
	}
	return examples, func(p exec.Piece, x, y int) bool { return f.At(p, x, y) == fold }
}

// within lists the examples that may have pixels in a fold.
func (f folding) within(examples []*dataset.Example, fold int) []*dataset.Example {
	return slices.DeleteFunc(slices.Clone(examples), func(e *dataset.Example) bool { return f.ByImage() && f.At(reader.Whole(e), 0, 0) != fold })
}

// A hider says which pixels of a piece's frame have their labels hidden. A nil hider hides none.
type hider func(p exec.Piece, x, y int) bool

// masks returns a function that reads masks, less the labels that the hiders hide.
func (s *session) masks(hiders ...hider) func(exec.Piece) (raster.Mask, error) {
	return func(p exec.Piece) (raster.Mask, error) {
		defer s.program.Clock.Start(exec.ReadingImages)()
		mask, err := s.program.Reader.Mask(p)
		for _, hides := range hiders {
			if err != nil || hides == nil {
				continue
			}
			mask.Labels = slices.Clone(mask.Labels)
			for pixel, label := range mask.Labels {
				if label != raster.Ignored && hides(p, pixel%mask.Width, pixel/mask.Width%mask.Height) {
					mask.Labels[pixel] = raster.Ignored
				}
			}
		}
		return mask, err
	}
}
