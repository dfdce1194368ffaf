package prior

import (
	"math"
	"slices"
	"testing"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

func TestRareClassesCostLessButAbsentOnesDoNot(t *testing.T) {
	s := prior{Balance: 0.5}
	if err := s.Fit(nil, &sdk.Data{Train: sdk.Split{Labelled: []int64{100, 400, 0}}}); err != nil {
		t.Fatal(err)
	}
	term, err := s.Term(&sdk.Call{}, &energy.Graph{Nodes: 2, Classes: 3}, nil)
	if want := []float32{-math.Ln2, 0, 0, -math.Ln2, 0, 0}; err != nil || !slices.Equal(term.Values, want) {
		t.Errorf("got %v, %v; want %v", term.Values, err, want)
	}
}
