package dataset

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/sdk/raster"
)

func TestReadingAMaskAgainDoesNotDecodeItsImageAgain(t *testing.T) {
	const none = raster.Ignored
	nan := float32(math.NaN())
	for _, c := range []struct {
		samples []float32
		want    []uint8
	}{
		{[]float32{1, nan, 3, 4, 5, nan}, []uint8{0, none, 2, 3, 4, none}},
		{[]float32{1, 2, 3, 4, 5, 6}, []uint8{0, 1, 2, 3, 4, 5}},
	} {
		picture := imageio.Image{Width: 3, Height: 2, Depth: 1, Bands: 1, Float: c.samples}
		e, decodings := NewExample("a", &picture, []uint8{0, 1, 2, 3, 4, 5}), 0
		e.image.read = func(box raster.Box) (*imageio.Image, error) {
			decodings++
			return new(picture).Crop(box), nil
		}
		for _, rows := range []int{0, 0, 1} {
			mask, err := e.ReadMask(raster.Rect(0, rows, 3, 2))
			if err != nil || !slices.Equal(mask.Labels, c.want[3*rows:]) || decodings != 1 {
				t.Errorf("from row %d the labels are %v after %d decodings: %v", rows, mask.Labels, decodings, err)
			}
			runtime.GC()
		}
	}
}
