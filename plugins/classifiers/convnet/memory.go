package convnet

import (
	"cmp"

	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/raster"
)

// poolBytes is the most that the examples of a pool take.
const poolBytes = 600 << 20

// keptBytes is what a pool takes for each pixel.
func (m *convnet) keptBytes(inputs []raster.Field) float64 {
	const forLabels = 3 // a label, a size, and a share of the spots
	bytes := forLabels / float64(m.Cell*m.Cell)
	for _, f := range inputs {
		f.Cell = max(f.Cell, m.Cell/2)
		bytes += f.BytesPerPixel()
	}
	return bytes
}

func (m *convnet) pixelsToKeep(data *sdk.Data) int64 {
	return int64(min(poolBytes/m.keptBytes(data.Inputs), m.Megapixels*1e6))
}

// fitMemory is the pool, and all that is held for a batch. It takes the cells to be as fine as they can be.
func (m *convnet) fitMemory(setup sdk.Setup) int64 {
	const (
		overlap      = 1.25 // tiles of a large image share their edges
		weightCopies = 6    // itself, two packed, and the optimiser's
	)
	data := setup.Data
	if len(data.Inputs) == 0 {
		return min(poolBytes, data.Train.Pixels*int64(data.Bands)*survey.FloatSize)
	}
	trial := *m
	trial.Cell = cmp.Or(m.Cell, finestLattice(data).Cell)
	trial.shape(setup.Classes, data)
	var scalers []fit.Scaler
	for _, f := range data.Inputs {
		scalers = append(scalers, fit.Scaler{Mean: make([]float32, f.Channels)})
	}
	trial.Layout.place(data.Inputs, scalers)
	n := newNetwork(&trial.Layout)
	_, values := n.plan(n.tensors(trial.cropSize()), keepingAll)
	pooled := overlap * trial.keptBytes(data.Inputs) * float64(min(data.Train.Pixels, trial.pixelsToKeep(data)))
	return int64(pooled) + survey.FloatSize*int64(trial.Batch*(2*values+n.weights)+weightCopies*n.weights)
}

// bytesPerPixel is the most memory that prediction works in: that of the smallest
// window that is cut from a large frame, over its core. A frame below that size needs less in all.
func (n *network) bytesPerPixel() float64 {
	core, _ := n.coreSizes()
	core, halo := n.padded(core), n.halo()
	w := window{
		size: raster.Point{X: core.X + 2*halo.X, Y: core.Y + 2*halo.Y, Z: core.Z + 2*halo.Z},
		from: halo, to: raster.Point{X: halo.X + core.X, Y: halo.Y + core.Y, Z: halo.Z + core.Z},
	}
	_, values := n.plan(n.agenda(w).tensors, keepingAll)
	finest := n.Levels[0]
	return survey.FloatSize * float64(values) / float64(core.X*core.Y*core.Z*finest.Cell*finest.Cell*finest.CellDepth)
}
