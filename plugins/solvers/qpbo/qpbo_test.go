package qpbo

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/plugins/solvers/internal/synthetic"
	"github.com/potts/potts/plugins/solvers/trws"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

func TestFusionAgainstEveryMixture(t *testing.T) {
	random, undecided := rand.New(rand.NewPCG(1, 1)), 0
	for range 300 {
		p := synthetic.Tables(random, 9, 24, 4, func() float32 { return float32(random.IntN(9) - 4) }) // whole costs make ties
		first, second := make([]int32, p.Nodes), make([]int32, p.Nodes)
		for node := range p.Nodes {
			first[node], second[node] = random.Int32N(int32(p.States(node))), random.Int32N(int32(p.States(node)))
		}
		f, err := Fuse(&sdk.Call{}, pairwise.Gather(p), first, second)
		if err != nil {
			t.Fatal(err)
		}
		least := synthetic.Least(p, func(node int) [2]int32 { return [2]int32{first[node], second[node]} })
		if fused := p.Energy(f.States); f.Bound > least || fused > p.Energy(first) || !slices.Contains(f.Decided, 0) && f.Bound != fused {
			t.Fatalf("%+v costs %v; the first labelling costs %v, and the best mixture %v", f, fused, p.Energy(first), least)
		}
		undecided += 1 - int(slices.Min(f.Decided))
		other := random.IntN(p.Nodes)
		contradicting := synthetic.Least(p, func(node int) [2]int32 {
			if opposite := first[node] + second[node] - f.States[node]; node == other {
				return [2]int32{opposite, opposite}
			}
			return [2]int32{first[node], second[node]}
		})
		if f.Decided[other] == 1 && first[other] != second[other] && contradicting <= least {
			t.Fatalf("node %d is decided in %+v, but a best mixture has its other state", other, f)
		}
	}
	if undecided < 30 || undecided > 270 {
		t.Errorf("%d of the fusions left a node undecided, so one of the two cases is hardly tested", undecided)
	}
}

func TestTheBoundIsThatOfTheLinearRelaxation(t *testing.T) {
	random, c := rand.New(rand.NewPCG(2, 2)), &sdk.Call{}
	for range 10 {
		p := synthetic.Tables(random, 40, 120, 2, random.Float32)
		roof, err := Solver{}.Solve(c, p)
		passed, errPassing := trws.Solver{Iterations: 2000}.Solve(c, p) // with two labels it converges to that too
		if err != nil || errPassing != nil || math.Abs(*roof.Bound-*passed.Bound) > 1e-4 {
			t.Fatalf("%+v, %v; trws gives %+v, %v", roof, err, passed, errPassing)
		}
	}
}

func TestRepellingEdgesWithoutAnOddCycleAreSolved(t *testing.T) {
	const side = 5
	g := &energy.Graph{Nodes: side * side, Classes: 2, Edges: energy.GridEdges(nil, side, side, 4)}
	unary := make([]float32, 2*g.Nodes)
	unary[0] = 1
	s, err := Solver{}.Solve(&sdk.Call{}, &energy.Problem{Graph: g, Terms: []energy.Term{
		{Form: energy.NodeTable, Values: unary}, {Form: energy.EdgeWeights, Values: slices.Repeat([]float32{-1}, len(g.Edges))},
	}})
	if err != nil || s.Energy != -float64(len(g.Edges)) || *s.Bound != s.Energy || slices.Contains(s.Persistent, 0) {
		t.Errorf("%+v, %v", s, err)
	}
}
