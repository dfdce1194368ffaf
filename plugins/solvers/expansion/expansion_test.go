package expansion

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/potts/potts/plugins/solvers/internal/synthetic"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

var inf = float32(math.Inf(1))

func solve(t testing.TB, p *energy.Problem, threads int, thorough bool) energy.Solution {
	t.Helper()
	s, err := Solver{Iterations: 50, Thorough: thorough}.Solve(&sdk.Call{Threads: threads}, p)
	if err != nil || !s.Converged {
		t.Fatalf("converged: %v, error: %v", s.Converged, err)
	}
	return s
}

func TestNoExpansionImprovesAMetric(t *testing.T) {
	truncatedLinear := []float32{0, 1, 2, 2, 1, 0, 1, 2, 2, 1, 0, 1, 2, 2, 1, 0}
	for seed := range uint64(60) {
		p := synthetic.Scene{Cols: 3, Rows: 3, Neighbours: 4 + 4*int(seed%2), Classes: 4, Strength: float64(10 + seed)}.Problem(seed)
		if seed%3 == 0 {
			p.Terms[1].Matrix = truncatedLinear
		}
		if seed%5 == 0 {
			p = synthetic.General(p)
		}
		s := solve(t, p, 1, false)
		for label := range int32(p.Classes) {
			if least := synthetic.Least(p, func(node int) [2]int32 { return [2]int32{s.States[node], label} }); least < s.Energy {
				t.Fatalf("seed %d: expanding %d lowers %v to %v", seed, label, s.Energy, least)
			}
		}
	}
}

func TestAnyTablesNeverRise(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		p := synthetic.Tables(random, 15, 30, 5, func() float32 {
			if random.IntN(150) == 0 {
				return []float32{1e30, inf}[random.IntN(2)]
			}
			return float32(random.IntN(200) - 100)
		})
		p.Start = make([]int32, p.Nodes)
		for range 2 { // the second start is hard to improve on
			s := solve(t, p, 1, false)
			if before := p.Energy(p.Start); s.Energy > before {
				t.Fatalf("seed %d: from %v to %v", seed, before, s.Energy)
			}
			p.Start = s.States
		}
	}
}

func TestLargeGridsComeCloseToWholeMoves(t *testing.T) {
	for _, scene := range []synthetic.Scene{
		{Cols: 131, Rows: 97, Neighbours: 4, Classes: 5, Strength: 300},
		{Cols: 90, Rows: 110, Neighbours: 8, Classes: 4, Strength: 40},
		{Cols: 70, Rows: 66, Neighbours: 4, Classes: 70, Strength: 200},
		{Cols: 1, Rows: 5000, Neighbours: 8, Classes: 3, Strength: 300},
		{Cols: 35, Rows: 21, Layers: 18, Neighbours: 6, Classes: 4, Strength: 100},
		{Cols: 5, Rows: 33, Layers: 30, Neighbours: 26, Classes: 3, Strength: 20},
		{Cols: 50, Rows: 40, Layers: 3, Neighbours: 4, Classes: 3, Strength: 200},
	} {
		p := scene.Problem(1)
		quick, thorough := solve(t, p, 1, false), solve(t, p, 1, true)
		if thorough.Energy > quick.Energy || quick.Energy > 1.001*thorough.Energy {
			t.Errorf("%+v: energy %v, and %v when thorough", scene, quick.Energy, thorough.Energy)
		}
		p.Start = thorough.States
		if again := solve(t, p, 1, false); again.Energy > thorough.Energy {
			t.Errorf("%+v: from a start of %v to %v", scene, thorough.Energy, again.Energy)
		}
	}
}

func TestSmallGridsGetTheMovesOfAnyGraph(t *testing.T) {
	for _, scene := range []synthetic.Scene{
		{Cols: 32, Rows: 32, Neighbours: 4, Classes: 4, Strength: 70},
		{Cols: 9, Rows: 8, Layers: 7, Neighbours: 26, Classes: 5, Strength: 6},
	} {
		p := scene.Problem(3)
		if got, want := solve(t, p, 1, false), solve(t, synthetic.General(p), 1, false); !slices.Equal(got.States, want.States) {
			t.Errorf("%+v: energy %v, and %v as a general graph", scene, got.Energy, want.Energy)
		}
	}
}

// Where evidence is sparse, the best boundary may lie far from any that a confined move can see.
func TestThinGridsWithSparseEvidence(t *testing.T) {
	for _, scene := range []synthetic.Scene{
		{Cols: 5000, Rows: 1, Classes: 2}, {Cols: 1, Rows: 5000, Classes: 2}, {Cols: 2500, Rows: 2, Classes: 3},
	} {
		scene.Neighbours, scene.Strength = 4, 1
		p, random := scene.Problem(1), rand.New(rand.NewPCG(1, 1))
		unary, weights := p.Terms[0].Values, p.Terms[1].Values
		clear(unary)
		for range p.Nodes / 25 {
			unary[random.IntN(len(unary))] = float32(random.IntN(100))
		}
		for i := range weights {
			weights[i] = float32(random.IntN(100))
		}
		want := solve(t, p, 1, true).Energy
		if p.Classes == 2 { // a chain's optimum, by dynamic programming
			zero, one := unary[0], unary[1]
			for i, weight := range weights {
				zero, one = min(zero, one+weight)+unary[2*i+2], min(one, zero+weight)+unary[2*i+3]
			}
			want = float64(min(zero, one))
		}
		if got := solve(t, p, 1, false).Energy; got != want {
			t.Errorf("%+v: the energy is %v, not %v", scene, got, want)
		}
	}
}

func TestHardConstraintsOnALargeGrid(t *testing.T) {
	constrained := func(node, edge float32) *energy.Problem {
		p := synthetic.Scene{Cols: 80, Rows: 70, Neighbours: 4, Classes: 4, Strength: 400}.Problem(2)
		for i := 0; i < len(p.Edges); i += 97 {
			p.Terms[0].Values[i], p.Terms[1].Values[i] = node, edge
		}
		return p
	}
	want := solve(t, synthetic.General(constrained(1e6, 1e6)), 1, false).Energy
	for _, hard := range [][2]float32{{inf, 400}, {1e30, 1e30}, {inf, inf}, {1e9, 1e9}} {
		if s := solve(t, constrained(hard[0], hard[1]), 1, false); s.Energy > 1.002*want {
			t.Errorf("with constraints of %v the energy is %v, not about %v", hard, s.Energy, want)
		}
	}
}

func TestThreadsChangeNothing(t *testing.T) {
	for _, scene := range []synthetic.Scene{
		{Cols: 320, Rows: 240, Neighbours: 4, Classes: 4, Strength: 300},
		{Cols: 50, Rows: 30, Layers: 40, Neighbours: 6, Classes: 4, Strength: 100},
	} {
		p := scene.Problem(1)
		if !slices.Equal(solve(t, p, 1, false).States, solve(t, p, 3, false).States) {
			t.Errorf("%+v: one thread and three give different labels", scene)
		}
	}
}

func BenchmarkGrid(b *testing.B) {
	for _, side := range []int{260, 820} {
		for _, classes := range []int{5, 21} {
			b.Run(fmt.Sprintf("side=%d/classes=%d", side, classes), func(b *testing.B) {
				p := synthetic.Scene{Cols: side, Rows: side, Neighbours: 4, Classes: classes, Strength: 400}.Problem(1)
				for b.Loop() {
					solve(b, p, runtime.GOMAXPROCS(0), false)
				}
			})
		}
	}
}
