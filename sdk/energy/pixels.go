package energy

import (
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// Paint returns the pixel labels that a state for each node gives.
func (g *Graph) Paint(states []int32) raster.Mask {
	labels := make([]uint8, g.Pixels())
	switch painting := g.StatePainting(); {
	case painting != nil:
		deepest := int32(painting.Levels() - 1)
		for node, box := range painting.Boxes {
			if box.Level == deepest {
				stencil, classes := painting.State(g.Offset(node) + int(states[node]))
				painting.PaintBox(labels, g.Width, g.Height, box, stencil, classes)
			}
		}
	case g.Regions != nil:
		for pixel, node := range g.Regions {
			labels[pixel] = uint8(states[node])
		}
	default:
		on, area := g.Lattice(), g.Width*g.Height
		for z := range g.Slices() {
			g.paintGridSlice(labels[z*area:], states[z/on.CellSlices()*on.Cols()*on.Rows():])
		}
	}
	return raster.Mask{Frame: g.Frame, Labels: labels}
}

func (g *Graph) paintGridSlice(labels []uint8, states []int32) {
	cols, cell, width := g.Lattice().Cols(), g.Cell, g.Width
	for top := 0; top < g.Height; top += cell {
		row := labels[top*width:][:width]
		for col, state := range states[top/cell*cols:][:cols] {
			for x := col * cell; x < min((col+1)*cell, width); x++ {
				row[x] = uint8(state)
			}
		}
		for y := top + 1; y < min(top+cell, g.Height); y++ {
			copy(labels[y*width:], row)
		}
	}
}

// Pool returns the mean of a field over each node's pixels, node after node.
// On a grid it is the field resampled to the grid, and may share its memory.
func (g *Graph) Pool(f raster.Field) []float32 {
	if g.Cell != 0 {
		return f.ResampleOn(g.Lattice()).Data
	}
	if g.Regions != nil {
		means := kernel.NewMatrix(g.Nodes, f.Channels)
		g.poolRegions(means, f)
		return means.Data
	}
	pixels, means := f.Resample(1), make([]float32, g.Nodes*f.Channels)
	g.eachPixel(func(node, pixel int, share float32) {
		for c, v := range pixels.Vector(pixel) {
			means[node*f.Channels+c] += share * v
		}
	})
	return means
}

// poolRegions works a line of pixels at a time, and sums each run of one region in a sparse product.
func (g *Graph) poolRegions(means kernel.Matrix, f raster.Field) {
	resampler, scratch := f.Resampler(1), make([]float32, f.Cols()*f.Channels)
	pixels, sums := kernel.NewMatrix(g.Width, f.Channels), kernel.NewMatrix(g.Width, f.Channels)
	var (
		runs   kernel.Sparse
		owners []int32
		areas  = make([]int, g.Nodes)
	)
	for y := range g.Height * g.Slices() {
		if f.Cell == 1 && f.CellSlices() == 1 {
			pixels = f.Grid().Line(y)
		} else {
			clear(pixels.Data)
			resampler.AddRow(pixels, y, scratch)
		}
		runs.Reset()
		owners = owners[:0]
		line := g.Regions[y*g.Width:][:g.Width]
		for x, node := range line {
			runs.Add(x, 1)
			areas[node]++
			if x+1 == len(line) || line[x+1] != node {
				runs.EndRow()
				owners = append(owners, node)
			}
		}
		runs.Mul(sums.RowSpan(0, len(owners)), pixels)
		for run, node := range owners {
			kernel.Axpy(means.Row(int(node)), 1, sums.Row(run))
		}
	}
	for node, area := range areas {
		kernel.Scale(means.Row(node), 1/float32(max(area, 1)), means.Row(node))
	}
}

// Unpool is the backward pass of [Graph.Pool]: it adds the gradient for the
// nodes' means to dst, the gradient for the field.
func (g *Graph) Unpool(dst raster.Field, grad []float32) {
	if g.Cell != 0 {
		dst.AddGradient(raster.Field{Lattice: g.Lattice(), Channels: dst.Channels, Data: grad}, 0)
		return
	}
	pixels := raster.NewField(dst.WithCell(1), dst.Channels)
	g.eachPixel(func(node, pixel int, share float32) {
		for c, v := range grad[node*dst.Channels:][:dst.Channels] {
			pixels.Data[pixel*dst.Channels+c] += share * v
		}
	})
	dst.AddGradient(pixels, 0)
}

// eachPixel visits the pixels of each region or box, with one over its area.
func (g *Graph) eachPixel(visit func(node, pixel int, share float32)) {
	if painting := g.StatePainting(); painting != nil {
		for node, box := range painting.Boxes {
			share := 1 / float32(box.Area())
			for z := box.Front; z < box.back(); z++ {
				for y := box.Top; y < box.Bottom; y++ {
					for x := box.Left; x < box.Right; x++ {
						visit(node, (int(z)*g.Height+int(y))*g.Width+int(x), share)
					}
				}
			}
		}
		return
	}
	areas := make([]int32, g.Nodes)
	for _, node := range g.Regions {
		areas[node]++
	}
	for pixel, node := range g.Regions {
		visit(int(node), pixel, 1/float32(areas[node]))
	}
}
