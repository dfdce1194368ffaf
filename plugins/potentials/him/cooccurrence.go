package him

import (
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// Cooccurrence is the potential "cooccurrence".
var Cooccurrence = sdk.Potential[cooccurrence]("cooccurrence").Doc(`E4 of the Hierarchical Image Model: favours classes that occur together.
The score is a learned entry for each pair of classes within a node, and for each class of a parent with each of its child.`)

// cooccurrence is equation 6, with one symmetric matrix α for both sums:
//
//	E₄ = −Σₐ Σ_{i ≤ j ∈ cₐ} α(i, j) − Σ_{a, b = Pa(a)} Σ_{i ∈ cₐ, j ∈ c_b} α(i, j)
//
// A term has one form, so a node's own sum goes in the table of one of its edges.
type cooccurrence struct {
	Pairs []float64 `learn:"prior" doc:"the score of each pair of classes i ≥ j, at i(i+1)/2 + j"`
}

func pair(i, j uint8) int {
	high := int(max(i, j))
	return high*(high+1)/2 + int(min(i, j))
}

func (s *cooccurrence) Traits(sdk.Setup) sdk.Traits {
	return sdk.Traits{NoInputs: true, Form: energy.EdgeTables, Needs: needs}
}

func (s *cooccurrence) Fit(c *sdk.Call, _ *sdk.Data) error {
	s.Pairs = make([]float64, c.Classes*(c.Classes+1)/2)
	// A learner's steps go by the starting size, and so many numbers overfit unless the steps are small.
	for i := range c.Classes {
		for j := range i {
			s.Pairs[pair(uint8(i), uint8(j))] = -0.01
		}
	}
	return nil
}

// A set is the different classes of a state.
type set struct {
	all [energy.MaxParts]uint8
	n   int
}

func (s *set) classes() []uint8 { return s.all[:s.n] }

// within visits the pairs of the first sum.
func (s *set) within(visit func(pair int)) {
	for k, i := range s.classes() {
		for _, j := range s.all[:k+1] {
			visit(pair(i, j))
		}
	}
}

// A tabled graph has the set of each state, and for each node the edge that carries its own sum.
type tabled struct {
	*energy.Graph
	sets     []set
	carriers []int
	offsets  []int
}

func newTabled(g *energy.Graph) tabled {
	t := tabled{g, make([]set, len(g.Parts.States)), make([]int, g.Nodes), g.EdgeOffsets()}
	for i, state := range g.Parts.States {
		t.sets[i].all, t.sets[i].n = state.Present()
	}
	for edge, e := range g.Edges {
		t.carriers[e.From], t.carriers[e.To] = edge, edge
	}
	return t
}

// ends returns the sets of an edge's parent and child, and whether it carries their own sums.
func (t *tabled) ends(edge int) (parents, children []set, ownParent, ownChild bool) {
	from, to := int(t.Edges[edge].From), int(t.Edges[edge].To)
	return t.sets[t.Offset(from):t.Offset(from+1)], t.sets[t.Offset(to):t.Offset(to+1)], t.carriers[from] == edge, t.carriers[to] == edge
}

func (s *cooccurrence) Term(c *sdk.Call, g *energy.Graph, _ []raster.Field) (energy.Term, error) {
	t, term := newTabled(g), c.NewTerm(g, energy.EdgeTables)
	// A state is a row: an indicator for each class, its own cost, and a 1. Costs
	// is −α, and two entries that pair one end's own cost with the other's 1. So a
	// table is parents · costs · childrenᵀ.
	costs := kernel.NewMatrix(g.Classes+2, g.Classes+2)
	for i := range g.Classes {
		for j := range g.Classes {
			costs.Row(i)[j] = float32(-s.Pairs[pair(uint8(i), uint8(j))])
		}
	}
	costs.Row(g.Classes)[g.Classes+1], costs.Row(g.Classes + 1)[g.Classes] = 1, 1
	indicate := func(rows *kernel.Sparse, sets []set, own bool) {
		rows.Reset()
		for i := range sets {
			for _, class := range sets[i].classes() {
				rows.Add(int(class), 1)
			}
			if own {
				var sum float64
				sets[i].within(func(pair int) { sum += s.Pairs[pair] })
				rows.Add(g.Classes, float32(-sum))
			}
			rows.Add(g.Classes+1, 1)
			rows.EndRow()
		}
	}
	parallel.Spans(c.Threads, len(g.Edges), 32, func(_, from, to int) {
		var rows kernel.Sparse
		var scratch []float32
		for edge := from; edge < to; edge++ {
			parents, children, ownParent, ownChild := t.ends(edge)
			size := len(children) * costs.Cols
			scratch = append(scratch[:0], make([]float32, 2*size)...)
			byChild, byClass := kernel.View(scratch, len(children), costs.Cols), kernel.View(scratch[size:], costs.Cols, len(children))
			indicate(&rows, children, ownChild)
			rows.Mul(byChild, costs)
			for i := range children {
				for class, cost := range byChild.Row(i) {
					byClass.Data[class*len(children)+i] = cost
				}
			}
			indicate(&rows, parents, ownParent)
			rows.Mul(kernel.View(term.Values[t.offsets[edge]:], len(parents), len(children)), byClass)
		}
	})
	return term, nil
}

func (s *cooccurrence) Backward(_ *sdk.Call, g *energy.Graph, _ []raster.Field, _, grad energy.Term, into sdk.Gradient[cooccurrence]) error {
	t := newTabled(g)
	for edge := range g.Edges {
		table := grad.Values[t.offsets[edge]:t.offsets[edge+1]]
		if allZero(table) {
			continue
		}
		parents, children, ownParent, ownChild := t.ends(edge)
		for at, gradient := range table {
			if gradient == 0 {
				continue
			}
			parent, child := &parents[at/len(children)], &children[at%len(children)]
			add := func(pair int) { into.Parameters.Pairs[pair] -= float64(gradient) }
			for _, i := range parent.classes() {
				for _, j := range child.classes() {
					add(pair(i, j))
				}
			}
			if ownParent {
				parent.within(add)
			}
			if ownChild {
				child.within(add)
			}
		}
	}
	return nil
}
