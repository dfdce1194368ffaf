package solvers

import (
	"math"
	"slices"
	"testing"

	"github.com/potts/potts/plugins/solvers/bp"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/plugins/solvers/internal/synthetic"
	"github.com/potts/potts/plugins/solvers/trws"
	"github.com/potts/potts/sdk/energy"
)

// TestFastPathsMatchTheGeneralOne holds the tiled sweep over vectors of Potts
// messages to a plain one over tables, on grids too large for brute force.
func TestFastPathsMatchTheGeneralOne(t *testing.T) {
	for neighbours, layers := range map[int]int{4: 1, 8: 1, 6: 2, 26: 7} {
		scene := synthetic.Scene{Cols: 135, Rows: 35 / layers, Layers: layers, Neighbours: neighbours, Classes: 3, Strength: 400 / float64(neighbours)}
		fast := pairwise.Tempered(scene.Problem(2), 128)
		slow := synthetic.General(fast)
		slow.Terms = slices.Clone(fast.Terms)
		slow.Terms[1].Matrix = []float32{0, 1, 1, 1, 0, 1, 1, 1, 0}
		for _, s := range []solver{trws.Solver{Iterations: 2}, bp.Solver{Iterations: 2, Temperature: 1}} {
			var answers [2]energy.Solution
			for i, p := range []*energy.Problem{fast, slow} {
				var err error
				answers[i], err = (entrant{solver: s}).solve(2, p)
				if err != nil {
					t.Fatal(err)
				}
			}
			a, b := answers[0], answers[1]
			if a.Bound == nil {
				a.Bound, b.Bound = a.LogZ, b.LogZ
			}
			near := func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-4 }
			if math.Abs(*a.Bound-*b.Bound) > slack(*b.Bound) || !slices.EqualFunc(a.Marginals, b.Marginals, near) {
				t.Errorf("%T with %d neighbours: %v and %v, or the marginals differ", s, neighbours, *a.Bound, *b.Bound)
			}
		}
	}
}
