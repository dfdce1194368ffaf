// Package labelset is the potential that charges an image for the labels that it uses: the
// label costs of Delong and others (2012), and the co-occurrence of Ladický and others (2010).
package labelset

import (
	"fmt"
	"slices"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the potential "label-set".
var Stage = sdk.Potential[labelSet]("label-set").Doc(`Charges an image for each label that it uses, and for each pair of them.
It removes stray labels, above all those that are seldom seen with the image's others. Costs are for each node of the
image: a label that costs 0.01 stays only if it raises the mean log-probability by more than that. On an image that
is cut into tiles it charges nothing, unless region is set. It needs the solver expansion or meanfield.`)

type labelSet struct {
	Region       int     `default:"0" min:"0" max:"1024" doc:"side in pixels of squares that are charged separately, a multiple of 32; 0 for the whole image"`
	Cooccurrence float64 `default:"0.01" min:"0" doc:"each pair's cost starts at this times minus the log of how often the training masks have the two together"`

	Cost  float64   `learn:"init=0.01,min=0" doc:"cost of each label in use"`
	Pairs []float64 `learn:"init=0,min=0" doc:"cost of each pair of labels in use, in the order (1,0), (2,0), (2,1), (3,0) and so on"`
}

// regionStep keeps tiles small, since they start at multiples of both it and the region.
const regionStep = 32

func (s *labelSet) Prepare() error {
	if s.Region%regionStep != 0 {
		return fmt.Errorf("region must be a multiple of %d, such as %d", regionStep, s.Region+regionStep-s.Region%regionStep)
	}
	return nil
}

func (s *labelSet) Traits(sdk.Setup) sdk.Traits {
	traits := sdk.Traits{Volumes: true, NoInputs: true, Form: energy.SetLabels, Needs: []sdk.Property{sdk.LabelStates}, Reach: raster.WholeImage}
	if s.Region > 0 {
		traits.Volumes = false                          // squares lie in one slice
		traits.Reach, traits.Align = s.Region, s.Region // so no tile cuts a square
	}
	return traits
}

// squares returns how many squares a frame has, and which of them holds a pixel.
func (s *labelSet) squares(f raster.Frame) (count int, squareOf func(x, y int) int32) {
	if s.Region == 0 {
		return 1, func(_, _ int) int32 { return 0 }
	}
	on := raster.Lattice{Frame: f, Cell: s.Region}
	cols := on.Cols()
	return cols * on.Rows(), func(x, y int) int32 { return int32(y/s.Region*cols + x/s.Region) }
}

func (s *labelSet) Term(c *sdk.Call, g *energy.Graph, _ []raster.Field) (energy.Term, error) {
	sets := &energy.Sets{First: []int32{0}}
	// Tiles that chose their labels separately would show seams.
	if s.Region > 0 || g.Box() == g.ImageBox() {
		sets = g.Group(s.squares(g.Frame))
		sets.Weights = slices.Repeat([]float32{1}, g.Nodes)
	}
	term := c.NewSetTerm(g, energy.SetLabels, sets)
	for i := range term.Values {
		term.Values[i] = float32(s.Cost * float64(len(sets.Members(i/g.Classes))))
	}
	term.Matrix = sdk.Make[float32](c, g.Classes*g.Classes)
	eachPair(g.Classes, func(pair, a, b int) { term.Matrix[a*g.Classes+b] = float32(s.Pairs[pair]) })
	return term, nil
}

func (s *labelSet) Backward(_ *sdk.Call, g *energy.Graph, _ []raster.Field, out, grad energy.Term, into sdk.Gradient[labelSet]) error {
	for i, value := range grad.Values {
		into.Parameters.Cost += float64(value) * float64(len(out.Sets.Members(i/g.Classes)))
	}
	eachPair(g.Classes, func(pair, a, b int) { into.Parameters.Pairs[pair] += float64(grad.Matrix[a*g.Classes+b]) })
	return nil
}

// eachPair visits each place in Pairs with its classes a < b.
func eachPair(classes int, visit func(pair, a, b int)) {
	for b := range classes {
		for a := range b {
			visit(b*(b-1)/2+a, a, b)
		}
	}
}
