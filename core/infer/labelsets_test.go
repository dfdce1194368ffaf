package infer

import (
	"slices"
	"testing"

	"github.com/potts/potts/core/learn"
	"github.com/potts/potts/sdk/energy"
)

func TestALabelThatASetLeftOutStaysPossibleButNeverLeads(t *testing.T) {
	g, states := &energy.Graph{Nodes: 3, Classes: 3}, []int32{0, 1, 0}
	terms := []energy.Term{
		{Form: energy.NodeTable, Values: []float32{0, 2, 3, 5, 4, 0, 0, 1, 2}},
		{Form: energy.SetLabels, Values: []float32{0, 0, 500}, Sets: &energy.Sets{First: []int32{0, 2}, Nodes: []int32{0, 1}}},
	}
	beliefs := learn.Conditionals(g, terms, states)
	doubtLabelSets(beliefs, g, terms, states)
	if want := []float32{0, -2, -3 - exclusionMargin, -5, -4, -4 - exclusionMargin, 0, -1, -2}; !slices.Equal(beliefs, want) {
		t.Errorf("got %v, want %v", beliefs, want)
	}
}
