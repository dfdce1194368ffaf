package mincut

import (
	"math"
	"sync/atomic"

	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/plugins/solvers/internal/maxflow"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

const (
	// largest bounds the costs of an integer grid, so that their differences are within maxflow.Limit.
	largest = 1 << 25
	// weightBits is the size to which smaller weights are scaled up, so that a flow can be shared among many arcs.
	// A node's 26 weights are then still below maxflow.Limit, so its excess can be lowered to that.
	weightBits = 21
)

// An integerGrid fills a network straight from a Potts grid whose costs are whole
// numbers, in little more than half the memory that real costs need.
type integerGrid struct {
	*maxflow.Grid[int32]
	*pairwise.Model
	shift uint // a cost's, to the left, makes it a capacity
}

// cutIntegerGrid cuts such a grid. whole is false for any other problem.
func cutIntegerGrid(c *sdk.Call, p *energy.Problem, states []int32) (least float64, whole bool, err error) {
	oneOfEach := len(p.Terms) == 2 && len(ofForm(p, energy.NodeTable)) == 1 && len(ofForm(p, energy.EdgeWeights)) == 1
	if !oneOfEach || p.Cell == 0 || !binaryPotts(p) {
		return 0, false, nil
	}
	g, shape := integerGrid{Model: pairwise.Gather(p)}, maxflow.ShapeOf(p.Graph)
	scratch := make([]int32, max(1, c.Threads)*2*shape.Cols)
	// One line tells most real costs, before the network is allocated.
	if !lanes.Whole(scratch, g.Unary[:2*shape.Cols], largest) {
		return 0, false, nil
	}
	_, exponent := math.Frexp(float64(lanes.LargestMagnitude(g.Potts)))
	g.Grid, g.shift = maxflow.NewGrid[int32](shape), uint(max(0, weightBits-exponent))
	var failed atomic.Bool
	var base atomic.Int64
	g.EachLine(c.Threads, func(worker, line int) {
		if failed.Load() {
			return
		}
		cost, fits := g.setNodes(line, scratch[worker*2*g.Cols:])
		base.Add(cost)
		if !fits || !g.setEdges(line) {
			failed.Store(true)
		}
	})
	if failed.Load() {
		pairwise.Reclaim(p.Graph)
		return 0, false, nil
	}
	err = g.Cut(c, states)
	return float64(base.Load() - g.Gain(c.Threads)>>g.shift), true, err
}

// setNodes sets what each of a line's nodes saves by taking label 1. It returns what they
// cost without those savings, and reports whether all costs fit.
func (g integerGrid) setNodes(line int, scratch []int32) (base int64, fits bool) {
	if !lanes.Whole(scratch, g.Unary[2*line*g.Cols:][:2*g.Cols], largest) {
		return 0, false
	}
	gains, shift := g.Excess(g.Whole(line)), g.shift&31
	most := maxflow.Limit[int32]() >> shift
	for i := range gains {
		zero, one := scratch[2*i], scratch[2*i+1]
		gains[i] = max(-most, min(zero-one, most)) << shift
		base += int64(min(zero, one+most))
	}
	return base, true
}

// setEdges gives their weights to the edges that leave a line, and reports whether all fit and none is negative.
func (g integerGrid) setEdges(line int) bool {
	for edges := range g.LineEdges(line) {
		out, back := g.Arcs(edges.Tails, edges.Direction), g.Arcs(edges.Heads, edges.Direction^1)
		if !lanes.Whole(out, g.Potts[edges.First:][:len(out)], largest) {
			return false
		}
		var signs int32
		for i, weight := range out {
			out[i] = weight << (g.shift & 31)
			signs |= weight
		}
		copy(back, out)
		if signs < 0 {
			return false
		}
	}
	return true
}
