package mincut

import (
	"errors"
	"fmt"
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

var inf = float32(math.Inf(1))

func solve(t testing.TB, p *energy.Problem, threads int) energy.Solution {
	t.Helper()
	s, err := Solver{}.Solve(&sdk.Call{Threads: threads}, p)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestCostsOfEverySize(t *testing.T) {
	sizes := []float32{0, 1e-30, 1e-6, 1, 1, 1, 1, 1, 1, 1e9, 1e30, math.MaxFloat32, inf}
	for seed := range uint64(1500) {
		random := rand.New(rand.NewPCG(seed, 0))
		p := synthetic.Tables(random, 8, 10, 2, func() float32 { return sizes[random.IntN(len(sizes))] * (0.1 + 0.9*random.Float32()) })
		makeSubmodular(p)
		want := synthetic.Least(p, func(node int) [2]int32 { return [2]int32{0, int32(p.States(node) - 1)} })
		s, err := Solver{}.Solve(&sdk.Call{}, p)
		if math.IsInf(want, 1) && errors.Is(err, pairwise.ErrForbidden) {
			continue
		}
		if err != nil || s.Energy > want*(1+1e-12) {
			t.Fatalf("seed %d: energy %v, optimum %v, error %v", seed, s.Energy, want, err)
		}
	}
}

// makeSubmodular swaps the columns of each 2×2 table that favours unequal labels.
func makeSubmodular(p *energy.Problem) {
	offsets := p.EdgeOffsets()
	for edge := range p.Edges {
		table := p.Terms[1].Values[offsets[edge]:offsets[edge+1]]
		if len(table) == 4 && float64(table[0])+float64(table[3]) > float64(table[1])+float64(table[2]) {
			table[0], table[1], table[2], table[3] = table[1], table[0], table[3], table[2]
		}
	}
}

func scaled(p *energy.Problem, factor float32) *energy.Problem {
	out := &energy.Problem{Graph: p.Graph}
	for _, term := range p.Terms {
		term.Values = slices.Clone(term.Values)
		for i := range term.Values {
			term.Values[i] *= factor
		}
		out.Terms = append(out.Terms, term)
	}
	return out
}

func TestEveryPathGivesTheSameLabels(t *testing.T) {
	for _, scene := range []synthetic.Scene{
		{Cols: 201, Rows: 131, Neighbours: 4, Strength: 150},
		{Cols: 160, Rows: 128, Neighbours: 8, Strength: 500},
		{Cols: 1, Rows: 500, Neighbours: 8, Strength: 100},
		{Cols: 500, Rows: 1, Neighbours: 4, Strength: 100},
		{Cols: 1, Rows: 1, Neighbours: 4},
		{Cols: 45, Rows: 21, Layers: 19, Neighbours: 6, Strength: 100},
		{Cols: 17, Rows: 14, Layers: 25, Neighbours: 26, Strength: 30},
		{Cols: 30, Rows: 20, Layers: 5, Neighbours: 8, Strength: 100},
		{Cols: 2, Rows: 2, Layers: 300, Neighbours: 26, Strength: 30},
		{Cols: 1, Rows: 30, Layers: 30, Neighbours: 26, Strength: 100},
		{Cols: 40, Rows: 1, Layers: 30, Neighbours: 6, Strength: 100},
		{Cols: 40, Rows: 30, Neighbours: 6, Strength: 100},
	} {
		scene.Classes = 2
		p := scene.Problem(1)
		shuffled, numbers := synthetic.Shuffled(p)
		want := solve(t, shuffled, 3)
		states := make([]int32, p.Nodes)
		for node, number := range numbers {
			states[node] = want.States[number]
		}
		want.States = states
		bare := *p.Graph
		bare.Edges = nil
		if s := solve(t, &energy.Problem{Graph: &bare, Terms: scaled(p, 0x1p-9).Terms}, 1); !slices.Equal(s.States, want.States) {
			t.Errorf("%+v: other labels without the list of edges", scene)
		}
		for name, same := range map[string]*energy.Problem{"whole": p, "real": scaled(p, 0x1p-9), "large": scaled(p, 0x1p15), "general": synthetic.General(p)} {
			for _, threads := range []int{1, 3} {
				if s := solve(t, same, threads); !slices.Equal(s.States, want.States) || s.Energy != same.Energy(s.States) {
					t.Errorf("%+v, %s, %d threads: energy %v, of labels that cost %v against %v",
						scene, name, threads, s.Energy, p.Energy(s.States), want.Energy)
				}
			}
		}
	}
}

// Each of these lists has only the distances between nodes that a grid has.
func TestEdgeListsThatAreNearlyGrids(t *testing.T) {
	for name, change := range map[string]func(edges []energy.Edge){
		"reversed":          func(edges []energy.Edge) { edges[3] = energy.Edge{From: edges[3].To, To: edges[3].From} },
		"doubled":           func(edges []energy.Edge) { edges[3] = edges[4] },
		"doubled backwards": func(edges []energy.Edge) { edges[3] = energy.Edge{From: edges[4].To, To: edges[4].From} },
		"round a row":       func(edges []energy.Edge) { edges[3] = energy.Edge{From: 2, To: 3} },
		"round a layer":     func(edges []energy.Edge) { edges[3] = energy.Edge{From: 4, To: 7} },
	} {
		for seed := range uint64(10) {
			p := synthetic.General(synthetic.Scene{Cols: 3, Rows: 2, Layers: 2, Neighbours: 6, Classes: 2, Strength: 15}.Problem(seed))
			random := rand.New(rand.NewPCG(seed, 0))
			for i := range p.Terms[0].Values {
				p.Terms[0].Values[i] = float32(random.IntN(80))
			}
			change(p.Edges)
			if got, want := solve(t, p, 1).Energy, synthetic.Least(p, func(int) [2]int32 { return [2]int32{0, 1} }); got != want {
				t.Errorf("%s, seed %d: the energy is %v, not %v", name, seed, got, want)
			}
		}
	}
}

// The flows of all a hub's edges together are far more than an integer holds, and it loses its parent at every path.
func TestAHubOfHeavyEdges(t *testing.T) {
	const leaves = 20001
	p := &energy.Problem{Graph: &energy.Graph{Nodes: 1 + leaves, Classes: 2}}
	unary := make([]float32, 2*p.Nodes)
	for leaf := int32(1); leaf <= leaves; leaf++ {
		p.Edges, unary[2*leaf+1-leaf%2] = append(p.Edges, energy.Edge{To: leaf}), 3 // odd leaves like label 1
	}
	p.Terms = []energy.Term{{Form: energy.NodeTable, Values: unary}, {Form: energy.EdgeWeights, Values: slices.Repeat([]float32{2.5}, leaves)}}
	for _, threads := range []int{1, 3} {
		if s := solve(t, p, threads); s.States[0] != 1 || s.Energy != 2.5*(leaves/2) {
			t.Errorf("on %d threads the hub has label %d, and the energy is %v", threads, s.States[0], s.Energy)
		}
	}
}

func TestHardConstraintsOnAGrid(t *testing.T) {
	constrained := func(hard float32) *energy.Problem {
		p := synthetic.Scene{Cols: 60, Rows: 50, Neighbours: 4, Classes: 2, Strength: 300}.Problem(2)
		for i := 200; i < 5900; i += 97 {
			p.Terms[0].Values[i], p.Terms[1].Values[i] = hard, hard
		}
		return p
	}
	want := solve(t, constrained(1e7), 1)
	for _, hard := range []float32{1e12, 1e30, inf} {
		if s := solve(t, constrained(hard), 1); !slices.Equal(s.States, want.States) {
			t.Errorf("with constraints of %v the energy is %v, not %v", hard, s.Energy, want.Energy)
		}
	}
}

func TestTermsAreNotRoundedTogether(t *testing.T) {
	p := &energy.Problem{Graph: &energy.Graph{Nodes: 1, Classes: 2}, Terms: []energy.Term{
		{Form: energy.NodeTable, Values: []float32{1e9, 1e9}}, {Form: energy.NodeTable, Values: []float32{1, 0}},
	}}
	if s := solve(t, p, 1); s.States[0] != 1 {
		t.Errorf("energy %v", s.Energy)
	}
}

func BenchmarkGrid(b *testing.B) {
	for _, side := range []int{1024, 3240} {
		for _, strength := range []float64{200, 2000} {
			b.Run(fmt.Sprintf("side=%d/strength=%v", side, strength), func(b *testing.B) {
				p := synthetic.Scene{Cols: side, Rows: side, Neighbours: 4, Classes: 2, Strength: strength}.Problem(1)
				for b.Loop() {
					solve(b, p, runtime.GOMAXPROCS(0))
				}
			})
		}
	}
}
