package orientation

import (
	"math"
	"slices"
	"testing"

	"github.com/potts/potts/plugins/internal/stagetest"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

func prepared(t testing.TB, cell int, windows ...int) *orientation {
	s := &orientation{Cell: cell, Windows: windows, Bins: 50, Sigma: 0.5, Smoothing: 1.5}
	if err := s.Prepare(); err != nil {
		t.Fatal(err)
	}
	return s
}

func extract(t testing.TB, s *orientation, image raster.Field, threads int) raster.Field {
	out, err := s.Extract(&sdk.Call{Threads: threads}, []raster.Field{image})
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestBothPathsFollowTheArctangent(t *testing.T) {
	for name, convert := range map[string]func(*gradients){kernel.Path(): polar, "portable": polarPortable} {
		const count = 1441
		slots, dx, dy := make([]int32, count), make([]float32, count), make([]float32, count)
		angle := func(i int) float64 { return 2 * math.Pi * float64(i) / (count - 1) }
		for i := range slots {
			dx[i], dy[i] = float32(3*math.Cos(angle(i))), float32(3*math.Sin(angle(i)))
		}
		convert(&gradients{slots, dx, dy, tiny, slotScale})
		for i, slot := range slots {
			if off := math.Remainder(angleOf(int(slot))-angle(i), math.Pi); slot >= slotCount || math.Abs(off) > 2e-3 || math.Abs(float64(dx[i])-3) > 1e-5 {
				t.Fatalf("%s: angle %g has slot %d and magnitude %g", name, angle(i), slot, dx[i])
			}
		}
	}
}

// The first feature of a window is the log of its mean gradient, which pins down where the window lies.
func TestWindowsAreCentredOnTheirCells(t *testing.T) {
	image := stagetest.Noise(1, 53, 150, 1, 1)
	dx, dy := kernel.NewGrid(53, 150, 1), kernel.NewGrid(53, 150, 1)
	kernel.Convolve(dx, image.Grid(), kernel.Gaussian(0.5, 1), kernel.Gaussian(0.5, 0))
	kernel.Convolve(dy, image.Grid(), kernel.Gaussian(0.5, 0), kernel.Gaussian(0.5, 1))
	for _, s := range []*orientation{prepared(t, 16, 16, 32, 64), prepared(t, 4, 9, 200), prepared(t, 1, 5)} {
		out := extract(t, s, image, 1)
		if !slices.Equal(out.Data, extract(t, s, image, 3).Data) {
			t.Error("the features depend on the number of threads")
		}
		for cell := range out.Cells() {
			for w, window := range s.Windows {
				left, top := cell%out.Cols()*s.Cell-(window-s.Cell)/2, cell/out.Cols()*s.Cell-(window-s.Cell)/2
				var sum, pixels float64
				for y := max(top, 0); y < min(top+window, image.Height); y++ {
					for x := max(left, 0); x < min(left+window, image.Width); x++ {
						sum, pixels = sum+math.Hypot(float64(dx.Data[y*53+x]), float64(dy.Data[y*53+x])), pixels+1
					}
				}
				if got, want := out.Vector(cell)[w*s.shape.features()], math.Log(sum/pixels+faintest); math.Abs(float64(got)-want) > 1e-3 {
					t.Fatalf("cell %d of size %d, window %d: got %g, want %g", cell, s.Cell, window, got, want)
				}
			}
		}
	}
}

func TestBricksAreSpikyAndSquare(t *testing.T) {
	bricks := stagetest.Paint(48, 48, 1, 3, func(x, y, _ int) float64 { return 0.3*float64(y/8%2) + 0.2*float64(x/8%2) })
	s := prepared(t, 16, 16)
	wall, leaves := extract(t, s, bricks, 1), extract(t, s, stagetest.Noise(1, 48, 48, 1, 3), 1)
	spikiness := func(f raster.Field) float32 { return f.Vector(4)[1] - f.Vector(4)[0] }
	if wall.Channels != 5 || spikiness(wall) < spikiness(leaves)+1 || wall.Vector(4)[3] < 0.99 {
		t.Errorf("bricks give %v, and noise %v", wall.Vector(4), leaves.Vector(4))
	}
}

func TestMomentsAndPeaks(t *testing.T) {
	histogram := []float32{6, 1, 0, 4, 0, 1} // mean 2, so the excesses are 4 and 2
	if got, want := heavedMoments(histogram), [3]float32{2, 20.0 / 6, float32(math.Sqrt(72.0 / 6))}; got != want {
		t.Errorf("moments are %v, want %v", got, want)
	}
	for turn := range histogram {
		first, second := highestPeaks(slices.Concat(histogram[turn:], histogram[:turn]))
		if (first+turn)%6 != 0 || (second+turn)%6 != 3 {
			t.Errorf("turned by %d, the peaks are %d and %d", turn, first, second)
		}
	}
}

func TestFlatAndTinyImagesGiveFiniteFeatures(t *testing.T) {
	for _, image := range []raster.Field{stagetest.Noise(1, 1, 1, 1, 3), stagetest.Noise(1, 17, 2, 1, 2), stagetest.Paint(40, 40, 1, 1, func(_, _, _ int) float64 { return 0 })} {
		out := extract(t, prepared(t, 16, 4, 32, 64), image, 1)
		if sum := float64(kernel.Sum(out.Data)); out.Channels != 14 || math.IsNaN(sum-sum) {
			t.Errorf("%d×%d gives %v", image.Width, image.Height, out.Data)
		}
	}
}

func BenchmarkPhotograph(b *testing.B) {
	s, image := prepared(b, 16, 16, 32, 64), stagetest.Noise(1, 320, 213, 1, 3)
	for b.Loop() {
		extract(b, s, image, 1)
	}
}
