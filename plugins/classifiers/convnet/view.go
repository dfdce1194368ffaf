package convnet

import (
	"slices"

	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// A place is a position or a step, in pixels and slices.
type place struct{ x, y, z float64 }

// A view says where the network's cells lie in an example, and how their values
// are changed.
type view struct {
	corner       place // from the frame's corner
	across, down place // where a step of one pixel leads; slices keep their order
	gain         float32
	shifts       [][]float32 // for each input and channel, in deviations; nil for none
}

// asStored shows a frame as it is.
var asStored = view{across: place{x: 1}, down: place{y: 1}, gain: 1}

// at returns where a place of the view lies in the frame.
func (v view) at(p place) place {
	return place{v.corner.x + p.x*v.across.x + p.y*v.down.x, v.corner.y + p.x*v.across.y + p.y*v.down.y, v.corner.z + p.z}
}

// read fills the layers that hold the inputs.
func (n *network) read(values *workspace, fields []raster.Field, v view) {
	for level, layer := range n.inputs {
		if layer == none {
			continue
		}
		t := values.tensors[layer]
		scaling := n.scaling(level, v, t.size.X)
		for i := range t.size.Z * t.size.Y {
			z, y := i/t.size.Y, i%t.size.Y
			n.readRow(t.row(z, y), level, z, y, fields, v, &values.blend)
			scaling.apply(t.row(z, y).Data)
		}
	}
}

// A scaling changes each value of a row.
type scaling struct{ scale, offset []float32 }

func (s scaling) apply(row []float32) {
	kernel.Times(row, row, s.scale)
	kernel.Axpy(row, 1, s.offset)
}

// scaling standardises each channel that a level reads, and then changes it as the view says, in rows of some cells.
func (n *network) scaling(level int, v view, cells int) scaling {
	var scale, offset []float32
	for i, in := range n.Inputs {
		if in.Level != level {
			continue
		}
		for j := range in.channels() {
			channel := j % len(in.Scaler.Mean)
			factor, shift := v.gain*in.Scaler.Scale[channel], float32(0)
			if v.shifts != nil {
				shift = v.shifts[i][channel]
			}
			scale, offset = append(scale, factor), append(offset, shift-factor*in.Scaler.Mean[channel])
		}
	}
	return scaling{slices.Repeat(scale, cells), slices.Repeat(offset, cells)}
}

func (n *network) readRow(row kernel.Matrix, level, z, y int, fields []raster.Field, v view, blend *kernel.Sparse) {
	cell, depth, first := float64(n.Levels[level].Cell), float64(n.Levels[level].CellDepth), 0
	step := place{x: cell * v.across.x, y: cell * v.across.y}
	for i, in := range n.Inputs {
		if in.Level != level {
			continue
		}
		for part := range in.Patch * in.Patch {
			right, below := (float64(part%in.Patch)+0.5)/float64(in.Patch), (float64(part/in.Patch)+0.5)/float64(in.Patch)
			start := v.at(place{right * cell, (float64(y) + below) * cell, (float64(z) + 0.5) * depth})
			interpolate(blend, fields[i].Lattice, start, step, row.Rows)
			blend.Mul(row.ColSpan(first, first+fields[i].Channels), fields[i].Matrix())
			first += fields[i].Channels
		}
	}
}

// interpolate sets blend to a row of weights on a lattice's cells for each of count places along a line in one slice.
// Beyond the lattice, its nearest cell stands in.
func interpolate(blend *kernel.Sparse, on raster.Lattice, start, step place, count int) {
	size, perPixel := sizeOf(on), 1/float64(on.Cell)
	z, behind := between(start.z/float64(on.CellSlices()), size.Z)
	blend.Reset()
	for i := range count {
		x, right := between((start.x+float64(i)*step.x)*perPixel, size.X)
		y, below := between((start.y+float64(i)*step.y)*perPixel, size.Y)
		cell, weight := (z*size.Y+y)*size.X+x, 1-behind
		for range 2 {
			blend.Add(cell, weight*(1-below)*(1-right))
			if right > 0 {
				blend.Add(cell+1, weight*(1-below)*right)
			}
			if below > 0 {
				blend.Add(cell+size.X, weight*below*(1-right))
			}
			if right > 0 && below > 0 {
				blend.Add(cell+size.X+1, weight*below*right)
			}
			if behind == 0 {
				break
			}
			cell, weight = cell+size.X*size.Y, behind
		}
		blend.EndRow()
	}
}

// between returns the last of n cells whose centre is not past a position, and the next one's share.
func between(position float64, n int) (cell int, next float32) {
	position -= 0.5
	if position <= 0 {
		return 0, 0
	}
	cell = int(position)
	if cell >= n-1 {
		return n - 1, 0
	}
	return cell, float32(position - float64(cell))
}
