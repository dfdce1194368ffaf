package feed

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/potts/potts/sdk/raster"
)

// An exposure shows an image as another camera might have. The zero value changes nothing.
type exposure struct {
	gains [3]float32 // for the bands in turn
	lift  float32    // of the middle tones
}

// drawExposure brightens or darkens by up to about the given factor, with a slight cast.
func drawExposure(factor float64, random *rand.Rand) exposure {
	draw := func() float64 { return (2*random.Float64() - 1) * math.Log(factor) }
	e, gain := exposure{lift: float32(math.Tanh(1.3 * draw()))}, draw()
	for band := range e.gains {
		e.gains[band] = float32(math.Exp(gain + draw()/3))
	}
	return e
}

// apply keeps values that lie from 0 to 1 within that range, and leaves the others.
func (e exposure) apply(image raster.Field) {
	if e == (exposure{}) {
		return
	}
	gains := make([]float32, image.Channels)
	for band := range gains {
		gains[band] = e.gains[band%len(e.gains)]
	}
	for pixel := range slices.Chunk(image.Data, len(gains)) {
		for band, v := range pixel {
			if v >= 0 && v <= 1 {
				pixel[band] = gains[band] * v * (1 + e.lift*(1-v))
				if pixel[band] > 1 { // min would be slower, for its care of NaN
					pixel[band] = 1
				}
			}
		}
	}
}
