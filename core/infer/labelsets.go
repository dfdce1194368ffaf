package infer

import (
	"slices"

	"github.com/potts/potts/core/learn"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/protocol"
)

// The energy counts each node as fresh evidence, so it is all but certain that a label which a
// large set left out is not there. Yet such a set is wrong now and then, and for many nodes at once.
// So a label that was left out keeps the odds against the node's own that it would have without
// label costs, though no better than even, less exclusionMargin.
const exclusionMargin = 0.5 // in nats; from 0 to 1 it predicts held-out photographs about equally well

func (d *Decoder) hasLabelSets() bool {
	return slices.ContainsFunc(d.Program.Pipeline.OfKind(protocol.Kind_KIND_POTENTIAL), func(step *pipeline.Step) bool {
		return d.Program.Step(step).Traits.Form == protocol.Form_FORM_SET_LABELS
	})
}

// doubtLabelSets raises the beliefs, which are laid out like a node table, in the labels that sets do not use.
func doubtLabelSets(beliefs []float32, g *energy.Graph, terms []energy.Term, states []int32) {
	isLabelSets := func(t energy.Term) bool { return t.Form == energy.SetLabels }
	free := learn.Conditionals(g, slices.DeleteFunc(slices.Clone(terms), isLabelSets), states)
	for _, t := range terms {
		for set := 0; isLabelSets(t) && set < t.Sets.Count(); set++ {
			nodes := t.Sets.Members(set)
			unused := unusedLabels(g.Classes, nodes, states)
			for _, node := range nodes {
				row, freeRow, own := beliefs[g.Offset(int(node)):], free[g.Offset(int(node)):], states[node]
				for _, label := range unused {
					if least := row[own] + min(0, freeRow[label]-freeRow[own]) - exclusionMargin; least > row[label] {
						row[label] = least
					}
				}
			}
		}
	}
}

func unusedLabels(classes int, nodes, states []int32) (unused []int) {
	used := make([]bool, classes)
	for _, node := range nodes {
		used[states[node]] = true
	}
	for label := range used {
		if !used[label] {
			unused = append(unused, label)
		}
	}
	return unused
}
