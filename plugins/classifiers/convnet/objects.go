package convnet

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/potts/potts/sdk/raster"
)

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

// objectWeights gives the weight of a cell, by its class and its object's size. The small
// pieces of the commonest class are only gaps between other things, so its cells all weigh the same.
func (p *pool) objectWeights(power float64) [][sizeSteps]float32 {
	weights := make([][sizeSteps]float32, len(p.areas))
	commonest, most := 0, 0.0
	for class, areas := range p.areas {
		weights[class] = sizeWeights(areas, power)
		if cells := floats.Sum(areas[:]); cells > most {
			commonest, most = class, cells
		}
	}
	weights[commonest] = sizeWeights(p.areas[commonest], 0)
	return weights
}

// sizeWeights falls as a power of an object's area, within bounds. The class keeps the weight that its area gives it.
func sizeWeights(areas [sizeSteps]float64, power float64) (weights [sizeSteps]float32) {
	const most = 8 // times the weight in an object of the class's usual size
	cells := floats.Sum(areas[:])
	if cells == 0 {
		return weights
	}
	var usual float64
	for size, area := range areas {
		usual += float64(size) * area / cells
	}
	var raw [sizeSteps]float64
	for size := range raw {
		raw[size] = min(math.Exp2(power*(usual-float64(size))), most)
	}
	mean := floats.Dot(raw[:], areas[:]) / cells
	for size := range weights {
		weights[size] = float32(raw[size] / mean)
	}
	return weights
}
