package plan

import (
	"bytes"
	"image"

	"github.com/potts/potts/sdk/raster"
)

// NoFold stands in for a fold's number where nothing is held out.
const NoFold = -1

// A Unit is what is held out whole.
type Unit string

// Images are held out if there are enough for each fold to be like the rest.
// Otherwise it is square blocks of them or, where masks are scribbles, strokes.
const (
	Images  Unit = "images"
	Blocks  Unit = "blocks"
	Strokes Unit = "strokes"
)

// Folds deal the pixels of a split's images into folds.
type Folds struct {
	Count int
	Unit  Unit

	blockSides []int      // for each image, if the unit is blocks
	strokes    []*foldMap // for each image, if it is strokes
}

// FoldsByImage reports whether so many images are enough to be dealt out whole.
func FoldsByImage(images, folds int) bool { return images >= 2*folds }

// DealImages makes folds of whole images.
func DealImages(count int) Folds { return Folds{Count: count, Unit: Images} }

// DealParts makes folds of parts of the images that have these masks.
func DealParts(masks []raster.Mask, count int) Folds {
	labelled, pixels := 0, 0
	for _, mask := range masks {
		pixels += mask.Pixels()
		labelled += mask.Pixels() - bytes.Count(mask.Labels, []uint8{raster.Ignored})
	}
	if 4*labelled < pixels {
		return Folds{Count: count, Unit: Strokes, strokes: dealStrokes(masks, count)}
	}
	folds := Folds{Count: count, Unit: Blocks}
	for _, mask := range masks {
		// Blocks are small enough that an object crosses several, and each fold still sees its class.
		const blocksAcross, leastSide, mostSide = 8, 4, 64
		folds.blockSides = append(folds.blockSides, min(max(min(mask.Width, mask.Height)/blocksAcross, leastSide), mostSide))
	}
	return folds
}

// At is the fold of a pixel of the split's i-th image. It is the same in all of a
// volume's slices, since one slice is so like the next.
func (f Folds) At(i int, pixel image.Point) int {
	switch f.Unit {
	case Strokes:
		return f.strokes[i].at(pixel)
	case Blocks:
		return (i + pixel.X/f.blockSides[i] + pixel.Y/f.blockSides[i]) % f.Count
	}
	return i % f.Count
}
