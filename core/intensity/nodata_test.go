package intensity_test

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/intensity"
	"github.com/potts/potts/sdk/raster"
)

// ramp is a smooth image of two slices, with NaN in some rectangles.
func ramp(width, height int, holes []raster.Box) *imageio.Image {
	m := &imageio.Image{Width: width, Height: height, Depth: 2, Bands: 1, Float: make([]float32, 2*width*height)}
	for i := range m.Float {
		x, y := i%width, i/width%height
		m.Float[i] = float32(100 + x + 2*y)
		if slices.ContainsFunc(holes, raster.Rect(x, y, x+1, y+1).In) {
			m.Float[i] = float32(math.NaN())
		}
	}
	return m
}

func scaleOf(m *imageio.Image) intensity.Scale {
	e := dataset.NewExample("a", m, make([]uint8, m.Box().Pixels()))
	return must(must(intensity.Measure([]*dataset.Example{e}, 2)).For(e, m))
}

func TestMissingDataMakesNoEdge(t *testing.T) {
	const width, height = 200, 20
	m := ramp(width, height, []raster.Box{raster.Rect(120, 0, width, height), raster.Rect(9, 9, 11, 10)})
	dst := field(m.Box(), 1)
	valid := must(scaleOf(m).Fill(dst, m, m.Box()))
	for i, level := range dst.Data {
		if valid[i] != (m.Float[i] == m.Float[i]) || i%width > 0 && math.Abs(float64(level-dst.Data[i-1])) > 0.05 {
			t.Fatalf("at x=%d y=%d the level goes from %g to %g, and valid is %v", i%width, i/width, dst.Data[i-1], level, valid[i])
		}
	}
}

func TestStandInsDoNotDependOnTheBox(t *testing.T) {
	const width, height = 260, 30
	boxes := rapid.Custom(func(r *rapid.T) raster.Box {
		left, top := rapid.IntRange(0, width-1).Draw(r, "left"), rapid.IntRange(0, height-1).Draw(r, "top")
		return raster.Rect(left, top, rapid.IntRange(left+1, width).Draw(r, "right"), rapid.IntRange(top+1, height).Draw(r, "bottom"))
	})
	scale := scaleOf(ramp(width, height, nil))
	rapid.Check(t, func(r *rapid.T) {
		m, box := ramp(width, height, rapid.SliceOfN(boxes, 1, 4).Draw(r, "holes")), boxes.Draw(r, "box")
		box.Min.Z, box.Max.Z = 1, 2
		whole, part := field(m.Box(), 1), field(box, 1)
		must(scale.Fill(whole, m, m.Box()))
		must(scale.Fill(part, m, box))
		want := (&imageio.Image{Width: width, Height: height, Depth: 2, Bands: 1, Float: whole.Data}).Crop(box)
		if !slices.Equal(part.Data, want.Float) {
			r.Fatalf("levels differ by %g", farthest(part.Data, want.Float))
		}
	})
}

func BenchmarkFill(b *testing.B) {
	const side = 1000
	for name, missingRows := range map[string]int{"all data": 0, "half": side / 2, "no data": side} {
		m := &imageio.Image{Width: side, Height: side, Bands: 1, Uint16: make([]uint16, side*side), Valid: make([]bool, side*side)}
		for i := missingRows * side; i < side*side; i++ {
			m.Uint16[i], m.Valid[i] = uint16(1000+i%900), true
		}
		dst := field(m.Box(), 1)
		scale := must(must(intensity.Measure([]*dataset.Example{cells(1, 9).words()}, 2)).For(cells(2, 9).words(), nil))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(scale.Fill(dst, m, m.Box()))
			}
		})
	}
}
