package learn

import (
	"slices"

	"github.com/potts/potts/sdk/energy"
)

func countLabelled(g *energy.Graph) (nodes int) {
	for _, truth := range g.Truth {
		if truth != energy.Unknown {
			nodes++
		}
	}
	return nodes
}

// withoutUnlabelled returns a copy of a problem in which no term joins an unlabelled node to another node.
func withoutUnlabelled(p energy.Problem) energy.Problem {
	if !slices.Contains(p.Truth, energy.Unknown) {
		return p
	}
	p.Terms = slices.Clone(p.Terms)
	for t := range p.Terms {
		switch term := &p.Terms[t]; term.Form {
		case energy.NodeTable:
		case energy.SetLabels, energy.SetPotts:
			term.Sets = labelledSets(p.Graph, term.Sets)
		default:
			term.Values = slices.Clone(term.Values)
			clearUnlabelled(term.Values, p.Graph, term)
		}
	}
	return p
}

func labelledSets(g *energy.Graph, all *energy.Sets) *energy.Sets {
	kept := &energy.Sets{First: []int32{0}}
	for set := range all.Count() {
		for i := all.First[set]; i < all.First[set+1]; i++ {
			if g.Truth[all.Nodes[i]] == energy.Unknown {
				continue
			}
			kept.Nodes = append(kept.Nodes, all.Nodes[i])
			if all.Weights != nil {
				kept.Weights = append(kept.Weights, all.Weights[i])
			}
		}
		kept.First = append(kept.First, int32(len(kept.Nodes)))
	}
	return kept
}

// clearUnlabelled zeroes the weight or table of each edge, and the table of each set, that has
// an unlabelled node. values are laid out like the term's, or nil.
func clearUnlabelled(values []float32, g *energy.Graph, term *energy.Term) {
	next := func(nodes ...int32) {
		length, unlabelled := 1, false
		for _, node := range nodes {
			if term.Form != energy.EdgeWeights {
				length *= g.States(int(node))
			}
			unlabelled = unlabelled || g.Truth[node] == energy.Unknown
		}
		if unlabelled {
			clear(values[:length])
		}
		values = values[length:]
	}
	switch {
	case values == nil:
	case term.Form == energy.EdgeWeights || term.Form == energy.EdgeTables:
		for _, e := range g.Edges {
			next(e.From, e.To)
		}
	case term.Form == energy.SetTables:
		for set := range term.Sets.Count() {
			next(term.Sets.Members(set)...)
		}
	}
}
