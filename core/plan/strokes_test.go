package plan

import (
	"image"
	"slices"
	"testing"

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
			along = append(along, maps[s.image].at(image.Pt(x, s.y)))
		}
		found = append(found, slices.Compact(along))
	}
	if want := [][]int{{0}, {1}, {2}, {0, 1, 2}}; !slices.EqualFunc(found, want, slices.Equal) {
		t.Errorf("the strokes are in folds %v, not %v", found, want)
	}
	if near, none := maps[0].at(image.Pt(5, 60)), maps[2].at(image.Pt(5, 60)); near != 1 || none != NoFold {
		t.Errorf("a pixel near the second stroke is in fold %d, and one of a blank mask in %d", near, none)
	}
}
