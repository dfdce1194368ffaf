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
			kept := p.layout.thinned(f)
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

// eachObject visits the cells of each object. Cells are connected through their sides, and
// through their corners within a slice, so that a thin slanting line is one object.
func (e *example) eachObject(visit func(cells []int32)) {
	left, width, area := slices.Clone(e.labels), e.size.X, e.size.X*e.size.Y
	var cells []int32
	var runs [][2]int
	for seed, label := range left {
		if label == raster.Ignored {
			continue
		}
		// take claims the whole of each run of the label that meets the cells [from, to) of a row.
		take := func(row, from, to int) {
			line := left[row : row+width]
			for x := max(from, 0); x < min(to, width); x++ {
				if line[x] != label {
					continue
				}
				for x > 0 && line[x-1] == label {
					x--
				}
				first := x
				for ; x < width && line[x] == label; x++ {
					line[x], cells = raster.Ignored, append(cells, int32(row+x))
				}
				runs = append(runs, [2]int{row + first, x - first})
			}
		}
		cells, runs = cells[:0], runs[:0]
		take(seed-seed%width, seed%width, seed%width+1)
		for i := 0; i < len(runs); i++ {
			x, length := runs[i][0]%width, runs[i][1]
			row := runs[i][0] - x
			for _, step := range [2]int{-1, 1} {
				if y := row%area/width + step; y >= 0 && y < e.size.Y {
					take(row+step*width, x-1, x+length+1)
				}
				if z := row/area + step; z >= 0 && z < e.size.Z {
					take(row+step*area, x, x+length)
				}
			}
		}
		visit(cells)
	}
}

// objectWeights gives the weight of a cell, by its class and its object's size. It falls as that power
// of the object's area, within bounds, and each class keeps the weight that its area gives it.
func (p *pool) objectWeights(power float64) [][sizeSteps]float32 {
	const most = 8 // times the weight in an object of the class's usual size
	weights := make([][sizeSteps]float32, len(p.areas))
	for class, areas := range p.areas {
		var cells, usual, weighed float64
		for size, area := range areas {
			cells, usual = cells+area, usual+area*float64(size)
		}
		if cells == 0 {
			continue
		}
		raw := func(size int) float64 { return min(math.Exp2(power*(usual/cells-float64(size))), most) }
		for size, area := range areas {
			weighed += area * raw(size)
		}
		for size := range areas {
			weights[class][size] = float32(raw(size) * cells / weighed)
		}
	}
	return weights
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
