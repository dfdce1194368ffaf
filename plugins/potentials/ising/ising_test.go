package ising

import (
	"slices"
	"testing"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

// The energy −β·xᵢxⱼ goes from −β to +β when one label changes.
func TestALabelChangeCostsTwiceBeta(t *testing.T) {
	g := &energy.Graph{Nodes: 3, Classes: 2, Edges: energy.GridEdges(nil, 3, 1, 4)}
	term, err := (&ising{Beta: 0.75}).Term(&sdk.Call{}, g, nil)
	if err != nil || term.Matrix != nil || !slices.Equal(term.Values, []float32{1.5, 1.5}) {
		t.Errorf("got %+v and error %v", term, err)
	}
}
