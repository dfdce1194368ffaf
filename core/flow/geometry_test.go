package flow

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

func TestOrientationsOfASmallImage(t *testing.T) {
	e, stored := &dataset.Example{Width: 3, Height: 2}, []byte("abcdef")
	for o, want := range []string{"abcdef", "cbafed", "defabc", "fedcba", "adbecf", "daebfc", "cfbead", "fcebda"} {
		got := make([]byte, 6)
		if orient(got, stored, 1, wholePiece(e, orientation(o)), raster.WholeFrame(3, 2)); string(got) != want {
			t.Errorf("orientation %d gives %s, want %s", o, got, want)
		}
	}
}

func TestTileCoresCoverEachPixelOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e := &dataset.Example{Width: rapid.IntRange(1, 200).Draw(t, "width"), Height: rapid.IntRange(1, 200).Draw(t, "height")}
		align := rapid.IntRange(1, 8).Draw(t, "align")
		cutter := tiling{side: rapid.IntRange(6*align, 90).Draw(t, "side"), halo: align * rapid.IntRange(0, 2).Draw(t, "halo"), align: align}
		covered := make([]int, e.Width*e.Height)
		for _, p := range cutter.cutPiece(wholePiece(e, orientation(rapid.IntRange(0, 7).Draw(t, "orientation")))) {
			if p.frame.X%align != 0 || p.frame.Y%align != 0 || p.frame.Pixels() > cutter.side*cutter.side {
				t.Fatalf("a tile is %+v", p.frame)
			}
			core, from := p.localCore(), p.storedFrame()
			for y := core.Min.Y; y < core.Max.Y; y++ {
				for x := core.Min.X; x < core.Max.X; x++ {
					at := p.stored(x, y)
					if covered[at.Y*e.Width+at.X]++; !at.In(image.Rect(from.X, from.Y, from.X+from.Width, from.Y+from.Height)) {
						t.Fatalf("%v is outside %+v", at, from)
					}
				}
			}
		}
		if slices.Min(covered) != 1 || slices.Max(covered) != 1 {
			t.Fatalf("pixels are covered %d to %d times", slices.Min(covered), slices.Max(covered))
		}
	})
}

func TestQuotas(t *testing.T) {
	for _, test := range []struct {
		balance float64
		want    []int
	}{{0, []int{0, 2, 59, 238}}, {0.5, []int{0, 18, 93, 187}}, {1, []int{0, 40, 130, 130}}} {
		if got := quotas([]int{0, 40, 1000, 4000}, 300, test.balance); !slices.Equal(got, test.want) {
			t.Errorf("balance %v gives %v, want %v", test.balance, got, test.want)
		}
	}
}

func TestPiecesGiveTheirShareAndNoMore(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		counts := rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, 50), 3, 3), 1, 20).Draw(t, "counts")
		count, given, total := rapid.IntRange(1, 800).Draw(t, "count"), 0, 0
		for i, gives := range allot(counts, count, rapid.Float64Range(0, 1).Draw(t, "balance"), rand.New(rand.NewPCG(1, 1))) {
			for group, n := range gives {
				if given, total = given+n, total+counts[i][group]; n > counts[i][group] {
					t.Fatalf("piece %d gives %v of %v", i, gives, counts[i])
				}
			}
		}
		if want := min(count, total); given > want || given < want-3 {
			t.Fatalf("%d were given, of %d asked for and %d in all", given, count, total)
		}
	})
}

func TestStrongestEqualsInterpolatingEveryPixel(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for cell := 1; cell < 8; cell++ {
		coarse := raster.NewField(raster.Lattice{Frame: raster.WholeFrame(61, 47), Cell: 20}, 3)
		for i := range coarse.Data {
			coarse.Data[i] = random.Float32()
		}
		field := coarse.Resample(cell)
		pixels := field.Resample(1)
		for pixel, label := range strongest(field).Labels {
			if want := kernel.ArgMax(pixels.Vector(pixel)); int(label) != want {
				t.Fatalf("cells of %d: pixel %d is %d, want %d", cell, pixel, label, want)
			}
		}
	}
}

func TestCalibrationUndoesOverconfidence(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	var beliefs []float32
	var labels []uint8
	for range 20_000 {
		odds, label := 2*random.NormFloat64(), uint8(0)
		if random.Float64() < 1/(1+math.Exp(-odds)) {
			label = 1
		}
		beliefs, labels = append(beliefs, 0, float32(4*odds)), append(labels, label)
	}
	if got := bestSharpness(beliefs, labels, 2); math.Abs(got-0.25) > 0.01 {
		t.Errorf("beliefs four times too sharp are scaled by %v", got)
	}
}
