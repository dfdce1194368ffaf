package maxflow

import (
	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/sdk"
)

// startFromCoarse gives the grid a flow that is nearly maximal. It merges each
// 2×2 block into one node of a coarse grid, cuts that, shares the flow between
// two blocks among the arcs that join them, and routes it through each block.
//
// The coarse grid cannot see a narrow place inside a block, so it may send too
// much. That needs no undoing: the surplus stays as excess on the source's side
// of the narrow place. Only the speed of a cut depends on anything here.
func (g *Grid[C]) startFromCoarse(c *sdk.Call, fewSources bool) error {
	if g.coarse == nil {
		g.coarse = NewGrid[C]((g.cols+1)/2, (g.rows+1)/2, 4)
		g.coarse.given = pages.Make[[2]C](len(g.coarse.excess))
	}
	coarse := g.coarse
	coarse.Reset(c.Threads)
	coarse.cover(halve(coarse.spans[:0], g.spans))
	blocks := strips(coarse.runs, c.Threads)
	eachRun(blocks, g.merge)
	if err := coarse.cut(c, fewSources); err != nil {
		return err
	}
	// Separate passes, so that no two runs of one pass write to the same node.
	eachRun(blocks, g.shareDown)
	eachRun(blocks, g.shareRight)
	if !fewSources {
		eachRun(blocks, g.settleCorners)
	}
	return nil
}

// halve appends the spans of the blocks that hold any node of the given spans.
func halve(blocks, spans []Span) []Span {
	for len(spans) > 0 {
		row := spans[0].Row / 2
		var upper, lower []Span
		upper, spans = cutRow(spans, 2*row)
		lower, spans = cutRow(spans, 2*row+1)
		for len(upper)+len(lower) > 0 {
			if len(upper) == 0 || len(lower) > 0 && lower[0].From < upper[0].From {
				upper, lower = lower, upper
			}
			next := Span{row, upper[0].From / 2, (upper[0].To + 1) / 2}
			upper = upper[1:]
			if last := len(blocks) - 1; last >= 0 && blocks[last].Row == row && blocks[last].To >= next.From {
				blocks[last].To = max(blocks[last].To, next.To)
			} else {
				blocks = append(blocks, next)
			}
		}
	}
	return blocks
}

// cutRow splits off the leading spans that lie in a row.
func cutRow(spans []Span, row int) (leading, rest []Span) {
	n := 0
	for n < len(spans) && spans[n].Row == row {
		n++
	}
	return spans[:n], spans[n:]
}

// corner is the top left node of the first block of a coarse run.
func (g *Grid[C]) corner(blocks run) int32 {
	s := g.coarse.span(blocks)
	return g.run(Span{Row: 2 * s.Row, From: 2 * s.From}).from
}

// merge fills a run of the coarse grid. Arcs that join blocks only at their corners are left out.
func (g *Grid[C]) merge(blocks run) {
	c, limit, degree := g.coarse, Limit[C](), g.degree
	top := g.corner(blocks)
	bottom := top + int32(g.stride)
	for block := blocks.from; block < blocks.to; block, top, bottom = block+1, top+2, bottom+2 {
		excess := g.excess[top] + g.excess[top+1] + g.excess[bottom] + g.excess[bottom+1]
		c.excess[block] = max(-limit, min(excess, limit))

		nw, ne := (*[4]C)(g.residual[top*degree:]), (*[4]C)(g.residual[(top+1)*degree:])
		sw, se := (*[4]C)(g.residual[bottom*degree:]), (*[4]C)(g.residual[(bottom+1)*degree:])
		right, left := ne[Right]+se[Right], nw[Left]+sw[Left]
		down, up := sw[Down]+se[Down], nw[Up]+ne[Up]
		if degree == 8 {
			nw, ne := (*[8]C)(g.residual[top*8:]), (*[8]C)(g.residual[(top+1)*8:])
			sw, se := (*[8]C)(g.residual[bottom*8:]), (*[8]C)(g.residual[(bottom+1)*8:])
			right, left = right+ne[DownRight]+se[UpRight], left+nw[DownLeft]+sw[UpLeft]
			down, up = down+sw[DownRight]+se[DownLeft], up+nw[UpRight]+ne[UpLeft]
		}
		arcs := (*[4]C)(c.residual[block*4:])
		arcs[Right], arcs[Left], arcs[Down], arcs[Up] = min(right, limit), min(left, limit), min(down, limit), min(up, limit)
		c.given[block][0], c.given[block][1] = arcs[Right], arcs[Down]
	}
}

// shareDown passes on the flow between a run of blocks and those below.
func (g *Grid[C]) shareDown(blocks run) {
	c, bottom := g.coarse, g.corner(blocks)+int32(g.stride)
	for block := blocks.from; block < blocks.to; block, bottom = block+1, bottom+2 {
		if flow := c.given[block][1] - c.residual[block*4+Down]; flow != 0 {
			if g.degree == 8 {
				flow -= g.share(flow/3, bottom, DownRight, bottom+1, DownLeft)
			}
			g.share(flow, bottom, Down, bottom+1, Down)
		}
	}
}

// shareRight passes on the flow between a run's blocks, and settles each block.
func (g *Grid[C]) shareRight(blocks run) {
	c, top := g.coarse, g.corner(blocks)
	bottom := top + int32(g.stride)
	for block := blocks.from; block < blocks.to; block, top, bottom = block+1, top+2, bottom+2 {
		if flow := c.given[block][0] - c.residual[block*4+Right]; flow != 0 {
			if g.degree == 8 {
				flow -= g.share(flow/3, top+1, DownRight, bottom+1, UpRight)
			}
			g.share(flow, top+1, Right, bottom+1, Right)
		}
		g.settle(top, bottom)
	}
}

// settleCorners settles the four nodes around the bottom right corner of each of a run's blocks.
func (g *Grid[C]) settleCorners(blocks run) {
	top := g.corner(blocks) + int32(g.stride) + 1
	for end := top + 2*(blocks.to-blocks.from); top < end; top += 2 {
		g.settle(top, top+int32(g.stride))
	}
}

// share sends flow, which may be negative, along two arcs as evenly as they
// allow. It returns how much they took.
func (g *Grid[C]) share(flow C, a int32, da Direction, b int32, db Direction) C {
	la, lb := g.links[da], g.links[db]
	outA, backA := &g.residual[a*g.degree+da], &g.residual[a*g.degree+da+la.arc]
	outB, backB := &g.residual[b*g.degree+db], &g.residual[b*g.degree+db+lb.arc]
	flow = clamp(flow, -*backA-*backB, *outA+*outB)
	first := clamp(flow/2, max(-*backA, flow-*outB), min(*outA, flow+*backB))
	second := flow - first
	*outA, *backA, *outB, *backB = *outA-first, *backA+first, *outB-second, *backB+second
	g.excess[a] -= first
	g.excess[a+la.node] += first
	g.excess[b] -= second
	g.excess[b+lb.node] += second
	return flow
}

func clamp[C Capacity](value, low, high C) C { return max(low, min(value, high)) }
