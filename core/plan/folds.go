package plan

import (
	"bytes"
	"image"

	"github.com/potts/potts/core/feed"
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
	// Stranded classes lie wholly in one fold, so the classifier that holds it out never sees them.
	Stranded Classes
	// Undivided says that one fold has every labelled pixel, as with a dot for each class. Nothing can then be held out.
	Undivided bool

	images     []int        // the fold of each image, if the unit is images
	blockSides []int        // for each image, if the unit is blocks
	polygons   []polygonMap // for each image, if it is polygons
	strokes    []*foldMap   // for each image, if it is strokes
}

// FoldsByImage reports whether so many images are enough to be dealt out whole.
func FoldsByImage(images, folds int) bool { return images >= 2*folds }

// An Image is what dealing needs to know of one.
type Image struct {
	File    string
	Classes Classes
}

// DealImages makes folds of whole images, and keeps a file's pages together if there are
// files enough. The folds don't suit if the images are few, or half of the classes are stranded.
func DealImages(images []Image, count int) (folds Folds, suitable bool) {
	if !FoldsByImage(len(images), count) {
		return folds, false
	}
	groupOf, groups := groupByFile(images, count)
	inTurn := make([]int, len(groups))
	for i := range inTurn {
		inTurn[i] = i
	}
	var all Classes
	for _, order := range [][]int{inTurn, byRarestClass(groups)} {
		foldOf, byFold := make([]int, len(groups)), make([]Classes, count)
		for turn, group := range order {
			foldOf[group] = turn % count
			byFold[turn%count].Add(groups[group])
		}
		dealt := Folds{Count: count, Unit: Images}
		dealt.Stranded, all = stranded(byFold)
		for _, group := range groupOf {
			dealt.images = append(dealt.images, foldOf[group])
		}
		if folds.Count == 0 || dealt.Stranded.Len() < folds.Stranded.Len() {
			folds = dealt
		}
	}
	return folds, 2*folds.Stranded.Len() < all.Len()
}

// groupByFile gives each image's group, and each group's classes. With too few files, each image is its own group.
func groupByFile(images []Image, folds int) (groupOf []int, groups []Classes) {
	files := map[string]int{}
	for _, m := range images {
		if _, known := files[m.File]; !known {
			files[m.File] = len(files)
		}
	}
	for i, m := range images {
		group := i
		if FoldsByImage(len(files), folds) {
			group = files[m.File]
		}
		if group == len(groups) {
			groups = append(groups, Classes{})
		}
		groups[group].Add(m.Classes)
		groupOf = append(groupOf, group)
	}
	return groupOf, groups
}

// Scribbled reports whether so little is labelled that the masks show strokes and not the shapes of things.
func Scribbled(labelled, pixels int64) bool { return 4*labelled < pixels }

// DealParts makes folds of parts of the images that have these masks.
func DealParts(masks []raster.Mask, count int) Folds {
	labelled, pixels := 0, 0
	for _, mask := range masks {
		pixels += mask.Pixels() - feed.Skipped(mask)
		labelled += mask.Pixels() - bytes.Count(mask.Labels, []uint8{raster.Ignored})
	}
	folds := Folds{Count: count, Unit: Blocks}
	if Scribbled(int64(labelled), int64(pixels)) {
		folds.Unit, folds.strokes = Strokes, dealStrokes(masks, count)
	}
	for _, mask := range masks {
		// Blocks are small enough that an object crosses several, and each fold still sees its class.
		const blocksAcross, leastSide, mostSide = 8, 4, 64
		folds.blockSides = append(folds.blockSides, min(max(min(mask.Width, mask.Height)/blocksAcross, leastSide), mostSide))
	}
	folds.findStranded(masks)
	return folds
}

// OfImage is the fold of the split's i-th image, if it lies wholly in one. An image without strokes is in [NoFold].
func (f Folds) OfImage(i int) (fold int, whole bool) {
	if f.Unit == Images {
		return f.images[i], true
	}
	return NoFold, f.Unit == Strokes && f.strokes[i].folds[0] == NoFold
}

// OfPixels gives the fold of each pixel in an area of any other image.
// It is the same in all of a volume's slices, since one slice is so like the next.
func (f Folds) OfPixels(i int, area image.Rectangle) []uint8 {
	folds := make([]uint8, area.Dx()*area.Dy())
	for y := area.Min.Y; y < area.Max.Y; y++ {
		row := folds[(y-area.Min.Y)*area.Dx():][:area.Dx()]
		switch f.Unit {
		case Strokes:
			f.strokes[i].drawRow(row, area.Min.X, y)
		case Polygons:
			f.polygons[i].drawRow(row, area.Min.X, y)
		default:
			side := f.blockSides[i]
			drawCells(row, area.Min.X, side, func(column int) int { return (i + column + y/side) % f.Count })
		}
	}
	return folds
}

// drawCells fills a row that starts at the pixel left with the folds of the cells that it crosses.
func drawCells(row []uint8, left, side int, foldOf func(column int) int) {
	for x, column := 0, left/side; x < len(row); column++ {
		fold, end := uint8(foldOf(column)), min((column+1)*side-left, len(row))
		for ; x < end; x++ {
			row[x] = fold
		}
	}
}
