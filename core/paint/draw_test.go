package paint

import (
	"bytes"
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/potts/potts"
	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
)

var sheetArea = image.Rect(0, 0, 90, 75)

func distanceToSegment(p, a, b point) float64 {
	dx, dy := b[0]-a[0], b[1]-a[1]
	along := min(max(((p[0]-a[0])*dx+(p[1]-a[1])*dy)/(dx*dx+dy*dy), 0), 1)
	return math.Hypot(p[0]-a[0]-along*dx, p[1]-a[1]-along*dy)
}

func TestTheBrushCoversThePixelsWithinItsRadius(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	anywhere := func() point { return point{130*random.Float64() - 20, 115*random.Float64() - 20} }
	for range 50 {
		path, radius := []point{anywhere(), anywhere(), anywhere()}, 0.75+12*random.Float64()
		for i, value := range blankMask(90, 75).drawn(3, func(s *sheet) { s.brush(path, radius) }).read(sheetArea, 1) {
			centre := point{float64(i%90) + 0.5, float64(i/90) + 0.5}
			distance := min(distanceToSegment(centre, path[0], path[1]), distanceToSegment(centre, path[1], path[2]))
			if (value == 3) != (distance < radius) {
				t.Fatalf("%v is %g from the path %v of radius %g, and has the value %d", centre, distance, path, radius, value)
			}
		}
	}
}

func TestFillStopsAtAThinOutlineAndLeavesTheOldMask(t *testing.T) {
	corners := []point{{45.2, 5.3}, {80.1, 40.4}, {45.3, 70.2}, {44.1, 40.3}, {10.4, 40.1}, {45.2, 5.3}}
	outline := blankMask(90, 75).drawn(1, func(s *sheet) { s.brush(corners, 0.5) })
	before := outline.read(sheetArea, 1)
	filled := outline.drawn(1, func(s *sheet) { s.region(s.read(sheetArea, 1), sheetArea, image.Pt(50, 30)) })
	if want := outline.drawn(1, func(s *sheet) { s.polygon(corners) }); !bytes.Equal(filled.read(sheetArea, 1), want.read(sheetArea, 1)) {
		t.Error("the filled outline is not the polygon")
	}
	if !bytes.Equal(outline.read(sheetArea, 1), before) {
		t.Error("drawing changed the mask that it started from")
	}
	if !filled.drawn(potts.Unlabelled, func(s *sheet) { s.disc(point{45, 40}, 60) }).isBlank() {
		t.Error("erasing all left labels")
	}
}

func TestAShrunkTileIsTheMeanOfItsPixels(t *testing.T) {
	const width, height = 1100, 520
	ramp := &imageio.Image{Width: width, Height: height, Bands: 1, Float: make([]float32, width*height)}
	for i := range ramp.Float {
		ramp.Float[i] = float32(i%width + 2*(i/width))
	}
	ramp.Float[0] = float32(math.NaN())
	tile, err := newPixels(1<<24).tile(t.Context(), &picture{Example: dataset.NewExample("ramp", ramp, nil)}, 2, image.Point{})
	check(t, err)
	for i, got := range tile.Float[1:] {
		x, y := (i+1)%(width/4), (i+1)/(width/4)
		if want := float32(4*x) + 1.5 + 2*(float32(4*y)+1.5); got != want {
			t.Fatalf("(%d, %d) is %g, want %g", x, y, got, want)
		}
	}
	if rgba := (look{contrast: span{0, 0.5}}).render(tile, []span{{0, 510}}); rgba[3] != 0 || rgba[4] != 9 || rgba[7] != 255 {
		t.Errorf("a pixel without data and one of 8.5 show as %v", rgba[:8])
	}
}

func TestTheSketchSeesEveryClassAndTheLastStrokeWithinItsBudget(t *testing.T) {
	large := &picture{Example: &dataset.Example{Width: 4000, Height: 3000}}
	m := blankMask(4000, 3000).drawn(0, func(s *sheet) { s.brush([]point{{0, 1500}, {4000, 1500}}, 512) })
	m = m.drawn(1, func(s *sheet) { s.disc(point{3900, 2900}, 2) })
	last := touch{large, image.Rect(3000, 1500, 3001, 1501)}
	windows, found := choose(windowsOf(large, m), last)
	pixels, seesLast := 0, false
	for _, w := range windows {
		pixels, seesLast = pixels+pixelsIn(w.frame()), seesLast || last.area.In(w.core)
	}
	if !found.has(0) || !found.has(1) || !seesLast || pixels > sketchPixels {
		t.Errorf("it sees the values %v in %d pixels, and the last stroke: %v", found, pixels, seesLast)
	}
}
