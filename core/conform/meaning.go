package conform

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

// checkMeaning checks what would cost the host too much to check on every call.
// Package remote has already seen to lengths, indices and NaN.
func (s *suite) checkMeaning(examples []wire.Example, results []wire.Result) error {
	for i, result := range results {
		var err error
		switch out := result.Output; {
		case out.Field != nil:
			err = s.checkField(out.Field)
		case out.Graph != nil:
			err = s.checkGraph(out.Graph)
		case out.Term != nil:
			err = s.checkTerm(out.Term)
		default:
			err = s.checkSolution(&energy.Problem{Graph: examples[i].Graph, Terms: examples[i].Terms}, out.Solution)
		}
		if err != nil {
			return fmt.Errorf("on %s: %w", examples[i].Name, err)
		}
	}
	return nil
}

func near(a, b, tolerance float64) bool {
	return a == b || math.Abs(a-b) <= tolerance*max(1, min(math.Abs(a), math.Abs(b)))
}

func (s *suite) checkField(f *raster.Field) error {
	if first := s.outputs[0].Output.Field; !f.SameCells(first.Lattice) || f.Channels != first.Channels {
		return fmt.Errorf("its field has cells of %d pixels and %d channels, but %d and %d on another image", f.Cell, f.Channels, first.Cell, first.Channels)
	}
	if s.kind() != protocol.Kind_KIND_CLASSIFIER {
		return nil
	}
	for cell := range f.Cells() {
		var sum float64
		for _, logProbability := range f.Vector(cell) {
			sum += math.Exp(float64(logProbability))
		}
		if !near(sum, 1, 0.01) {
			return fmt.Errorf("its values are not log-probabilities: the probabilities of cell %d add up to %.4g", cell, sum)
		}
	}
	return nil
}

func (s *suite) checkGraph(g *energy.Graph) error {
	for property, holds := range map[sdk.Property]bool{
		sdk.Grid: g.Cell > 0, sdk.LabelStates: g.First == nil, sdk.PartStates: g.Painting != nil && g.Painting.Parts() != nil, sdk.Forest: len(g.Edges) < g.Nodes,
	} {
		if !holds && slices.Contains(s.fitted.Traits.Offers, string(property)) {
			return fmt.Errorf("it offers %s, but its graph is otherwise", property.Words())
		}
	}
	if g.Cell > 0 && !slices.Equal(g.Edges, energy.LatticeEdges(nil, g.Lattice(), g.Neighbours)) {
		return errors.New("its graph sets Cell, but its edges are not those of energy.LatticeEdges")
	}
	return nil
}

func (s *suite) checkTerm(t *energy.Term) error {
	if declared := energy.Form(s.fitted.Traits.Form); t.Form != declared {
		return fmt.Errorf("its term is %v, but its Traits say %v", t.Form, declared)
	}
	return nil
}

func (s *suite) checkSolution(p *energy.Problem, solution *energy.Solution) error {
	exact := !slices.ContainsFunc(p.Terms, func(t energy.Term) bool { return t.Form == energy.Kernel })
	if actual := p.Energy(solution.States); exact && !near(solution.Energy, actual, 1e-4) {
		return fmt.Errorf("it reports an energy of %g, but its labelling has %g", solution.Energy, actual)
	}
	if solution.Bound == nil && slices.Contains(s.fitted.Traits.Offers, string(sdk.LowerBound)) {
		return errors.New("it offers a lower bound, but gave none")
	}
	if bound := solution.Bound; bound != nil && *bound > solution.Energy && !near(*bound, solution.Energy, 1e-4) {
		return fmt.Errorf("its lower bound, %g, is above its energy, %g", *bound, solution.Energy)
	}
	for node := 0; s.want() >= energy.WantNodeMarginals && node < p.Nodes; node++ {
		var sum float64
		for _, probability := range solution.Marginals[p.Offset(node):p.Offset(node+1)] {
			sum += float64(probability)
		}
		if !near(sum, 1, 0.01) {
			return fmt.Errorf("the marginals of node %d add up to %.4g", node, sum)
		}
	}
	return nil
}
