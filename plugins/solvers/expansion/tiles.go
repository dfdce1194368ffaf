package expansion

import (
	"math"
	"sync/atomic"

	"github.com/potts/potts/plugins/solvers/internal/maxflow"
	"github.com/potts/potts/sdk/parallel"
)

const (
	tileBits = 2
	tileSide = 1 << tileBits
)

// A tiling decides where on a level a label is worth expanding. Its first move
// covers the tiles that lean to it or lie on its border; a later one covers those
// on its border that another label has changed since. Both take in their surroundings.
type tiling struct {
	*level
	across, down int
	tiles        []tile
	moves        int32   // counts them, from 1
	lastMove     []int32 // of each label; 0 before its first

	reach    int   // of a first move's surroundings, in tiles; a later one's is 1
	mostLoss int32 // that one node counts for in [tiling.leans]

	due, covered []bool // for each tile, in the present move
	spans        []maxflow.Span
}

type tile struct {
	changed int32  // by which move
	viewed  int32  // the change after which borders was found
	borders uint64 // bit label%64 for each label in or next to it, if there are several
}

func newTiling(l *level, finest bool) *tiling {
	t := &tiling{level: l, across: (l.cols + tileSide - 1) / tileSide, down: (l.rows + tileSide - 1) / tileSide, moves: 1, reach: 1}
	t.tiles, t.lastMove = make([]tile, t.across*t.down), make([]int32, l.classes)
	t.due, t.covered = make([]bool, len(t.tiles)), make([]bool, len(t.tiles))
	for i := range t.tiles {
		t.tiles[i].changed = t.moves
	}
	weight := mean(l.weights)
	const lossesPerWeight = 24 // one node's loss is capped at a small share of a mean edge
	t.mostLoss = int32(weight / lossesPerWeight)
	if finest {
		// The stronger the edges, the wider the gaps that a new region can bridge.
		const widest, costsPerWeight = 6, 5 // edges of costsPerWeight mean node costs widen it by a tile
		t.reach = int(min(1+math.Sqrt(weight/(costsPerWeight*mean(l.paid)+1)), widest))
	}
	return t
}

// farReach marks edges so strong that a change can make a move worth while far
// along a border, out of sight of the tiles that changed.
const farReach = 4

// restart makes each label's next move cover all that its first did, but with narrow surroundings.
func (t *tiling) restart() {
	clear(t.lastMove)
	t.reach = 1
}

// plan begins a label's move, and returns the nodes that may take part.
func (t *tiling) plan(label int32, threads int) []maxflow.Span {
	since, reach := t.lastMove[label], 1
	if since == 0 {
		reach = t.reach
	}
	t.moves++
	t.lastMove[label] = t.moves
	const tilesPerThread = 2048
	parallel.Spans(threads, t.down, 1+tilesPerThread/t.across, func(_, from, to int) {
		for y := from; y < to; y++ {
			tiles, due := t.tiles[y*t.across:][:t.across], t.due[y*t.across:][:t.across]
			for x := range tiles {
				due[x] = tiles[x].changed > since && (t.borders(&tiles[x], x, y)>>(label&63)&1 != 0 || since == 0 && t.leans(x, y, label))
			}
		}
	})
	clear(t.covered)
	for i, due := range t.due {
		if due {
			t.cover(i%t.across, i/t.across, reach)
		}
	}
	t.spans = t.spans[:0]
	for y := range t.down {
		t.appendSpans(y)
	}
	return t.spans
}

// borders returns a tile's borders, and looks again if it has changed.
func (t *tiling) borders(tile *tile, x, y int) uint64 {
	if tile.viewed != tile.changed {
		tile.viewed, tile.borders = tile.changed, t.findBorders(x, y)
	}
	return tile.borders
}

func (t *tiling) findBorders(x, y int) uint64 {
	left, right := max(0, x*tileSide-1), min((x+1)*tileSide+1, t.cols)
	states := t.states()
	var labels uint64
	var differ int32
	corner := states[y*tileSide*t.cols+left]
	for row := max(0, y*tileSide-1); row < min((y+1)*tileSide+1, t.rows); row++ {
		for _, label := range states[row*t.cols+left : row*t.cols+right] {
			labels, differ = labels|1<<(label&63), differ|(label^corner)
		}
	}
	if differ == 0 {
		return 0
	}
	return labels
}

// leans reports whether a tile's nodes would on balance rather have a label. A
// great loss counts for less, since a cut can go round the node.
func (t *tiling) leans(x, y int, label int32) bool {
	costs, least := t.plane(label), -t.mostLoss
	node, width := y*tileSide*t.cols+x*tileSide, min(tileSide, t.cols-x*tileSide)
	var gain int32
	for range min(tileSide, t.rows-y*tileSide) {
		if width == tileSide {
			paid, cost := (*[tileSide]int32)(t.paid[node:]), (*[tileSide]int32)(costs[node:])
			gain += max(least, paid[0]-cost[0]) + max(least, paid[1]-cost[1]) + max(least, paid[2]-cost[2]) + max(least, paid[3]-cost[3])
		} else {
			for i := node; i < node+width; i++ {
				gain += max(least, t.paid[i]-costs[i])
			}
		}
		node += t.cols
	}
	return gain > 0
}

// cover adds the surroundings of a tile that is due.
func (t *tiling) cover(x, y, reach int) {
	left, right := max(0, x-reach), min(x+reach+1, t.across)
	if x > 0 && t.due[y*t.across+x-1] {
		left = right - 1 // the tile before has covered the rest
	}
	for row := max(0, y-reach); row < min(y+reach+1, t.down); row++ {
		for i := row*t.across + left; i < row*t.across+right; i++ {
			t.covered[i] = true
		}
	}
}

// appendSpans lists the nodes of the covered tiles in one row of tiles.
func (t *tiling) appendSpans(y int) {
	covered, first := t.covered[y*t.across:][:t.across], len(t.spans)
	for x := 0; x < len(covered); x++ {
		from := x
		for x < len(covered) && covered[x] {
			x++
		}
		if x > from {
			t.spans = append(t.spans, maxflow.Span{Row: y * tileSide, From: from * tileSide, To: min(x*tileSide, t.cols)})
		}
	}
	top := t.spans[first:]
	for row := y*tileSide + 1; row < min((y+1)*tileSide, t.rows); row++ {
		for _, s := range top {
			t.spans = append(t.spans, maxflow.Span{Row: row, From: s.From, To: s.To})
		}
	}
}

// touch notes that the present move has changed a node. Several threads may share a tile.
func (t *tiling) touch(col, row int) {
	if changed := &t.tiles[row>>tileBits*t.across+col>>tileBits].changed; atomic.LoadInt32(changed) != t.moves {
		atomic.StoreInt32(changed, t.moves)
	}
}
