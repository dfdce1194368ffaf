package maxflow

import (
	"github.com/potts/potts/plugins/internal/crew"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

// Costs state a two-label energy in integers, none above [Limit] in size. Several threads ask for them at once.
type Costs interface {
	// Gains writes what some nodes, from the first on, save by taking label 1.
	Gains(first int, gains []int64)
	// Capacities writes what some edges cost if From alone has label 1, and if To alone has it. None is negative.
	Capacities(first int, out, back []int64)
}

// A Cutter has the network of one graph, and cuts it under any costs.
type Cutter interface {
	// Minimise writes the best labelling into labels. Of equally good ones, it is the one with the fewest 1s.
	Minimise(c *sdk.Call, costs Costs, labels []int32) error
}

// NewCutter returns the quickest for a graph that [Fits].
func NewCutter(g *energy.Graph) Cutter {
	if g.Cell != 0 {
		return gridCutter{NewGrid[int64](ShapeOf(g))}
	}
	if l := findLattice(g); l != nil {
		return l
	}
	return newGraph(g)
}

// A gridCutter is for a graph that says that it is a grid.
type gridCutter struct{ *Grid[int64] }

func (g gridCutter) Minimise(c *sdk.Call, costs Costs, labels []int32) error {
	g.setGains(c.Threads, costs)
	g.EachLine(c.Threads, func(_, line int) {
		for edges := range g.LineEdges(line) {
			costs.Capacities(edges.First, g.Arcs(edges.Tails, edges.Direction), g.Arcs(edges.Heads, edges.Direction^1))
		}
	})
	return g.Cut(c, labels)
}

// setGains empties the grid, and fills in its nodes.
func (g gridCutter) setGains(threads int, costs Costs) {
	g.Reset(threads)
	g.EachLine(threads, func(_, line int) { costs.Gains(line*g.Cols, g.Excess(g.Whole(line))) })
}

// eachBatch visits n nodes or edges a few at a time, with room in the nearest cache for two values for each.
func eachBatch(threads, n int, visit func(first int, values, others []int64)) {
	const batch = 512
	crew.Spans(threads, n, itemsPerThread, func(_, from, to int) {
		values, others := make([]int64, min(batch, n)), make([]int64, min(batch, n))
		for ; from < to; from += batch {
			count := min(batch, to-from)
			visit(from, values[:count], others[:count])
		}
	})
}
