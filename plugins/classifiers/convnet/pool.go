package convnet

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// A pool holds the examples that crops are cut from. An object is a connected set of cells of one class.
type pool struct {
	layout   *Layout
	random   *rand.Rand
	examples []example

	byArea   []spot               // each labelled cell is as likely as any other to be here
	byObject [][]spot             // for each class; an object has spots in proportion to the root of its area
	areas    [][sizeSteps]float64 // for each class, the cells in objects of each size
}

// An example has its labels on the output's lattice.
type example struct {
	inputs []raster.Field
	size   raster.Point
	labels []uint8
	sizes  []uint8 // of each cell's object: the number of bits in its area
}

const sizeSteps = bits.UintSize

// A spot is a labelled cell that a crop may be placed around.
type spot struct{ example, cell int32 }

func newPool(layout *Layout, random *rand.Rand) *pool {
	return &pool{layout: layout, random: random, byObject: make([][]spot, layout.Classes), areas: make([][sizeSteps]float64, layout.Classes)}
}

// add copies the examples that have a label.
func (p *pool) add(batch []sdk.Example) error {
	for _, given := range batch {
		if !slices.ContainsFunc(given.Mask.Labels, func(label uint8) bool { return label != raster.Ignored }) {
			continue
		}
		on := p.layout.lattice(given.Mask.Frame)
		e := example{size: sizeOf(on), sizes: make([]uint8, on.Cells())}
		e.labels, _ = given.Mask.CellLabelsOn(on)
		for _, f := range given.Inputs {
			kept := f.ResampleOn(p.layout.thinned(f.Lattice))
			if kept.SameCells(f.Lattice) {
				kept.Data = slices.Clone(kept.Data)
			}
			e.inputs = append(e.inputs, kept)
		}
		e.eachObject(func(cells []int32) { p.addObject(&e, cells) })
		p.examples = append(p.examples, e)
	}
	return nil
}

func (p *pool) addObject(e *example, cells []int32) {
	const cellsPerSpot = 64
	class, size, area := e.labels[cells[0]], bits.Len(uint(len(cells))), float64(len(cells))
	for _, cell := range cells {
		e.sizes[cell] = uint8(size)
	}
	p.areas[class][size] += area
	draw := func(spots []spot, count float64) []spot {
		for range int(count) {
			spots = append(spots, spot{int32(len(p.examples)), cells[p.random.IntN(len(cells))]})
		}
		return spots
	}
	p.byObject[class] = draw(p.byObject[class], math.Sqrt(area))
	p.byArea = draw(p.byArea, area/cellsPerSpot+p.random.Float64())
}

// scalers standardises each input, from cells drawn evenly among the examples.
func (p *pool) scalers() []fit.Scaler {
	const samples = 8192
	var scalers []fit.Scaler
	for i, shape := range p.examples[0].inputs {
		drawn := kernel.NewMatrix(samples, shape.Channels)
		for row := range samples {
			f := p.examples[row%len(p.examples)].inputs[i]
			copy(drawn.Row(row), f.Vector(p.random.IntN(f.Cells())))
		}
		scalers = append(scalers, fit.Standardise(drawn))
	}
	return scalers
}

// hasGrain reports whether the first input changes much faster along one axis than along
// the other in most examples, as on a machined surface. A turned crop would then be unlike any image.
func (p *pool) hasGrain() bool {
	const samples, ratio, most = 1024, 1.25, 0.75
	var across, down float64 // the examples that change faster that way
	for _, e := range p.examples {
		f := e.inputs[0]
		cols, rows := f.Cols(), f.Rows()
		if cols < 2 || rows < 2 {
			continue
		}
		var dx, dy float64
		for range samples {
			cell := (p.random.IntN(f.Layers())*rows+p.random.IntN(rows-1))*cols + p.random.IntN(cols-1)
			dx += math.Abs(float64(f.Vector(cell + 1)[0] - f.Vector(cell)[0]))
			dy += math.Abs(float64(f.Vector(cell + cols)[0] - f.Vector(cell)[0]))
		}
		switch {
		case dx > ratio*dy:
			across++
		case dy > ratio*dx:
			down++
		}
	}
	return max(across, down) > most*float64(len(p.examples))
}
