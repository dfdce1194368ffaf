// Package dense is the potential that joins every pair of nodes by a Gaussian
// kernel on their positions and colours (Krähenbühl and Koltun, 2011).
package dense

import (
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the potential "dense".
var Stage = sdk.Potential[dense]("dense").Doc(`Charges every pair of nodes for unequal labels, the more so the nearer and more alike they are.
A pair weighs exp(−(p/distance)²/2 − (c/difference)²/2), for nodes p pixels apart whose mean inputs are c apart. The weights are
normalised so that each node's add up to about 1. It needs the solver meanfield, and the learner search tunes it.`)

type dense struct {
	Colour bool `default:"true" doc:"whether the inputs count; if not, the kernel is on position alone"`

	Weight     float64 `learn:"init=2,min=0" doc:"about the cost of a label that all similar nodes disagree with"`
	Distance   float64 `learn:"init=8,min=0.25,log" doc:"the kernel's width in position, in pixels"`
	Difference float64 `learn:"init=0.15,min=0.001,log" doc:"the kernel's width in the inputs' values; an image's run from 0 to 1"`
}

func (s *dense) Traits(sdk.Setup) sdk.Traits {
	return sdk.Traits{Form: energy.Kernel, Reach: raster.WholeImage, Needs: []sdk.Property{sdk.LabelStates}}
}

// span is how many nodes one thread takes at a time.
const span = 1 << 15

func (s *dense) Term(c *sdk.Call, g *energy.Graph, in []raster.Field) (energy.Term, error) {
	if !s.Colour {
		in = nil
	}
	term := c.NewTerm(g, energy.Kernel)
	term.Values[0], term.Dims = float32(s.Weight), 2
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
	place(positions(g), 2, s.Distance)
	for _, field := range in {
		place(g.Pool(field), field.Channels, s.Difference)
	}
	return term, nil
}

// positions returns the centre of each node in the whole image. A grid's are
// those of whole cells, so that its columns and rows are evenly spaced.
func positions(g *energy.Graph) []float32 {
	cell := max(1, g.Cell)
	centres := raster.NewField(raster.Lattice{Frame: g.Frame, Cell: cell}, 2)
	for row := range centres.Rows() {
		line, y := centres.Row(row), float32(g.Y+row*cell)+float32(cell)/2
		for col := range len(line) / 2 {
			line[2*col], line[2*col+1] = float32(g.X+col*cell)+float32(cell)/2, y
		}
	}
	return g.Pool(centres)
}
