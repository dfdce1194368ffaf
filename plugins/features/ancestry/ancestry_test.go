package ancestry

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/potts/potts/plugins/internal/stagetest"
	"github.com/potts/potts/sdk/raster"
	"github.com/potts/potts/sdk/sdktest"
)

func TestConforms(t *testing.T) { sdktest.Check(t, Stage, sdktest.Config{}) }

func centre(on raster.Lattice, cell int) image.Point {
	x, y := cell%on.Cols()*on.Cell, cell/on.Cols()*on.Cell
	return image.Pt((x+min(x+on.Cell, on.Width))/2, (y+min(y+on.Cell, on.Height))/2)
}

// boxAround halves the image towards a pixel so many times.
func boxAround(on raster.Lattice, pixel image.Point, halvings int) image.Rectangle {
	box := image.Rect(0, 0, on.Width, on.Height)
	for range halvings {
		middle := box.Min.Add(box.Max).Div(2)
		if pixel.X < middle.X {
			box.Max.X = middle.X
		} else {
			box.Min.X = middle.X
		}
		if pixel.Y < middle.Y {
			box.Max.Y = middle.Y
		} else {
			box.Min.Y = middle.Y
		}
	}
	return box
}

func TestMeansMatchTheDefinition(t *testing.T) {
	const boxes = 3
	random := rand.New(rand.NewPCG(1, 1))
	for range 30 {
		in, levels := stagetest.Noise(1, 1+random.IntN(40), 1+random.IntN(40), 1+random.IntN(6), 1), 1+random.IntN(5)
		var want []float32
		for cell := range in.Cells() {
			for up := range boxes {
				box := boxAround(in.Lattice, centre(in.Lattice, cell), levels-1-up)
				var sum, count float64
				for other, value := range in.Data {
					if centre(in.Lattice, other).In(box) {
						sum, count = sum+float64(value), count+1
					}
				}
				want = append(want, float32(math.Sqrt(sum/count)))
			}
		}
		got := stagetest.Run(t, stagetest.FitOn(t, Stage, fmt.Sprintf(`{"levels": %d}`, levels), in), in)
		stagetest.Near(t, fmt.Sprintf("%d levels over %+v", levels, in.Lattice), got.Data, want, 1e-5)
	}
}
