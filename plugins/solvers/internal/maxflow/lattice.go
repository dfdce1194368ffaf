package maxflow

import (
	"slices"

	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
)

// A lattice says where a general graph's edges lie in a grid. Files and programs often give a grid as a list of edges, in any order.
type lattice struct {
	gridCutter
	tails      []int32 // the number of each edge's From node in the grid
	directions []uint8 // in which each edge leaves it
}

// findLattice returns nil unless a graph's nodes are numbered as a grid's are, and its edges are some of that grid's, none of them twice.
func findLattice(g *energy.Graph) *lattice {
	grid := guessGrid(g)
	if grid == nil || grid.Pixels() != g.Nodes || Fits(grid) != nil {
		return nil
	}
	l, tails, directions := ShapeOf(grid).LayOut(), pages.Make[int32](len(g.Edges)), pages.Make[uint8](len(g.Edges))
	var distances []int32 // in each direction, in the graph's numbers
	for _, step := range l.Steps {
		distances = append(distances, int32((step.Z*l.Rows+step.Y)*l.Cols+step.X))
	}
	used := make([]uint8, g.Nodes) // a bit for each direction
	for i, e := range g.Edges {
		d := slices.Index(distances, e.To-e.From)
		if d < 0 || used[e.From]>>d&1 == 1 {
			return nil
		}
		line := int(e.From / int32(l.Cols))
		col, step := int(e.From)-line*l.Cols, l.Steps[d]
		if uint(col+step.X) >= uint(l.Cols) || l.Layers > 1 && uint(line%l.Rows+step.Y) >= uint(l.Rows) {
			return nil // it wraps round
		}
		used[e.From] |= 1 << d
		used[e.To] |= 1 << (d ^ 1)
		tails[i], directions[i] = int32(l.First(Span{Line: line, From: col})), uint8(d)
	}
	return &lattice{gridCutter{NewGrid[int64](l.Shape)}, tails, directions}
}

func (l *lattice) Minimise(c *sdk.Call, costs Costs, labels []int32) error {
	l.setGains(c.Threads, costs)
	eachBatch(c.Threads, len(l.tails), func(first int, out, back []int64) {
		costs.Capacities(first, out, back)
		for i := range out {
			arcs, tail := &l.arcs[l.directions[first+i]], int(l.tails[first+i])
			arcs.Out[tail], arcs.Back[tail+arcs.Offset] = out[i], back[i]
		}
	})
	return l.Cut(c, labels)
}

// guessGrid returns the only grid of 4, 6 or 8 neighbours that the distances between joined nodes could come from, or nil.
func guessGrid(g *energy.Graph) *energy.Graph {
	const mostDistances = 4
	var distances []int
	for _, e := range g.Edges {
		if distance := int(max(e.To-e.From, e.From-e.To)); !slices.Contains(distances, distance) {
			if len(distances) == mostDistances {
				return nil
			}
			distances = append(distances, distance)
		}
	}
	slices.Sort(distances)
	grid := &energy.Graph{Cell: 1, Neighbours: 2 * len(distances)}
	switch grid.Neighbours {
	case 4, 8:
		cols := distances[len(distances)/2]
		grid.Frame = raster.WholeFrame(cols, g.Nodes/cols)
	case 6:
		grid.Frame = raster.WholeVolume(distances[1], distances[2]/distances[1], g.Nodes/distances[2])
	default:
		return nil
	}
	return grid
}
