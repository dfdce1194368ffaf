package expansion

import (
	"bytes"
	"math"

	"github.com/potts/potts/plugins/internal/crew"
	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/plugins/solvers/internal/maxflow"
)

// A planner decides where on a level a label is worth expanding. Its first move
// covers the tiles that lean to it or lie on its border; a later one covers those
// on its border that another label has changed since. Both take in their surroundings.
type planner struct {
	*tiling
	lastMove []int32 // of each label; 0 before its first
	reach    int     // of a first move's surroundings, in tiles; a later one's is 1
	mostLoss int32   // that one node counts for in [planner.findLeaning]

	due, covered []uint8 // 1 or 0 for each tile, in the present move
	spans        []maxflow.Span
}

func newPlanner(t *tiling, finest bool) *planner {
	p := &planner{tiling: t, lastMove: make([]int32, t.classes), reach: 1, due: make([]uint8, len(t.tiles)), covered: make([]uint8, len(t.tiles))}
	weight := t.meanWeight()
	const lossesPerWeight = 24 // one node's loss is capped at a small share of a mean edge
	p.mostLoss = int32(weight / lossesPerWeight)
	if finest {
		// The stronger the edges, the wider the gaps that a new region can bridge.
		const widest, costsPerWeight = 6, 5 // edges of costsPerWeight mean node costs widen it by a tile
		p.reach = int(min(1+math.Sqrt(weight/(costsPerWeight*t.mean(t.paid)+1)), widest))
	}
	return p
}

// farReach marks edges so strong that a change can make a move worth while far
// along a border, out of sight of the tiles that changed.
const farReach = 4

// restart makes each label's next move cover all that its first did, but with narrow surroundings.
func (p *planner) restart() {
	clear(p.lastMove)
	p.reach = 1
}

// plan begins a label's move, and returns the nodes that may take part.
func (p *planner) plan(label int32, threads int) []maxflow.Span {
	since, reach := p.lastMove[label], 1
	if since == 0 {
		reach = p.reach
	}
	p.moves++
	p.lastMove[label] = p.moves
	if p.latestChange.Load() <= since {
		return nil
	}
	const tilesPerThread = 1024
	crew.Spans(threads, p.down*p.through, 1+tilesPerThread/p.across, func(_, from, to int) {
		for i := from * p.across; i < to*p.across; i++ {
			p.due[i] = 0
			if p.tiles[i].changed > since {
				p.due[i] = uint8(p.borders(i) >> (label & 63) & 1)
			}
		}
		if since == 0 {
			p.findLeaning(from, to, label)
		}
	})
	clear(p.covered)
	for row := range p.down * p.through {
		eachStretch(p.due[row*p.across:][:p.across], 1, func(from, to int) { p.cover(row, from, to, reach) })
	}
	p.spans = p.spans[:0]
	for z := range p.Layers {
		for y := range p.down {
			p.appendSpans(y, z)
		}
	}
	return p.spans
}

// eachStretch visits each longest stretch [from, to) of one value.
func eachStretch(values []uint8, value uint8, visit func(from, to int)) {
	for to := 0; ; {
		skipped := bytes.IndexByte(values[to:], value)
		if skipped < 0 {
			return
		}
		from := to + skipped
		for to = from; to < len(values) && values[to] == value; {
			to++
		}
		visit(from, to)
	}
}

// findLeaning makes due each tile of the rows [from, to) whose nodes would on balance rather
// have a label. A great loss counts for less, since a cut can go round the node.
func (p *planner) findLeaning(from, to int, label int32) {
	savings := make([]int32, p.across*tileSide) // for each column
	for row := from; row < to; row++ {
		clear(savings)
		b := p.nodesOf(row*p.across, 0)
		for z := b.Min.Z; z < b.Max.Z; z++ {
			for line := z*p.Rows + b.Min.Y; line < z*p.Rows+b.Max.Y; line++ {
				lanes.AddSavings(savings[:p.Cols], p.line(p.paid, line), p.line(p.plane(label), line), -p.mostLoss)
			}
		}
		for x := range p.across {
			if s := (*[tileSide]int32)(savings[x*tileSide:]); int(s[0])+int(s[1])+int(s[2])+int(s[3]) > 0 {
				p.due[row*p.across+x] = 1
			}
		}
	}
}

// cover adds the surroundings of the tiles [from, to) of a row.
func (p *planner) cover(row, from, to, reach int) {
	y, z, depth := row%p.down, row/p.down, reach*min(1, p.depthBits)
	from, to = max(0, from-reach), min(to+reach, p.across)
	for layer := max(0, z-depth); layer < min(z+depth+1, p.through); layer++ {
		for row := layer*p.down + max(0, y-reach); row < layer*p.down+min(y+reach+1, p.down); row++ {
			covered := p.covered[row*p.across:][from:to]
			for i := range covered {
				covered[i] = 1
			}
		}
	}
}

// appendSpans lists the nodes that one layer has in the covered tiles of row y.
func (p *planner) appendSpans(y, z int) {
	first, top := len(p.spans), z*p.Rows+y*tileSide
	eachStretch(p.covered[(z>>p.depthBits*p.down+y)*p.across:][:p.across], 1, func(from, to int) {
		p.spans = append(p.spans, maxflow.Span{Line: top, From: from * tileSide, To: min(to*tileSide, p.Cols)})
	})
	spans := p.spans[first:]
	for line := top + 1; line < min(top+tileSide, (z+1)*p.Rows); line++ {
		for _, s := range spans {
			p.spans = append(p.spans, maxflow.Span{Line: line, From: s.From, To: s.To})
		}
	}
}
