// Package dense is the potential that joins every pair of nodes by a Gaussian
// kernel on their positions and colours (Krähenbühl and Koltun, 2011).
package dense

import (
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the potential "dense".
var Stage = sdk.Potential[dense]("dense").Doc(`Charges every pair of nodes for unequal labels, the more so the nearer and more alike they are.
A pair weighs exp(−(p/distance)²/2 − (c/difference)²/2), for nodes p pixels apart whose mean inputs are c apart. The weights are
normalised so that each node's add up to about 1. It needs the solver meanfield, and the learner likelihood or search.`)

type dense struct {
	Colour bool `default:"true" doc:"whether the inputs count; if not, the kernel is on position alone"`

	Weight     float64 `learn:"init=2,min=0" doc:"about the cost of a label that all similar nodes disagree with"`
	Distance   float64 `learn:"init=8,min=0.25,log" doc:"the kernel's width in position, in pixels"`
	Difference float64 `learn:"init=0.15,min=0.001,log" doc:"the kernel's width in the inputs' values; an image's run from 0 to 1"`
}

func (s *dense) Traits(sdk.Setup) sdk.Traits {
	return sdk.Traits{Volumes: true, Form: energy.Kernel, Reach: raster.WholeImage, ReachZ: raster.WholeImage, Needs: []sdk.Property{sdk.LabelStates}}
}

// positionDims is how many of a point's coordinates are its position. They come first.
func positionDims(g *energy.Graph) int {
	if g.Slices() > 1 {
		return 3
	}
	return 2
}

// span is how many nodes one thread takes at a time.
const span = 1 << 15

func (s *dense) Term(c *sdk.Call, g *energy.Graph, in []raster.Field) (energy.Term, error) {
	if !s.Colour {
		in = nil
	}
	term := c.NewTerm(g, energy.Kernel)
	term.Values[0], term.Dims = float32(s.Weight), positionDims(g)
	for _, field := range in {
		term.Dims += field.Channels
	}
	term.Points = sdk.Make[float32](c, g.Nodes*term.Dims)
	first := 0
	place := func(values []float32, channels int, width float64) {
		scale := float32(1 / width)
		parallel.Spans(c.Threads, g.Nodes, span, func(_, from, to int) {
			for node := from; node < to; node++ {
				point := term.Points[node*term.Dims+first:][:channels]
				for i, v := range values[node*channels:][:channels] {
					point[i] = scale * v
				}
			}
		})
		first += channels
	}
	place(positions(g), positionDims(g), s.Distance)
	for _, field := range in {
		place(g.Pool(field), field.Channels, s.Difference)
	}
	return term, nil
}

// A point is a value over a width, so its slope for that width is −point/width.
func (s *dense) Backward(_ *sdk.Call, g *energy.Graph, in []raster.Field, out, grad energy.Term, into sdk.Gradient[dense]) error {
	into.Parameters.Weight += float64(grad.Values[0])
	dims := positionDims(g)
	for i, point := range out.Points {
		slope := float64(grad.Points[i]) * float64(point)
		if i%out.Dims < dims {
			into.Parameters.Distance -= slope / s.Distance
		} else {
			into.Parameters.Difference -= slope / s.Difference
		}
	}
	forPoints, first := kernel.View(grad.Points, g.Nodes, out.Dims), dims
	for i, field := range in {
		if s.Colour && into.Inputs[i].Data != nil {
			forMeans := kernel.NewMatrix(g.Nodes, field.Channels)
			forMeans.CopyFrom(forPoints.ColSpan(first, first+field.Channels))
			kernel.Scale(forMeans.Data, float32(1/s.Difference), forMeans.Data)
			g.Unpool(into.Inputs[i], forMeans.Data)
		}
		first += field.Channels
	}
	return nil
}

// positions returns the centre of each node in the whole image, in distances between columns.
// A grid's are those of whole cells, so that its columns, rows and layers are evenly spaced.
func positions(g *energy.Graph) []float32 {
	cell, dims, down, deep := max(1, g.Cell), positionDims(g), 1.0, 1.0
	if g.ImageDepth > 1 {
		down, deep = g.Spacing.Ratios()
	}
	centres := raster.NewField(raster.Lattice{Frame: g.Frame, Cell: cell, CellDepth: g.CellDepth}, dims)
	rows := centres.Rows()
	for row := range rows * centres.Layers() {
		y := float32(down) * (float32(g.Y+row%rows*cell) + float32(cell)/2)
		z := float32(deep) * float32(g.Z+row/rows*centres.CellSlices())
		line := centres.Row(row)
		for col := range len(line) / dims {
			line[dims*col], line[dims*col+1] = float32(g.X+col*cell)+float32(cell)/2, y
			if dims > 2 {
				line[dims*col+2] = z
			}
		}
	}
	return g.Pool(centres)
}
