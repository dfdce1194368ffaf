package sdktest_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
	"github.com/potts/potts/sdk/sdktest"
)

// strided gives each pixel the value of the first of its four in the slice before, unless it is given a flaw.
type strided struct{ Flaw string }

func (s *strided) Traits(sdk.Setup) sdk.Traits {
	traits := sdk.Traits{Volumes: true, Reach: 3, ReachZ: 1, Align: 4}
	switch s.Flaw {
	case "reach":
		traits.ReachZ = 0
	case "alignment":
		traits.Align = 2
	case "kind":
		traits.TrainedElsewhere = true
	case "negative":
		traits.Scratch = -1
	}
	return traits
}

func (s *strided) Extract(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	image := in[0]
	if s.Flaw == "flat" {
		image = image.Slice(0)
	}
	out := c.NewField(image.Lattice, image.Channels)
	for z := range image.Slices() {
		from, to := image.Slice(max(z-1, 0)), out.Slice(z)
		for pixel := range to.Cells() {
			copy(to.Vector(pixel), from.Vector(pixel-pixel%to.Width%4))
		}
	}
	return out, nil
}

func TestPromisesAboutFramesAreChecked(t *testing.T) {
	stage := sdk.Features[strided]("strided")
	sdktest.Check(t, stage, sdktest.Config{})
	for flaw, want := range map[string]string{
		"flat":      "volumes: shapes and values",
		"reach":     "volumes: reach along z: a cell depends on inputs 1 slices away",
		"alignment": "alignment: its field changes on a tile that starts at pixel 2",
		"kind":      "TrainedElsewhere, which means nothing for a features stage",
		"negative":  "negative",
	} {
		t.Run(flaw, func(t *testing.T) { wantCaught(t, stage, fmt.Sprintf(`{"flaw": %q}`, flaw), want) })
	}
}

// labelCosts charges the whole image for each label that it uses, unless it is given a flaw.
type labelCosts struct {
	Flaw string
	Cost float64 `learn:"init=1"`
}

func (*labelCosts) Traits(sdk.Setup) sdk.Traits {
	return sdk.Traits{NoInputs: true, Volumes: true, Form: energy.SetLabels}
}

func (l *labelCosts) Term(c *sdk.Call, g *energy.Graph, _ []raster.Field) (energy.Term, error) {
	nodes, sets := make([]int32, g.Nodes), &energy.Sets{}
	for node := range nodes {
		nodes[node] = int32(node)
	}
	sets.Add(nodes...)
	term := c.NewSetTerm(g, energy.SetLabels, sets)
	for class := range term.Values {
		term.Values[class] = float32(l.Cost)
	}
	switch l.Flaw {
	case "no sets":
		term.Sets = nil
	case "stray":
		sets.Nodes[0] = int32(g.Nodes)
	case "twice":
		sets.Nodes[0] = 1
	case "first":
		sets.First[1]++
	case "short":
		term.Values = term.Values[1:]
	case "weights":
		sets.Weights = []float32{1}
	case "form":
		term.Form = 99
	}
	return term, nil
}

func (*labelCosts) Backward(_ *sdk.Call, _ *energy.Graph, _ []raster.Field, _, grad energy.Term, into sdk.Gradient[labelCosts]) error {
	for _, v := range grad.Values {
		into.Parameters.Cost += float64(v)
	}
	return nil
}

func TestTermsOverSetsAreChecked(t *testing.T) {
	stage := sdk.Potential[labelCosts]("label-costs")
	sdktest.Check(t, stage, sdktest.Config{})
	for flaw, want := range map[string]string{
		"no sets": "no Sets", "stray": "has node 480, of 480", "twice": "node 1 twice", "first": "First must rise",
		"short": "wrong shape", "weights": "list of weights", "form": "unknown form",
	} {
		t.Run(flaw, func(t *testing.T) { wantCaught(t, stage, fmt.Sprintf(`{"flaw": %q}`, flaw), want) })
	}
}

// independent solves each node alone, from the first term. It counts the others only in its energy.
type independent struct {
	Error float64 // in its gradients, as a share
}

func (*independent) Traits(sdk.Setup) sdk.Traits {
	return sdk.Traits{
		Accepts: []energy.Form{energy.NodeTable, energy.SetLabels, energy.SetPotts, energy.SetTables},
		Offers:  []sdk.Property{sdk.NodeMarginals},
	}
}

func (*independent) Solve(_ *sdk.Call, p *energy.Problem) (energy.Solution, error) {
	s := energy.Solution{States: make([]int32, p.Nodes)}
	for node := range p.Nodes {
		var sum float64
		costs := p.Terms[0].Values[p.Offset(node):p.Offset(node+1)]
		for _, cost := range costs {
			sum += math.Exp(-float64(cost))
		}
		for _, cost := range costs {
			s.Marginals = append(s.Marginals, float32(math.Exp(-float64(cost))/sum))
		}
	}
	s.Energy = p.Energy(s.States)
	return s, nil
}

func (s *independent) Backward(_ *sdk.Call, p *energy.Problem, out, grad energy.Solution, into sdk.Gradient[independent]) error {
	for node := range p.Nodes {
		var mean float32
		for i := p.Offset(node); i < p.Offset(node+1); i++ {
			mean += out.Marginals[i] * grad.Marginals[i]
		}
		for i := p.Offset(node); i < p.Offset(node+1); i++ {
			into.Terms[0].Values[i] = out.Marginals[i] * (mean - grad.Marginals[i]) * float32(1+s.Error)
		}
	}
	return nil
}

func TestASolversGradientsAreChecked(t *testing.T) {
	stage := sdk.Solver[independent]("independent")
	sdktest.Check(t, stage, sdktest.Config{})
	wantCaught(t, stage, `{"error": 0.5}`, "gradients: term 0 (node table)")
}
