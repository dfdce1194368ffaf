package remote

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/potts/potts/sdk/energy"
)

func checkTerm(g *energy.Graph, t *energy.Term) error {
	var length int
	switch {
	case !t.Form.Known():
		return fmt.Errorf("its term has an unknown form, %d", t.Form)
	case g.First != nil && t.Form.NeedsLabels():
		return fmt.Errorf("its term is %v, which needs a graph whose states are labels", t.Form)
	case t.Form.OverSets():
		if err := checkSets(g, t.Sets); err != nil {
			return err
		}
		length = t.Sets.Length(g, t.Form)
	default:
		length = g.Length(t.Form)
	}
	err := errors.Join(checkLength("term", len(t.Values), length), checkValues("term", t.Values, 1))
	if err == nil && t.Matrix != nil {
		err = errors.Join(checkLength("matrix", len(t.Matrix), g.Classes*g.Classes), checkValues("matrix", t.Matrix, 1))
	}
	if err == nil && t.Form == energy.Kernel {
		err = errors.Join(checkLength("list of points", len(t.Points), g.Nodes*max(t.Dims, 1)), checkValues("list of points", t.Points, 0))
	}
	return err
}

func checkSets(g *energy.Graph, s *energy.Sets) error {
	if s == nil {
		return errors.New("its term has a form over sets, and no Sets")
	}
	first := s.First
	if len(first) == 0 {
		first = []int32{0}
	}
	if first[0] != 0 || int(first[len(first)-1]) != len(s.Nodes) || !slices.IsSorted(first) {
		return errors.New("its Sets' First must rise from 0 to the length of Nodes")
	}
	lastSet := make([]int32, g.Nodes) // that each node was seen in, counted from 1
	for set := range s.Count() {
		for _, node := range s.Members(set) {
			if node < 0 || int(node) >= g.Nodes {
				return fmt.Errorf("its set %d has node %d, of %d", set, node, g.Nodes)
			}
			if lastSet[node] == int32(set+1) {
				return fmt.Errorf("its set %d has node %d twice", set, node)
			}
			lastSet[node] = int32(set + 1)
		}
	}
	if s.Weights == nil {
		return nil
	}
	if slices.ContainsFunc(s.Weights, func(weight float32) bool { return weight < 0 }) {
		return errors.New("its Sets have a negative weight")
	}
	return cmp.Or(checkLength("list of weights", len(s.Weights), len(s.Nodes)), checkValues("list of weights", s.Weights, 0))
}

// checkTermGradients is for a solver's Backward.
func checkTermGradients(terms, gradients []energy.Term) error {
	if len(gradients) != len(terms) {
		return fmt.Errorf("it gave gradients for %d of %d terms", len(gradients), len(terms))
	}
	for i, gradient := range gradients {
		err := cmp.Or(
			checkLength("term gradient", len(gradient.Values), len(terms[i].Values)), checkValues("term gradient", gradient.Values, 0),
			checkLength("matrix gradient", len(gradient.Matrix), len(terms[i].Matrix)), checkValues("matrix gradient", gradient.Matrix, 0),
			checkLength("gradient for points", len(gradient.Points), len(terms[i].Points)), checkValues("gradient for points", gradient.Points, 0),
		)
		if err != nil {
			return err
		}
	}
	return nil
}
