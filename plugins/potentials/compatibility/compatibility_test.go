package compatibility

import (
	"slices"
	"testing"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

func TestCostsFillASymmetricMatrix(t *testing.T) {
	g := &energy.Graph{Nodes: 2, Classes: 3, Edges: []energy.Edge{{From: 0, To: 1}}}
	term, err := (&compatibility{Costs: []float64{1, 2, 3}}).Term(&sdk.Call{}, g, nil)
	if want := []float32{0, 1, 2, 1, 0, 3, 2, 3, 0}; err != nil || !slices.Equal(term.Matrix, want) || term.Values[0] != 1 {
		t.Errorf("got %+v and error %v, want the matrix %v", term, err, want)
	}
}
