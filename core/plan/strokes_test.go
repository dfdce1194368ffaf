package plan

import (
	"image"
	"slices"
	"testing"

	"github.com/potts/potts/core/feed"
	"github.com/potts/potts/core/outline"
	"github.com/potts/potts/sdk/raster"
)

func TestStrokesAreDealtWholeUnlessAClassHasOnlyOne(t *testing.T) {
	const side, folds = 120, 3
	blank := func() raster.Mask {
		return raster.Mask{Frame: raster.WholeFrame(side, side), Labels: slices.Repeat([]uint8{raster.Ignored}, side*side)}
	}
	// Each stroke is a row. Class 0 has three over two images, and class 1 has one.
	strokes := []struct{ image, y, class int }{{0, 10, 0}, {0, 50, 0}, {1, 30, 0}, {0, 100, 1}}
	masks := []raster.Mask{blank(), blank(), blank()}
	for _, s := range strokes {
		copy(masks[s.image].Labels[s.y*side:], slices.Repeat([]uint8{uint8(s.class)}, side))
	}
	maps := dealStrokes(masks, folds)
	var found [][]int
	for _, s := range strokes {
		var along []int
		for x := range side {
			along = append(along, foldAt(maps[s.image], x, s.y))
		}
		found = append(found, slices.Compact(along))
	}
	if want := [][]int{{0}, {1}, {2}, {0, 1, 2}}; !slices.EqualFunc(found, want, slices.Equal) {
		t.Errorf("the strokes are in folds %v, not %v", found, want)
	}
	if near, none := foldAt(maps[0], 5, 60), foldAt(maps[2], 5, 60); near != 1 || none != NoFold {
		t.Errorf("a pixel near the second stroke is in fold %d, and one of a blank mask in %d", near, none)
	}
}

func foldAt(m *foldMap, x, y int) int { return m.folds[m.cellOf(image.Pt(x, y))] }

func TestAnAreaHasTheFoldsOfItsPixelsInTheWholeImage(t *testing.T) {
	const width, height = 50, 37
	whole := raster.Mask{Frame: raster.WholeFrame(width, height), Labels: make([]uint8, width*height)}
	dots := raster.Mask{Frame: whole.Frame, Labels: slices.Repeat([]uint8{raster.Ignored}, width*height)}
	rows := make(outline.Rows, height)
	for i, at := range []image.Point{{3, 3}, {21, 9}, {40, 20}, {10, 30}} {
		dots.Labels[at.Y*width+at.X] = 0
		rows[at.Y] = []outline.Run{{Left: int32(at.X), Right: int32(at.X + 7), ID: int32(i)}}
	}
	area := image.Rect(5, 7, 43, 31)
	for _, folds := range []Folds{DealParts([]raster.Mask{whole}, 3), DealParts([]raster.Mask{dots}, 3), DealPolygons([]raster.Mask{dots}, []outline.Rows{rows}, 3)} {
		all := folds.OfPixels(0, image.Rect(0, 0, width, height))
		want := feed.Crop(all, raster.Lattice{Frame: whole.Frame, Cell: 1}, 1, raster.Rect(area.Min.X, area.Min.Y, area.Max.X, area.Max.Y))
		if !slices.Equal(folds.OfPixels(0, area), want) || slices.Max(all) != 2 {
			t.Errorf("%s: the area's folds are not the image's, or those do not reach the third", folds.Unit)
		}
	}
}
