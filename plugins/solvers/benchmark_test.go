package solvers

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/potts/potts/plugins/solvers/bp"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/plugins/solvers/internal/synthetic"
	"github.com/potts/potts/plugins/solvers/meanfield"
	"github.com/potts/potts/plugins/solvers/tree"
	"github.com/potts/potts/plugins/solvers/trws"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

// run times a solver on as many threads as -cpu says.
func run(b *testing.B, s solver, p *energy.Problem) {
	for b.Loop() {
		if _, err := s.Solve(&sdk.Call{Threads: runtime.GOMAXPROCS(0)}, p); err != nil {
			b.Fatal(err)
		}
	}
}

// onScenes runs a benchmark on synthetic grids of three sizes, with costs in nats.
func onScenes(b *testing.B, benchmark func(*testing.B, *energy.Problem)) {
	for _, s := range []synthetic.Scene{{Cols: 320, Rows: 213, Classes: 21}, {Cols: 640, Rows: 480, Classes: 5}, {Cols: 2000, Rows: 1500, Classes: 5}} {
		s.Neighbours, s.Strength = 4, 200
		b.Run(fmt.Sprintf("%dx%dx%d", s.Cols, s.Rows, s.Classes), func(b *testing.B) { benchmark(b, pairwise.Tempered(s.Problem(1), 100)) })
	}
}

func BenchmarkTRWS(b *testing.B) {
	onScenes(b, func(b *testing.B, p *energy.Problem) { run(b, trws.Solver{Iterations: 30}, p) })
}

func BenchmarkBP(b *testing.B) {
	onScenes(b, func(b *testing.B, p *energy.Problem) {
		p.Want = energy.WantEdgeMarginals
		run(b, bp.Solver{Iterations: 10, Temperature: 1}, p)
	})
}

// withKernels replaces a grid's edge terms by kernels of 3 pixels, and of 80
// pixels and three colours, which are the costs of the first three labels.
func withKernels(p *energy.Problem) *energy.Problem {
	near := energy.Term{Form: energy.Kernel, Values: []float32{3}, Dims: 2}
	alike := energy.Term{Form: energy.Kernel, Values: []float32{10}, Dims: 5}
	for node := range p.Nodes {
		x, y, colour := float32(node%p.Width), float32(node/p.Width), p.Terms[0].Values[node*p.Classes:]
		near.Points = append(near.Points, x/3, y/3)
		alike.Points = append(alike.Points, x/80, y/80, 2*colour[0], 2*colour[1], 2*colour[2])
	}
	return &energy.Problem{Graph: p.Graph, Terms: []energy.Term{p.Terms[0], near, alike}}
}

func BenchmarkMeanField(b *testing.B) {
	onScenes(b, func(b *testing.B, p *energy.Problem) {
		run(b, meanfield.Solver{Iterations: 5, Temperature: 1}, withKernels(p))
	})
}

// BenchmarkTree solves a quad-tree of 341 nodes with 75 states and three terms of edge tables.
func BenchmarkTree(b *testing.B) {
	g := &energy.Graph{Nodes: 341, Classes: 75}
	for child := int32(1); int(child) < g.Nodes; child++ {
		g.Edges = append(g.Edges, energy.Edge{From: (child - 1) / 4, To: child})
	}
	p, random := &energy.Problem{Graph: g}, rand.New(rand.NewPCG(1, 1))
	for _, form := range []energy.Form{energy.NodeTable, energy.EdgeTables, energy.EdgeTables, energy.EdgeTables} {
		values := make([]float32, g.Length(form))
		for i := range values {
			values[i] = random.Float32()
		}
		p.Terms = append(p.Terms, energy.Term{Form: form, Values: values})
	}
	run(b, tree.Solver{}, p)
}
