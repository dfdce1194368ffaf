package potts_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/potts/potts"
)

// Smooth a row of four nodes, whose third slightly prefers another label than its neighbours.
func ExampleEngine_Solve() {
	ctx := context.Background()
	engine, err := potts.Start(ctx, potts.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()

	unary := []float32{0, 5, 0, 5, 1, 0, 0, 5} // each node's costs of labels 0 and 1
	grid, err := potts.NewGrid(potts.Grid{Unary: potts.ArrayOf(unary, 1, 4, 2), Right: potts.Scalar(2)})
	if err != nil {
		log.Fatal(err)
	}
	solution, err := engine.Solve(ctx, grid, potts.SolveOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(solution.Labels, solution.Energy, *solution.Gap)
	// Output: [0 0 0 0] 1 0
}

func TestManyGoroutinesSolveOneChainAsGridAndAsGraph(t *testing.T) {
	const nodes = 12
	random := rand.New(rand.NewPCG(1, 1))
	var unary, right []float64
	var factors []potts.Factor
	var labels []int
	for node := range nodes {
		labels, unary = append(labels, 2), append(unary, random.Float64(), random.Float64())
		factors = append(factors, potts.Factor{Nodes: []int{node}, Costs: unary[2*node:][:2]})
		if node > 0 {
			weight := random.Float64()
			right, factors = append(right, weight), append(factors, potts.Factor{Nodes: []int{node - 1, node}, Costs: []float64{0, weight, weight, 0}})
		}
	}
	zero, one := unary[0], unary[1] // the least energies so far, by dynamic programming
	for i, weight := range right {
		zero, one = min(zero, one+weight)+unary[2*i+2], min(one, zero+weight)+unary[2*i+3]
	}

	engine := start(t, potts.Options{})
	var solving sync.WaitGroup
	grid := potts.Grid{Unary: potts.ArrayOf(unary, 1, nodes, 2), Right: potts.ArrayOf(right, 1, nodes-1)}
	for _, p := range []*potts.Problem{must(potts.NewGrid(grid)), must(potts.NewGraph(labels, factors))} {
		for _, solver := range []string{"", "mincut", "tree", "{use: trws, iterations: 50}"} {
			solving.Go(func() {
				got, err := engine.Solve(t.Context(), p, potts.SolveOptions{Solver: solver})
				if err != nil || len(got.Labels) != nodes || max(got.Energy-min(zero, one), min(zero, one)-got.Energy) > 1e-12 {
					t.Errorf("%q gave %+v, %v; the optimum is %v", solver, got, err, min(zero, one))
				}
			})
		}
	}
	solving.Wait()
}

func TestSolveRefusesWithTypedErrors(t *testing.T) {
	const side = 1000
	engine := start(t, potts.Options{Memory: 100e6})
	grid := must(potts.NewGrid(potts.Grid{Unary: potts.ArrayOf(make([]uint8, 2*side*side), side, side, 2), Right: potts.Scalar(1), Down: potts.Scalar(1)}))
	_, err := engine.Solve(t.Context(), grid, potts.SolveOptions{})
	if refusal, ok := errors.AsType[*potts.MemoryError](err); !ok || refusal.Needed <= refusal.Budget {
		t.Errorf("too little memory gave %v", err)
	}
	_, err = engine.Solve(t.Context(), grid, potts.SolveOptions{Solver: "expanson"})
	if _, ok := errors.AsType[*potts.SolverError](err); !ok {
		t.Errorf("a misspelt solver gave %v", err)
	}
}

// BenchmarkSmallGrid is mostly the cost of a call.
func BenchmarkSmallGrid(b *testing.B) {
	const side = 32
	engine := must(potts.Start(b.Context(), potts.Options{}))
	defer engine.Close()
	random, unary := rand.New(rand.NewPCG(1, 1)), make([]float64, 2*side*side)
	for i := range unary {
		unary[i] = random.Float64()
	}
	for b.Loop() {
		grid := potts.Grid{Unary: potts.ArrayOf(unary, side, side, 2), Right: potts.Scalar(0.1), Down: potts.Scalar(0.1)}
		must(engine.Solve(b.Context(), must(potts.NewGrid(grid)), potts.SolveOptions{}))
	}
}
