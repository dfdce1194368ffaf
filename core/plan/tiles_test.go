package plan

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/potts/potts/core/feed"
	"github.com/potts/potts/sdk/raster"
)

func TestTileCoresCoverEachPixelOfABoxOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		number := func(name string, low, high int) int { return rapid.IntRange(low, high).Draw(t, name) }
		whole := feed.Whole(raster.WholeVolume(number("width", 1, 150), number("height", 1, 150), number("depth", 1, 6)))
		align, depth := number("align", 1, 8), number("core depth", 0, 1)
		side, halo := number("side", 7*align, 90), align*number("halo", 0, 2)
		tiling := Tiling{pixels: 6 * side * side, uncut: 6 * side * side, halo: raster.Point{X: halo, Y: halo, Z: number("halo z", 0, 2)}, align: raster.Point{X: align, Y: align, Z: 1}, depth: depth}
		image := whole.Frame.Box()
		box := image
		if rapid.Bool().Draw(t, "a part") {
			box.Min = raster.Point{X: number("x", 0, image.Max.X-1), Y: number("y", 0, image.Max.Y-1), Z: number("z", 0, image.Max.Z-1)}
			box.Max = raster.Point{X: number("right", box.Min.X+1, image.Max.X), Y: number("bottom", box.Min.Y+1, image.Max.Y), Z: number("back", box.Min.Z+1, image.Max.Z)}
		}
		tiles, covered := tiling.cut(whole, box), 0
		for i, tile := range tiles {
			frame := tile.Frame
			if frame.X%align != 0 || frame.Y%align != 0 || frame.Pixels() > tiling.pixels || depth == 1 && tile.Core.Depth() != 1 {
				t.Fatalf("a tile is %+v", tile)
			}
			if !tile.Core.In(box) || !tile.Core.Grow(tiling.halo).Intersect(image).In(frame.Box()) {
				t.Fatalf("the core %v of %v lies outside the box, or lacks its halo", tile.Core, frame.Box())
			}
			for _, earlier := range tiles[:i] {
				if !earlier.Core.Intersect(tile.Core).Empty() {
					t.Fatalf("%v and %v overlap", earlier.Core, tile.Core)
				}
			}
			covered += tile.Core.Pixels()
		}
		if covered != box.Pixels() {
			t.Fatalf("the cores have %d pixels, and the box %d", covered, box.Pixels())
		}
	})
}

func TestOddCellsDoNotSwellTiles(t *testing.T) {
	tiling := NewTiling(Demands{BytesPerPixel: 300, Reach: 1000, Cells: []int{47, 5, 61}})
	if tiling.align.X != 160 || tiling.Pixels() > TileBytes/300 {
		t.Errorf("the tiling is %+v", tiling)
	}
}

func TestTrainingKeepsWholeWhatAWholeOnlyStageWillGetWhole(t *testing.T) {
	whole := feed.Whole(raster.WholeFrame(2000, 1500))
	for _, wholeOnly := range []bool{false, true} {
		tiling := NewTiling(Demands{BytesPerPixel: 300, Reach: 100, WholeOnly: wholeOnly})
		if training, labelling := len(tiling.Cut(whole)), len(tiling.ForLabelling().Cut(whole)); (training == 1) != wholeOnly || labelling != 1 {
			t.Errorf("with WholeOnly %v, training has %d tiles and labelling %d", wholeOnly, training, labelling)
		}
	}
}

func TestWindowsAreAlikeAndSpreadOverTheImage(t *testing.T) {
	tiling, whole := NewTiling(Demands{BytesPerPixel: 300, Reach: 100}), feed.Whole(raster.WholeFrame(50_000, 30_000))
	windows := tiling.Windows(whole, tiling.CutBox(whole, raster.Rect(0, 0, 9, 9))[0])
	quarters, pixels := map[[2]int]bool{}, 0
	for _, w := range windows {
		if w.Frame.Pixels() != windows[0].Frame.Pixels() || !w.Frame.Box().In(whole.Core) {
			t.Errorf("a window is %+v", w.Frame)
		}
		quarters[[2]int{w.Frame.X / 25_000, w.Frame.Y / 15_000}] = true
		pixels += w.Frame.Pixels()
	}
	if len(quarters) != 4 || pixels > tiling.Pixels()/2 {
		t.Errorf("%d pixels lie in %d quarters of the image", pixels, len(quarters))
	}
}

func TestAVolumeIsCutIntoBlocksThatAreMostlyWorthComputing(t *testing.T) {
	tiling := NewTiling(Demands{BytesPerPixel: 250, Reach: 150, ReachZ: 100, Align: 8, AlignZ: 8, Cells: []int{1, 4, 16}, Volumes: true})
	for _, gap := range []float64{1, 10} {
		frame := raster.WholeVolume(512, 512, 512)
		frame.Spacing = raster.Spacing{X: 1, Y: 1, Z: gap}
		cores, computed := 0, 0
		for _, tile := range tiling.Cut(feed.Whole(frame)) {
			cores, computed = cores+tile.Core.Pixels(), computed+tile.Frame.Pixels()
			if tile.Frame.Pixels() > tiling.pixels {
				t.Fatalf("the block %v is too large", tile.Frame.Box())
			}
		}
		if cores != frame.Pixels() || computed > 3*cores {
			t.Errorf("with slices %g apart, %d voxels are computed to label %d", gap, computed, cores)
		}
	}
}
