package problem

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/potts/potts/sdk/energy"
)

// A kernel joins every pair of a grid's nodes, the more strongly the nearer and more alike they are.
type kernel struct {
	weight     float64
	distance   float64 // its width in columns
	difference float64 // its width in the image's values; 0 if those do not count
}

// usualKernels are those of Krähenbühl and Koltun's dense CRF, for levels from 0 to 255. nat is one nat in the unit of the costs.
func usualKernels(nat float64) []kernel {
	return []kernel{{weight: 3 * nat, distance: 3}, {weight: 10 * nat, distance: 80, difference: 13}}
}

const (
	maxKernels    = 16
	maxKernelDims = 32 // the most that the permutohedral lattice takes
)

func readKernels(a Array) (kernels []kernel, err error) {
	const columns = 3
	if !a.given() {
		return nil, nil
	}
	if shape := a.header.Shape; len(shape) < 1 || len(shape) > 2 || shape[len(shape)-1] != columns || shape[0] < 1 || shape[0] > maxKernels {
		return nil, fmt.Errorf("kernels has the shape %v; give a row of weight, distance and difference for each of 1 to %d kernels", shape, maxKernels)
	}
	values, err := a.allCosts()
	if err != nil {
		return nil, err
	}
	for row := range slices.Chunk(values, columns) {
		k := kernel{row[0], row[1], row[2]}
		if !finite(k.weight) || k.distance <= 0 || k.difference < 0 {
			return nil, fmt.Errorf("kernels has the row %v; give a finite weight, a distance above 0, and a difference above 0, or of 0 to leave out the image", row)
		}
		kernels = append(kernels, k)
	}
	return kernels, nil
}

// readSpacing returns a picture's steps.
func readSpacing(a Array, axes int) (steps [3]float32, err error) {
	if !a.given() {
		return [3]float32{1, 1, 1}, nil
	}
	if !slices.Equal(a.header.Shape, []int{axes}) {
		return steps, fmt.Errorf("spacing has the shape %v; give %d numbers, in the order of unary's axes", a.header.Shape, axes)
	}
	sizes, err := a.allCosts()
	if err != nil {
		return steps, err
	}
	for axis := range axes {
		steps[axis] = float32(sizes[axes-1-axis] / sizes[axes-1])
		if !(sizes[axes-1] > 0 && steps[axis] > 0 && finite(float64(steps[axis]))) {
			return steps, fmt.Errorf("spacing is %v; give finite sizes above 0", sizes)
		}
	}
	return steps, nil
}

// A picture is a grid's image, which is only looked at if a kernel needs it.
type picture struct {
	Array
	grid  []int      // the shape of the nodes; nil for a general graph
	steps [3]float32 // from a node to the next column, row and slice, in columns
}

func (p picture) channels() int { return p.header.Len() / product(p.grid) }

// dims is the number of a kernel's coordinates.
func (p picture) dims(k kernel) int {
	if k.difference == 0 {
		return len(p.grid)
	}
	return len(p.grid) + p.channels()
}

// check refuses a picture that does not serve the kernels.
func (p picture) check(kernels []kernel) error {
	if !slices.ContainsFunc(kernels, func(k kernel) bool { return k.difference > 0 }) {
		return nil
	}
	if !p.given() {
		return errors.New("kernels over colour need a grid with an array named image")
	}
	shape, most := p.header.Shape, maxKernelDims-len(p.grid)
	if extra := len(shape) - len(p.grid); extra < 0 || extra > 1 || !slices.Equal(shape[:len(p.grid)], p.grid) || p.channels() < 1 || p.channels() > most {
		return fmt.Errorf("image has the shape %v, but it must have %v, and perhaps a last axis of 1 to %d channels", shape, p.grid, most)
	}
	return p.checkLength()
}

// eachPoint visits each node's coordinates in units of a kernel's widths: its column, row and slice, and then its values.
func (p picture) eachPoint(k kernel, visit func(point []float32)) error {
	point, at := make([]float32, p.dims(k)), make([]int, len(p.grid))
	advance := func() {
		for axis, position := range at {
			point[axis] = float32(position) * p.steps[axis] / float32(k.distance)
		}
		visit(point)
		for axis := range at {
			at[axis]++
			if at[axis] < p.grid[len(at)-1-axis] {
				break
			}
			at[axis] = 0
		}
	}
	if k.difference == 0 {
		for range product(p.grid) {
			advance()
		}
		return nil
	}
	channels, first := p.channels(), 0
	for run, err := range runsOf[float32](p.Array, partSize*channels) {
		if err != nil {
			return err
		}
		for ; len(run) > 0; run, first = run[channels:], first+channels {
			for i, level := range run[:channels] {
				if !finite(float64(level)) {
					return fmt.Errorf("image%v is %v; give finite values", p.index(first+i), level)
				}
				point[len(at)+i] = level / float32(k.difference)
			}
			advance()
		}
	}
	return nil
}

func (p picture) term(k kernel, allocate allocator) (energy.Term, error) {
	t := energy.Term{Form: energy.Kernel, Values: []float32{narrow(k.weight)}, Dims: p.dims(k)}
	points, err := allocate(product(p.grid) * t.Dims)
	if err != nil {
		return t, err
	}
	t.Points = points[:0]
	err = p.eachPoint(k, func(point []float32) { t.Points = append(t.Points, point...) })
	return t, err
}

// occupiedCells estimates how many cubes, each as wide as a kernel, hold some node. A fast filter's memory grows
// with them. They are few in a photograph, and nearly as many as the nodes in noise. It is linear
// counting: each cube sets one of many bits, and the share that stay clear tells how many did.
func (p picture) occupiedCells(k kernel) (int, error) {
	const wordBits, multiplier = 64, 0x9e3779b97f4a7c15
	words := product(p.grid)/wordBits + 1
	set, empty := make([]uint64, 2*words), 2*words*wordBits
	all := empty
	err := p.eachPoint(k, func(point []float32) {
		var hash uint64
		for _, coordinate := range point {
			hash = (hash + math.Float64bits(math.Floor(float64(coordinate))) + 1) * multiplier
			hash = (hash ^ hash>>32) * multiplier
			hash ^= hash >> 32
		}
		if bit := hash % uint64(all); set[bit/wordBits]>>(bit%wordBits)&1 == 0 {
			set[bit/wordBits] |= 1 << (bit % wordBits)
			empty--
		}
	})
	return int(math.Ceil(float64(all) * math.Log(float64(all)/float64(empty)))), err
}
