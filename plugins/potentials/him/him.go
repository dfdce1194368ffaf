// Package him holds the six potentials of the Hierarchical Image Model (Zhu,
// Chen, Lin, Lin and Yuille, NIPS 2008, section 2.1), one equation a file:
//
//	E1  template-evidence  evidence.go      equation 3
//	E2  template-contrast  contrast.go      equation 4
//	E3  consistency        consistency.go   equation 5
//	E4  cooccurrence       cooccurrence.go  equation 6, with a learned matrix
//	    template-sets      sets.go          equation 6, with counted matrices
//	E5  template-prior     priors.go
//	E6  template-class     priors.go
//
// Each gives a state, or a parent's and a child's, a score ψ, and its energy is
// −α·ψ. The paper has one α for each term. Here each level may have its own.
// All but E1 and E4 start weak, since they wear thin objects away; a learner may raise them.
// They work on any graph with [energy.Parts] whose edges run from parent to
// child, and are listed from the root down.
package him

import (
	"errors"
	"slices"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
)

var needs = []sdk.Property{sdk.PartStates}

// A scorer writes ψ for the states of one node, or the pairs of states of one
// edge, over zeros. Each goroutine has its own.
type scorer func(item int, scores []float32)

// A linear term is −α·ψ, where α has a weight for each level or one for all.
type linear struct {
	g         *energy.Graph
	form      energy.Form
	alpha     []float64
	newScorer func() scorer
}

// items returns where the values of each node or edge start, and then their length.
func (l linear) items() []int {
	if l.form == energy.EdgeTables {
		return l.g.EdgeOffsets()
	}
	offsets := make([]int, l.g.Nodes+1)
	for node := range offsets {
		offsets[node] = l.g.Offset(node)
	}
	return offsets
}

// weightOf says which weight a node has, or an edge by its parent.
func (l linear) weightOf(item int) int {
	if l.form == energy.EdgeTables {
		item = int(l.g.Edges[item].From)
	}
	return min(int(l.g.Parts.Boxes[item].Level), len(l.alpha)-1)
}

// each calls visit for every item, with a function that scores it.
func (l linear) each(c *sdk.Call, visit func(item, from, to int, score func(scores []float32))) {
	offsets, scorers := l.items(), make([]scorer, max(c.Threads, 1))
	parallel.For(c.Threads, len(offsets)-1, func(worker, item int) {
		visit(item, offsets[item], offsets[item+1], func(scores []float32) {
			if scorers[worker] == nil {
				scorers[worker] = l.newScorer()
			}
			scorers[worker](item, scores)
		})
	})
}

func (l linear) term(c *sdk.Call) energy.Term {
	term := c.NewTerm(l.g, l.form)
	l.each(c, func(item, from, to int, score func([]float32)) {
		if alpha, costs := l.alpha[l.weightOf(item)], term.Values[from:to]; alpha != 0 {
			score(costs)
			kernel.Scale(costs, float32(-alpha), costs)
		}
	})
	return term
}

// backward adds the gradient for α to into. A perceptron's gradient is zero
// wherever it got the state right, and those items are not scored again.
func (l linear) backward(c *sdk.Call, grad energy.Term, into []float64) {
	products := make([]float32, max(l.g.Nodes, len(l.g.Edges)))
	l.each(c, func(item, from, to int, score func([]float32)) {
		if values := grad.Values[from:to]; !allZero(values) {
			scores := make([]float32, len(values))
			score(scores)
			products[item] = kernel.Dot(values, scores)
		}
	})
	for item, product := range products {
		if product != 0 {
			into[l.weightOf(item)] -= float64(product)
		}
	}
}

func allZero(values []float32) bool { return kernel.Dot(values, values) == 0 }

// levelsOf is the depth of the training images' hierarchies.
func levelsOf(data *sdk.Data) (levels int, err error) {
	err = data.Train.Examples(sdk.Pass{Images: 1}, func(batch []sdk.Example) error {
		for _, e := range batch {
			levels = max(levels, e.Graph.Parts.Levels())
		}
		return nil
	})
	if err == nil && levels == 0 {
		err = errors.New("there are no training images")
	}
	return levels, err
}

// startWeights returns n equal weights, or only one unless they are per level.
func startWeights(n int, perLevel bool, weight float64) []float64 {
	if !perLevel {
		n = 1
	}
	return slices.Repeat([]float64{weight}, max(n, 1))
}
