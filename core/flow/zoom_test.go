package flow

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/sdk/raster"
)

func TestAZoomedImageAndItsMaskStayTogether(t *testing.T) {
	e, whole := &dataset.Example{Width: 20, Height: 12}, raster.WholeFrame(20, 12)
	mask := raster.Mask{Frame: whole}
	for i := range whole.Pixels() {
		mask.Labels = append(mask.Labels, uint8(i))
	}
	coordinates := func(f raster.Field) error {
		for i := range f.Cells() {
			copy(f.Vector(i), []float32{float32(f.X + i%f.Width), float32(f.Y + i/f.Width)})
		}
		return nil
	}
	for _, factor := range []float64{0.6, 1.45} {
		for o := range orientation(8) {
			p := wholePiece(e, o).zoomed(factor).cut(image.Rect(2, 3, 40, 6), 1)
			pixels := raster.NewField(raster.Lattice{Frame: p.storedFrame(), Cell: 1}, 2)
			if err := zoomImage(pixels, whole, coordinates); err != nil || !p.isZoomed() {
				t.Fatalf("zoomed: %v, error: %v", p.isZoomed(), err)
			}
			for i, label := range zoomMask(mask, p).Labels {
				at := pixels.Vector(i)
				if math.Abs(float64(at[0])-float64(label%20)) > 0.501 || math.Abs(float64(at[1])-float64(label/20)) > 0.501 {
					t.Fatalf("zoom %g, orientation %d: the pixel from %v has the label from (%d, %d)", factor, o, at, label%20, label/20)
				}
			}
		}
	}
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
