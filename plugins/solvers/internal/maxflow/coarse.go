package maxflow

import (
	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/sdk"
)

// fewestToCoarsen is the size of a grid on which levelling alone reaches every node.
const fewestToCoarsen = 256

// approach gives the whole grid a flow that is nearly maximal. Levelling carries flow only a short way.
// So it first merges each block into one node of a coarse grid, approaches the flow of that, and shares
// the flow between two blocks among the arcs that join them.
//
// The coarse grid cannot see a narrow place inside a block, so it may send too
// much. That needs no undoing: the surplus stays as excess on the source's side
// of the narrow place. Only the speed of a cut depends on anything here.
func (g *Grid[C]) approach(c *sdk.Call) {
	if g.Nodes() >= fewestToCoarsen && len(g.Steps) > 0 {
		if g.coarse == nil {
			g.halving = g.Halve()
			g.coarse = newCoarseGrid[C](g.halving.Coarse)
			g.coarse.given = pages.Make[C](len(g.coarse.residual))
			g.coarse.coverAll()
		}
		g.coarse.EachLine(c.Threads, g.merge)
		g.coarse.approach(c)
		// Sharing changes the excess of the neighbouring lines.
		withSeams(min(c.Threads, g.Nodes()/stripNodes), g.coarse.Lines(), 2*g.coarse.reachInLines(), 0, func(_, from, to int) {
			for line := from; line < to; line++ {
				g.share(line)
			}
		})
	}
	g.level(c)
}

// reachInLines is the most lines that an arc spans.
func (s Shape) reachInLines() int {
	if s.Deep() {
		return s.Rows + 1
	}
	return 1
}

// merge fills a line of the coarse grid.
func (g *Grid[C]) merge(_, line int) {
	coarse, shift := g.coarse, g.halving.Shift
	blocks := coarse.Whole(line)
	excess := coarse.Excess(blocks)
	clear(excess)
	for fine := range g.halving.FineLines(line) {
		lanes.AddToBlocks(excess, g.Excess(g.Whole(fine)), shift)
		lanes.AddToBlocks(excess, g.Excess(g.Whole(fine))[1:], shift)
	}
	keepToLimit(excess)
	for d := range coarse.Degree() {
		clear(coarse.Arcs(blocks, d))
	}
	for arcs := range g.halving.Crossings(line) {
		lanes.AddToBlocks(coarse.Arcs(blocks, arcs.Exit), g.Arcs(g.Whole(arcs.Line), arcs.Direction)[arcs.Col:], shift)
	}
	for d := range coarse.Degree() {
		keepToLimit(coarse.Arcs(blocks, d))
		copy(coarse.given[coarse.arc(coarse.run(blocks).from, d):], coarse.Arcs(blocks, d))
	}
}

func keepToLimit[C Capacity](values []C) {
	limit := Limit[C]()
	for i, value := range values {
		values[i] = max(-limit, min(value, limit))
	}
}

// share passes on the flow that leaves a line of blocks, in equal parts as far as the arcs have room.
func (g *Grid[C]) share(line int) {
	coarse := g.coarse
	for crossing := range g.halving.Crossings(line) {
		if crossing.Direction&1 == 1 {
			continue // its reverse is in another crossing
		}
		arc := coarse.arc(coarse.run(coarse.Whole(line)).from, crossing.Exit)
		fine := g.First(Span{Line: crossing.Line, From: crossing.Col})
		g.arcs[crossing.Direction].Share(fine, g.Cols-crossing.Col, coarse.given[arc:], coarse.residual[arc:], g.halving.shareShift(crossing.Exit))
	}
}
