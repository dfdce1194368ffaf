package conform

import (
	"math/rand/v2"
	"slices"

	"github.com/potts/potts/sdk/energy"
)

// term is a random term that favours equal labels, so that any solver of its form can take it.
func (s Scene) term(g *energy.Graph, form energy.Form, random *rand.Rand) energy.Term {
	if form.OverSets() {
		return setTerm(g, form, random)
	}
	t := energy.Term{Form: form, Values: randomCosts(g.Length(form), random)}
	if form == energy.Kernel {
		t.Points, t.Dims = slices.Clone(g.Pool(s.Image)), s.Image.Channels
	}
	if form == energy.EdgeTables {
		offsets := g.EdgeOffsets()
		for edge, e := range g.Edges {
			table, cols, weight := t.Values[offsets[edge]:offsets[edge+1]], g.States(int(e.To)), random.Float32()
			for i := range table {
				if i/cols == i%cols {
					table[i] = 0
				} else {
					table[i] = weight
				}
			}
		}
	}
	return t
}

// setTerm has a set for each three nodes in a row.
func setTerm(g *energy.Graph, form energy.Form, random *rand.Rand) energy.Term {
	const size = 3
	t := energy.Term{Form: form, Sets: &energy.Sets{First: []int32{0}}}
	for node := int32(0); int(node)+size <= g.Nodes; node += size {
		t.Sets.Add(node, node+1, node+2)
	}
	t.Values = randomCosts(t.Sets.Length(g, form), random)
	if form == energy.SetLabels {
		t.Matrix = randomCosts(g.Classes*g.Classes, random)
	}
	return t
}

func randomCosts(n int, random *rand.Rand) []float32 {
	const least = 0.02 // the check of gradients must not step below zero, which some forms forbid
	costs := make([]float32, n)
	for i := range costs {
		costs[i] = least + random.Float32()
	}
	return costs
}
