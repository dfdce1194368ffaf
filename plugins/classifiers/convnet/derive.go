package convnet

import (
	"cmp"
	"math"
	"slices"

	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// deriveCell takes the coarsest cells that can draw the masks, so that the network sees the same of an enlarged image.
func (m *convnet) deriveCell(data *sdk.Data) (err error) {
	const (
		fidelity       = 0.94 // the mean IoU of the masks drawn in cells; interpolation wins back most of the rest
		leastAcross    = 48   // cells that an image's shorter side keeps
		mostCoarsening = 8
	)
	if m.Cell == 0 {
		finest := finestLattice(data).Cell
		limit := min(mostCoarsening*finest, min(data.Train.Width, data.Train.Height)/leastAcross)
		m.Cell, err = survey.Coarsest(data.Train, finest, limit, fidelity)
	}
	return err
}

// deriveOrientations allows the views that look like the images.
func (m *convnet) deriveOrientations(train sdk.Split, examples *pool) (err error) {
	const withoutTurns = 4
	if m.Orientations == 0 {
		m.Orientations, err = survey.Orientations(train)
		if examples.hasGrain() {
			m.Orientations = min(m.Orientations, withoutTurns)
		}
	}
	return err
}

// finestLattice is the finest input's, with cells no larger than an image.
func finestLattice(data *sdk.Data) raster.Lattice {
	on, _ := raster.Finest(data.Inputs)
	on.Cell, on.CellDepth = min(on.Cell, max(data.Train.Width, data.Train.Height, 1)), min(on.CellSlices(), max(data.Train.Depth, 1))
	return on
}

// shape derives the crops' size and the network's levels.
func (m *convnet) shape(classes int, data *sdk.Data) {
	const (
		flatSide, flatBatch     = 64, 4
		volumeSide, volumeBatch = 32, 2
		quickVolumeSide         = 16 // with little work, more steps teach more than a wider view
	)
	train, cellDepth := data.Train, finestLattice(data).CellDepth
	side, batch, sliceGap := flatSide, flatBatch, math.Inf(1)
	if train.Depth > 1 && m.Depth != 1 {
		side, batch = volumeSide, volumeBatch
		_, sliceGap = train.Spacing.Ratios()
		if m.work(data.Effort) < multiplyAdds[sdk.Normal]/effortsApart && sliceGap <= 2 {
			side = quickVolumeSide
		}
	}
	m.Batch = cmp.Or(m.Batch, batch)
	m.Side = cmp.Or(m.Side, min(side, (max(train.Width, train.Height, 1)+m.Cell-1)/m.Cell))
	asDeep := int(math.Ceil(float64(m.Side*m.Cell) / sliceGap))
	m.Depth = cmp.Or(m.Depth, max(min(asDeep, train.Depth, m.Side*cellDepth)/cellDepth, 1))

	if len(m.Widths) == 0 {
		m.Widths = deriveWidths(m.work(data.Effort), classes, m.Side)
	}
	m.Layout = Layout{Levels: newLevels(m.Cell, cellDepth, m.Widths, sliceGap, m.Depth*cellDepth), Classes: classes}
}

// effortsApart is the factor of work that takes a network out of its effort.
const effortsApart = 3

// deriveWidths gives little work a small network, which can then take more steps.
func deriveWidths(work float64, classes, side int) []int {
	const vector = 16 // channels that are computed at once
	widths := []int{16, 32, 32, 48, 64}
	switch normal := multiplyAdds[sdk.Normal]; {
	case work < normal/effortsApart:
		widths = []int{16, 16, 32, 32, 48}
	case work > normal*effortsApart:
		widths = []int{32, 48, 64, 96, 96}
	}
	room := min(kernel.RoundUp(classes, vector), slices.Max(widths)) // to tell the classes apart
	for i := range widths {
		widths[i] = max(widths[i], room)
	}
	for len(widths) > 1 && side>>(len(widths)-1) < leastCells {
		widths = widths[:len(widths)-1]
	}
	return widths
}

// cropSize is in the output's cells.
func (m *convnet) cropSize() raster.Point {
	return m.Layout.padded(raster.Point{X: m.Side, Y: m.Side, Z: m.Depth})
}

// multiplyAdds is the work that each effort allows the forward passes of training.
var multiplyAdds = map[sdk.Effort]float64{sdk.Quick: 0.05e12, sdk.Normal: 1.2e12, sdk.Thorough: 5e12}

func (m *convnet) work(effort sdk.Effort) float64 { return m.Work * multiplyAdds[effort] }

// deriveSteps spends the effort's work, unless that would show each cell more often than it can teach anything.
func (m *convnet) deriveSteps(effort sdk.Effort, examples *pool) {
	const leastSteps, mostEpochs = 100, 100
	size, cells := m.cropSize(), 0
	for _, e := range examples.examples {
		cells += len(e.labels)
	}
	batch, work := float64(m.Batch*size.X*size.Y*size.Z), m.work(effort)
	afforded := work / newNetwork(&m.Layout).multiplyAdds()
	useful := mostEpochs * float64(cells) * math.Sqrt(work/multiplyAdds[sdk.Normal])
	m.Steps = cmp.Or(m.Steps, max(leastSteps, int(min(afforded, useful)/batch)))

	const mostSettling, settlingEpochs = 0.25, 10 // unvaried crops would be learned by heart in more
	epochs := float64(m.Steps) * batch / float64(cells)
	m.Settle.Derive(math.Round(100*min(mostSettling, settlingEpochs/epochs)) / 100)

	const rateForOneStep, mostRate = 0.8, 0.03 // the noise of n steps adds up to √n of them
	m.Rate = cmp.Or(m.Rate, math.Round(1e4*min(rateForOneStep/math.Sqrt(float64(m.Steps)), mostRate))/1e4)
}
