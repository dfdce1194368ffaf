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

func (f folding) OfImage(e *dataset.Example) (fold int, whole bool) {
	if place, inSplit := f.places[e]; inSplit {
		return f.folds.OfImage(place)
	}
	return plan.NoFold, true
}

func (f folding) OfPixels(p exec.Piece) []uint8 {
	p.Frame = p.Frame.Slice(0)
	source := p.Source()
	return p.Labels(raster.Mask{Frame: p.Frame.WithBox(source), Labels: f.folds.OfPixels(f.places[p.Example], source.Plane())}).Labels
}

// without holds one fold out of the examples: it leaves out its images, or else hides its pixels.
func (f folding) without(examples []*dataset.Example, fold int) ([]*dataset.Example, hider) {
	if fold == plan.NoFold {
		return examples, nil
	}
	return f.keeping(examples, func(other int) bool { return other != fold })
}

// within keeps only what one fold holds.
func (f folding) within(examples []*dataset.Example, fold int) ([]*dataset.Example, hider) {
	return f.keeping(examples, func(other int) bool { return other == fold })
}

func (f folding) keeping(examples []*dataset.Example, keeps func(fold int) bool) ([]*dataset.Example, hider) {
	if f.folds.Unit == plan.Images {
		return slices.DeleteFunc(slices.Clone(examples), func(e *dataset.Example) bool {
			fold, _ := f.OfImage(e)
			return !keeps(fold)
		}), nil
	}
	hidden := make([]bool, f.folds.Count)
	for fold := range hidden {
		hidden[fold] = !keeps(fold)
	}
	return examples, func(p exec.Piece, labels []uint8) {
		if _, unlabelled := f.OfImage(p.Example); unlabelled {
			return
		}
		folds := f.OfPixels(p)
		for slice := range slices.Chunk(labels, len(folds)) {
			for pixel, fold := range folds {
				if hidden[fold] {
					slice[pixel] = raster.Ignored
				}
			}
		}
	}
}

// A hider sets some of a piece's labels to Ignored. A nil hider hides none.
type hider func(p exec.Piece, labels []uint8)

// masks returns a function that reads masks, less the labels that the hiders hide.
func (s *session) masks(hiders ...hider) func(exec.Piece) (raster.Mask, error) {
	return func(p exec.Piece) (raster.Mask, error) {
		defer s.program.Clock.Start(exec.ReadingImages)()
		mask, err := s.program.Reader.Mask(p)
		for _, hide := range hiders {
			if err == nil && hide != nil {
				mask.Labels = slices.Clone(mask.Labels)
				hide(p, mask.Labels)
			}
		}
		return mask, err
	}
}
