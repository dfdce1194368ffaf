package feed

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/potts/potts/sdk/raster"
)

func TestOrientationsOfASmallImage(t *testing.T) {
	stored := raster.Mask{Frame: raster.WholeFrame(3, 2), Labels: []byte("abcdef")}
	for o, want := range []string{"abcdef", "cbafed", "defabc", "fedcba", "adbecf", "daebfc", "cfbead", "fcebda"} {
		if got := Whole(stored.Frame).turned(orientation(o)).Labels(stored).Labels; string(got) != want {
			t.Errorf("orientation %d gives %s, want %s", o, got, want)
		}
	}
}

// Each pixel of the image holds its own coordinates, and each label is its pixel's number.
func TestAnyViewKeepsAnImageAndItsMaskTogether(t *testing.T) {
	const width, height, depth = 10, 8, 3
	whole := raster.WholeVolume(width, height, depth)
	mask := raster.Mask{Frame: whole}
	for i := range whole.Pixels() {
		mask.Labels = append(mask.Labels, uint8(i))
	}
	coordinates := func(f raster.Field) error {
		for i := range f.Cells() {
			copy(f.Vector(i), []float32{float32(f.X + i%f.Width), float32(f.Y + i/f.Width%f.Height), float32(f.Z + i/f.Width/f.Height)})
		}
		return nil
	}
	rapid.Check(t, func(t *rapid.T) {
		view := Whole(whole).turned(orientation(rapid.IntRange(0, 7).Draw(t, "orientation"))).zoomed(rapid.SampledFrom([]float64{0.6, 1, 1.45}).Draw(t, "zoom"))
		corner := raster.Point{X: rapid.IntRange(0, 3).Draw(t, "x"), Y: rapid.IntRange(0, 3).Draw(t, "y"), Z: rapid.IntRange(0, 2).Draw(t, "z")}
		view = view.Cut(raster.Box{Min: corner, Max: raster.Point{X: 40, Y: 6, Z: depth}}, raster.Point{X: 1, Y: 1})
		pixels := raster.NewField(raster.Lattice{Frame: view.Frame, Cell: 1}, 3)
		if err := view.Pixels(pixels, coordinates); err != nil {
			t.Fatal(err)
		}
		for i, label := range view.Labels(mask).Labels {
			at, x, y := pixels.Vector(i), int(label)%width, int(label)/width%height
			if math.Abs(float64(at[0])-float64(x)) > 0.501 || math.Abs(float64(at[1])-float64(y)) > 0.501 || math.Round(float64(at[2])) != float64(label/(width*height)) {
				t.Fatalf("the pixel from %v has label %d", at, label)
			}
		}
	})
}

func TestExposureKeepsTheOrderAndRangeOfTones(t *testing.T) {
	tones, random := []float32{-1, 0, 0.1, 0.4, 0.8, 1, 3}, rand.New(rand.NewPCG(1, 2))
	for range 100 {
		image := raster.Field{Channels: 1, Data: slices.Clone(tones)}
		drawExposure(2, random).apply(image)
		if got := image.Data; !slices.IsSorted(got) || slices.Equal(got, tones) || got[1] != 0 || got[5] > 1 || got[6] != 3 {
			t.Fatalf("%v became %v", tones, got)
		}
	}
}
