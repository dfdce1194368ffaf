package maxflow

import (
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/sdk"
)

// A Grid is a network whose nodes lie line after line, with arcs to their neighbours. It starts with every
// excess and capacity zero. Fill it through [Grid.Excess] and [Grid.Arcs], cut it, and read [Grid.Sides].
//
// The capacities of each direction lie together, so that vectors can work on them.
type Grid[C Capacity] struct {
	network[C]
	Layout
	arcs []lanes.Arcs[C] // of each direction

	runs     []run // the nodes of the last cut
	chunks   chunkSets
	sweepers []sweeper[C] // one for each thread

	// These are made on first use.
	halving *Halving
	coarse  *Grid[C]
	given   []C // a coarse grid's capacities before any flow
}

// NewGrid returns an empty grid.
func NewGrid[C Capacity](s Shape) *Grid[C] {
	g := newCoarseGrid[C](s)
	g.makeTrees()
	return g
}

// newCoarseGrid returns a grid that can be levelled but not searched.
func newCoarseGrid[C Capacity](s Shape) *Grid[C] {
	g := &Grid[C]{Layout: s.LayOut()}
	nodes, offsets := g.Size, g.Offsets
	t := topology{plane: int32(nodes), gridMask: -1}
	for d, offset := range offsets {
		t.links = append(t.links, link{int32(offset), int32((d^1-d)*nodes + offset)})
	}
	g.network = newNetwork[C](t, nodes, nodes*len(offsets))
	for d, offset := range offsets {
		g.arcs = append(g.arcs, lanes.Arcs[C]{Excess: g.excess, Out: g.residual[d*nodes:], Back: g.residual[(d^1)*nodes:], Offset: offset})
	}
	return g
}

func (g *Grid[C]) run(s Span) run { return run{int32(g.First(s)), int32(g.First(s) + s.Len())} }

// Plane returns the excess of all nodes, and the capacities of all arcs of one direction.
func (g *Grid[C]) Plane(d Direction) (excess, capacities []C) { return g.excess, g.arcs[d].Out }

// Excess returns, to be filled, the excess of each of a span's nodes. None may exceed [Limit] in size.
func (g *Grid[C]) Excess(s Span) []C {
	r := g.run(s)
	return g.excess[r.from:r.to]
}

// Arcs returns, to be filled, the capacities of the arcs that leave a span's nodes in one
// direction. None may exceed [Limit], and an arc that leaves the cut's spans stays zero.
func (g *Grid[C]) Arcs(s Span, d Direction) []C {
	r := g.run(s)
	return g.arcs[d].Out[r.from:r.to]
}

// Source marks, in [Grid.Sides], a node on the source's side.
const Source = source

// Sides has, after a cut, the side of each of a span's nodes.
func (g *Grid[C]) Sides(s Span) []uint8 {
	r := g.run(s)
	return g.sides[r.from:r.to]
}

// Cut finds the minimum cut of the whole grid, and labels the source's side 1 and the rest 0.
func (g *Grid[C]) Cut(c *sdk.Call, labels []int32) error {
	g.coverAll()
	g.approach(c)
	err := g.finish(c)
	g.EachLine(c.Threads, func(_, line int) {
		labels := labels[line*g.Cols:][:g.Cols]
		for col, side := range g.Sides(g.Whole(line)) {
			labels[col] = int32(side & source)
		}
	})
	return err
}

// coverAll makes all nodes those of the next cut.
func (g *Grid[C]) coverAll() {
	g.runs = appendRuns(g.runs[:0], g.margin, g.margin+g.Lines()*g.stride)
	g.chunks.cover(g.runs, len(g.excess))
}

// Cover chooses the nodes for [Grid.CutCovered], and returns the chunks that hold them. The spans are in reading order.
func (g *Grid[C]) Cover(spans []Span) (chunks []int32) {
	g.runs = g.runs[:0]
	for _, s := range spans {
		g.runs = append(g.runs, g.run(s))
	}
	g.chunks.cover(g.runs, len(g.excess))
	return g.chunks.all
}

// CutCovered finds the minimum cut of part of the grid, in time that depends on that part alone.
func (g *Grid[C]) CutCovered(c *sdk.Call) error {
	g.level(c)
	return g.finish(c)
}

// finish searches for the paths that are left, from the nodes that are unsettled.
func (g *Grid[C]) finish(c *sdk.Call) error {
	chunks := g.chunks.all
	masks := g.unsettled(c.Threads, chunks, false)
	return g.maximise(c, strips(g.runs, c.Threads), func(seeds []int32, within run) []int32 {
		first, _ := slices.BinarySearch(chunks, within.from-lanes.Chunk+1)
		for i := first; i < len(chunks) && chunks[i] < within.to; i++ {
			for mask := masks[i]; mask != 0; mask &= mask - 1 {
				if node := chunks[i] + int32(bits.TrailingZeros16(mask)); within.holds(node) {
					seeds = append(seeds, node)
				}
			}
		}
		return seeds
	})
}

// Gain is, after a cut, how much less it costs than leaving the source's side
// empty: the excess that found no way out.
func (g *Grid[C]) Gain(threads int) int64 {
	var total atomic.Int64
	eachRun(strips(g.runs, threads), func(r run) {
		var gain int64
		for _, excess := range g.excess[r.from:r.to] {
			gain += int64(max(0, excess))
		}
		total.Add(gain)
	})
	return total.Load()
}

// Reset empties the part of the grid that was last cut.
func (g *Grid[C]) Reset(threads int) {
	InParts(threads, g.chunks.all, len(g.chunks.all), func(chunks []int32) {
		for d := range g.arcs {
			clearChunks(g.arcs[d].Out, chunks)
		}
		clearChunks(g.excess, chunks)
		clearChunks(g.sides, chunks)
		clearChunks(g.places, chunks)
	})
	g.Cover(nil)
}

// clearChunks makes the values of some chunks zero.
func clearChunks[T any](values []T, chunks []int32) {
	for _, node := range chunks {
		*(*[lanes.Chunk]T)(values[node:]) = [lanes.Chunk]T{}
	}
}
