package expansion

import (
	"sync/atomic"

	"github.com/potts/potts/plugins/solvers/internal/maxflow"
	"github.com/potts/potts/sdk/raster"
)

const (
	tileBits = 2
	tileSide = 1 << tileBits
)

// A tiling cuts a level into squares or cubes, and records which labels each has and when it last changed.
type tiling struct {
	*level
	across, down, through int // the numbers of tiles
	depthBits             int // tileBits, or 0 if no edge joins the layers
	tiles                 []tile
	moves                 int32        // counts them, from 1
	latestChange          atomic.Int32 // the last move that changed a tile
}

type tile struct {
	changed int32  // by which move
	viewed  int32  // the change after which borders was found
	borders uint64 // bit label%64 for each label in or next to it, if there are several
}

func newTiling(l *level) *tiling {
	t := &tiling{level: l, moves: 1}
	if l.Deep() {
		t.depthBits = tileBits
	}
	t.across, t.down, t.through = (l.Cols-1)>>tileBits+1, (l.Rows-1)>>tileBits+1, (l.Layers-1)>>t.depthBits+1
	t.tiles = make([]tile, t.across*t.down*t.through)
	for i := range t.tiles {
		t.tiles[i].changed = t.moves
	}
	t.latestChange.Store(t.moves)
	return t
}

// nodesOf is the box of a tile's nodes, with those up to margin away, which is 0 or 1.
func (t *tiling) nodesOf(tile, margin int) raster.Box {
	x, y, z := tile%t.across<<tileBits, tile/t.across%t.down<<tileBits, tile/t.across/t.down<<t.depthBits
	behind := min(margin, t.depthBits)
	return raster.Box{
		Min: raster.Point{X: max(0, x-margin), Y: max(0, y-margin), Z: max(0, z-behind)},
		Max: raster.Point{X: min(x+tileSide+margin, t.Cols), Y: min(y+tileSide+margin, t.Rows), Z: min(z+1<<t.depthBits+behind, t.Layers)},
	}
}

// borders returns a tile's borders, and looks again if it has changed.
func (t *tiling) borders(i int) uint64 {
	tile := &t.tiles[i]
	if tile.viewed != tile.changed {
		tile.viewed, tile.borders = tile.changed, t.findBorders(i)
	}
	return tile.borders
}

func (t *tiling) findBorders(tile int) (labels uint64) {
	b := t.nodesOf(tile, 1)
	corner, differ := t.line(t.labels, b.Min.Z*t.Rows+b.Min.Y)[b.Min.X], int32(0)
	for z := b.Min.Z; z < b.Max.Z; z++ {
		for y := b.Min.Y; y < b.Max.Y; y++ {
			for _, label := range t.in(t.labels, maxflow.Span{Line: z*t.Rows + y, From: b.Min.X, To: b.Max.X}) {
				labels, differ = labels|1<<(label&63), differ|(label^corner)
			}
		}
	}
	if differ == 0 {
		return 0
	}
	return labels
}

// touch notes that the present move has changed a span's nodes. Several threads may share a tile.
func (t *tiling) touch(s maxflow.Span) {
	row := s.Line/t.Rows>>t.depthBits*t.down + s.Line%t.Rows>>tileBits
	for x := s.From >> tileBits; x <= (s.To-1)>>tileBits; x++ {
		if changed := &t.tiles[row*t.across+x].changed; atomic.LoadInt32(changed) != t.moves {
			atomic.StoreInt32(changed, t.moves)
			t.latestChange.Store(t.moves)
		}
	}
}
