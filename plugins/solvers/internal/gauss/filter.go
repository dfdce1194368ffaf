// Package gauss sums values over all pairs of points under a Gaussian kernel,
// in time that grows in proportion to the number of points.
package gauss

import (
	"fmt"

	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
)

// A Filter gives each node i the sum over the other nodes j of k(i,j)/√(dᵢdⱼ)
// times j's padded row of values, with k and d as in [energy.Kernel].
//
// It works a block at a time, so that a caller can read one round's sums, make
// new values and hand them in while the block is still in the cache.
type Filter interface {
	// Splat takes in a block's values for the next round.
	Splat(b Block, values kernel.Matrix)
	// Blur starts a round, once every block has been splatted.
	Blur()
	// AddSums adds scale times a block's sums to dst. values are the block's own
	// in this round, none negative.
	AddSums(dst kernel.Matrix, scale float32, b Block, values kernel.Matrix)

	// The rest is for [Backward], whose values may be negative.

	// blurTransposed is Blur with k(j,i) for k(i,j). An approximate filter is not quite symmetric.
	blurTransposed()
	// slice writes a block's sums, in which each node also counts its own values with some weight.
	slice(dst kernel.Matrix, b Block)
	// node returns that weight, and one over the root of the node's degree.
	node(i int) (own, scale float32)
}

// A Cutter is a filter that can weigh a labelling in much less than a round.
type Cutter interface {
	// Cut is the weight of all pairs of nodes whose labels differ. No block may
	// have been splatted since the last round began.
	Cut(labels []int32) float64
}

// The limits of a kernel's points.
const (
	mostDims          = lanes.MostDims
	largestCoordinate = 1e8
)

// New returns the best filter for a Kernel term, for rows of the given width:
// exact for a few nodes, separable for a narrow kernel on a grid's positions,
// and otherwise the permutohedral lattice's approximation.
func New(l *Layout, t energy.Term, width int) (Filter, error) {
	if t.Dims > mostDims {
		return nil, fmt.Errorf("it has %d dimensions, and the limit is %d; give its potential inputs with fewer channels", t.Dims, mostDims)
	}
	if t.Dims < 1 || len(t.Points) != l.Nodes*t.Dims {
		return nil, fmt.Errorf("it has %d coordinates in %d dimensions for %d nodes", len(t.Points), t.Dims, l.Nodes)
	}
	if largest := lanes.LargestMagnitude(t.Points); !(largest <= largestCoordinate) {
		return nil, fmt.Errorf("a point has a coordinate of size %v, and the limit is %v; check the kernel's inputs and widths", largest, largestCoordinate)
	}
	points := kernel.View(t.Points, l.Nodes, t.Dims)
	if l.Nodes <= mostExactNodes {
		return newExact(l, points, width), nil
	}
	if f := newSeparable(l, points, width); f != nil {
		return f, nil
	}
	return newLattice(l, points, width), nil
}

// A Layout cuts a graph's nodes into blocks, which fit the first-level cache,
// and groups the blocks into bands. One thread does all of a band, in order, and
// the bands do not depend on the number of threads.
type Layout struct {
	*energy.Graph
	Threads   int
	Arena     *pages.Arena // holds the filters' arrays
	bandNodes int
}

// BlockNodes is the number of nodes in every block but the last.
const BlockNodes = 64

// A Block is the nodes [From, To), and the thread that is working on them.
type Block struct{ Worker, From, To int }

// Rows is the block's part of a matrix that has a row for every node.
func (b Block) Rows(all kernel.Matrix) kernel.Matrix { return all.RowSpan(b.From, b.To) }

// NewLayout lays out a graph.
func NewLayout(threads int, a *pages.Arena, g *energy.Graph) *Layout {
	// More bands would suit more threads, but each repeats its neighbours' vertices.
	const leastBandNodes, mostBands = 32768, 8
	l := &Layout{Graph: g, Threads: max(1, threads), Arena: a}
	bands := min(max(1, g.Nodes/leastBandNodes), mostBands)
	l.bandNodes = max(1, kernel.DivideUp(l.Blocks(), bands)) * BlockNodes
	return l
}

// Blocks is the number of blocks.
func (l *Layout) Blocks() int { return kernel.DivideUp(l.Nodes, BlockNodes) }

// Bands is the number of bands.
func (l *Layout) Bands() int { return kernel.DivideUp(l.Nodes, l.bandNodes) }

// Band is the number of a block's band.
func (l *Layout) Band(b Block) int { return b.From / l.bandNodes }

// Each visits every block.
func (l *Layout) Each(visit func(Block)) {
	parallel.Spans(l.Threads, l.Nodes, l.bandNodes, func(worker, from, to int) {
		for ; from < to; from += BlockNodes {
			visit(Block{worker, from, min(from+BlockNodes, to)})
		}
	})
}

// Scratch returns a block of rows for each thread.
func (l *Layout) Scratch(width int) []kernel.Matrix {
	blocks := make([]kernel.Matrix, l.Threads)
	for i := range blocks {
		blocks[i] = kernel.NewMatrix(BlockNodes, width)
	}
	return blocks
}
