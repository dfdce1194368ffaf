package message

import (
	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/parallel"
)

// A grid is swept in bands of rows, each of which follows the one above it from
// left to right, a tile at a time. Tiles lean to the left by a node for each row,
// so that a node comes after all its earlier neighbours, diagonal ones too.
// A volume's rows follow each other layer after layer.
const (
	bandRows = 16
	tileCols = 64
)

// sweep visits every node after its earlier neighbours, or backward after its
// later ones, so that the result is that of a visit in the order of their
// numbers. Grids use several threads. It folds visit's results in a fixed order.
func sweep(threads int, g *energy.Graph, backward bool, fold func(a, b float64) float64, visit func(worker int, r lanes.Run) float64) float64 {
	if g.Cell == 0 {
		return visit(0, lanes.Run{To: g.Nodes, Backward: backward})
	}
	cols, rows := g.Lattice().Cols(), g.Lattice().Rows()*g.Lattice().Layers()
	bands, tiles := (rows+bandRows-1)/bandRows, (cols+bandRows+tileCols-1)/tileCols
	results, done := make([]float64, bands), make([]chan struct{}, bands)
	for band := range done {
		done[band] = make(chan struct{}, tiles)
	}
	parallel.For(threads, bands, func(worker, band int) {
		defer close(done[band])
		var result float64
		for tile := -1; tile < tiles; tile++ {
			if band > 0 {
				<-done[band-1] // the band above has finished tile+1
			}
			if tile < 0 {
				continue
			}
			for lean := range min(bandRows, rows-band*bandRows) {
				start, left := (band*bandRows+lean)*cols, tile*tileCols-lean
				r := lanes.Run{From: start + max(0, left), To: start + min(cols, left+tileCols)}
				if backward {
					r = lanes.Run{From: g.Nodes - r.To, To: g.Nodes - r.From, Backward: true}
				}
				if r.From < r.To {
					result = fold(result, visit(worker, r))
				}
			}
			done[band] <- struct{}{}
		}
		results[band] = result
	})
	return foldAll(results, fold)
}

func foldAll(values []float64, fold func(a, b float64) float64) (result float64) {
	for _, v := range values {
		result = fold(result, v)
	}
	return result
}

func add(a, b float64) float64 { return a + b }

// sumOver adds up a value for each of n nodes or edges, in a fixed order.
func sumOver(threads, n int, value func(worker, i int) float64) float64 {
	const span = 256
	sums := make([]float64, (n+span-1)/span)
	parallel.Spans(threads, n, span, func(worker, from, to int) {
		var sum float64
		for i := from; i < to; i++ {
			sum += value(worker, i)
		}
		sums[from/span] = sum
	})
	return foldAll(sums, add)
}

// Limits say when to stop sweeping. An iteration is a sweep forward and one back.
type Limits struct {
	Iterations int
	Tolerance  float64
}

// prepare checks a problem, and orders its nodes by number.
func prepare(c *sdk.Call, p *energy.Problem) (*pairwise.Model, Order, error) {
	m, err := pairwise.New(p)
	if err != nil {
		return nil, Order{}, err
	}
	if err := m.RefuseKernels("message passing"); err != nil {
		return nil, Order{}, err
	}
	return m, NewOrder(c.Threads, pairwise.NewAdjacency(m.Graph), nil), m.CheckNodes()
}
