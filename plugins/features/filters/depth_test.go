package filters

import (
	"math"
	"testing"

	"github.com/potts/potts/plugins/internal/stagetest"
	"github.com/potts/potts/sdk/raster"
)

func TestResponsesInAVolumeFollowRealLengths(t *testing.T) {
	const gain = 4 // each derivative is multiplied by twice the scale
	for _, gap := range []float64{1, 2} {
		frame := raster.WholeVolume(21, 21, 21)
		frame.Spacing = raster.Spacing{X: 0.1, Y: 0.1, Z: 0.1 * gap}
		volume := raster.NewField(raster.Lattice{Frame: frame, Cell: 1}, 1)
		for i := range volume.Data {
			u, w := float64(i%21-10), gap*float64(i/21/21-10)
			volume.Data[i] = float32(0.3*u + 0.4*w + 0.01*u*w + 0.02*w*w)
		}
		out := stagetest.Run(t, stagetest.FitOn(t, Stage, `{"scales": [2], "cell": 1}`, volume), volume)
		got := out.Vector(len(volume.Data) / 2)
		stagetest.Near(t, "the gradient's length", got[1:2], []float32{float32(gain * math.Hypot(0.3, 0.4))}, 1e-4)
		stagetest.Near(t, "derivatives across the slices", got[orientedResponses:], []float32{0.4 * gain, 0.04 * gain * gain, 0.01 * gain * gain}, 1e-4)
	}
}
