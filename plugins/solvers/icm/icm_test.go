package icm

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/plugins/solvers/internal/synthetic"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

func solve(t testing.TB, p *energy.Problem, threads int) energy.Solution {
	t.Helper()
	s, err := Solver{Iterations: 100}.Solve(&sdk.Call{Threads: threads}, p)
	if err != nil || !s.Converged {
		t.Fatalf("converged: %v, error: %v", s.Converged, err)
	}
	return s
}

func TestNoSingleChangeHelps(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		p := synthetic.Tables(random, 12, 25, 4, func() float32 {
			if random.IntN(100) == 0 {
				return float32(math.Inf(1))
			}
			return float32(random.IntN(40) - 20)
		})
		if seed%2 == 0 {
			p = synthetic.Scene{Cols: 5, Rows: 4, Neighbours: 4 + 4*random.IntN(2), Classes: 3, Strength: 60}.Problem(seed)
		}
		p.Start = make([]int32, p.Nodes)
		s := solve(t, p, 1)
		if start := p.Energy(p.Start); s.Energy > start || slices.Max(p.Start) != 0 {
			t.Fatalf("seed %d: energy %v from %v, and the start is now %v", seed, s.Energy, start, p.Start)
		}
		for node := range p.Nodes {
			other := slices.Clone(s.States)
			for other[node] = 0; int(other[node]) < p.States(node); other[node]++ {
				if p.Energy(other) < s.Energy {
					t.Fatalf("seed %d: node %d is better in state %d", seed, node, other[node])
				}
			}
		}
	}
}

func TestCodingSetsOfAGridAreAChessboard(t *testing.T) {
	p := synthetic.Scene{Cols: 4, Rows: 2, Neighbours: 4, Classes: 2}.Problem(0)
	sets := pairwise.NewAdjacency(p.Graph).IndependentSets()
	if !slices.EqualFunc(sets, [][]int32{{0, 2, 5, 7}, {1, 3, 4, 6}}, slices.Equal) {
		t.Errorf("sets = %v", sets)
	}
}

func BenchmarkGrid(b *testing.B) {
	p := synthetic.Scene{Cols: 640, Rows: 480, Neighbours: 4, Classes: 8, Strength: 200}.Problem(1)
	for b.Loop() {
		solve(b, p, runtime.GOMAXPROCS(0))
	}
}
