package maxflow

import (
	"iter"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/parallel"
)

// A Direction is one of the arcs of a grid's node. The opposite one is d^1.
type Direction = int32

// A grid of 4 neighbours has only the first four directions.
const (
	Right Direction = iota
	Left
	Down
	Up
	DownRight
	UpLeft
	DownLeft
	UpRight
)

// Steps is the change of column and row in each direction.
var Steps = [8]struct{ X, Y int }{{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, -1}, {-1, 1}, {1, -1}}

// A Span is the columns [From, To) of one row of a grid.
type Span struct{ Row, From, To int }

// An EdgeSpan is the edges that leave a span's nodes in one direction. In the
// order of energy.GridEdges they are consecutive, and start at First.
type EdgeSpan struct {
	Span
	Direction Direction
	First     int
}

// Heads is the span of the edges' To nodes.
func (e EdgeSpan) Heads() Span {
	step := Steps[e.Direction]
	return Span{e.Row + step.Y, e.From + step.X, e.To + step.X}
}

// RowEdges lists the edges whose From nodes are in one row of a grid.
func RowEdges(cols, rows, neighbours, row int) iter.Seq[EdgeSpan] {
	return func(yield func(EdgeSpan) bool) {
		first := 0
		for d := Right; int(d) < neighbours; d += 2 {
			step := Steps[d]
			s := Span{row, max(0, -step.X), cols - max(0, step.X)}
			if row+step.Y < rows && !yield(EdgeSpan{s, d, first + row*(s.To-s.From)}) {
				return
			}
			first += (rows - step.Y) * (s.To - s.From)
		}
	}
}

// A Grid is a network whose nodes lie row after row, with arcs to their 4 or 8
// neighbours. It starts with every excess and capacity zero. Fill it through
// [Grid.Row], cut it, and read [Grid.Sources].
//
// A border of empty nodes surrounds it, so that every arc has a head.
type Grid[C Capacity] struct {
	network[C]
	cols, rows, stride int
	spans              []Span // of the last cut
	runs               []run  // the same

	coarse *Grid[C] // made on first use
	// given has, for a coarse grid, each node's capacities right and down before any flow.
	given [][2]C
}

// NewGrid returns an empty grid of 4 or 8 neighbours.
func NewGrid[C Capacity](cols, rows, neighbours int) *Grid[C] {
	// An even stride completes the last 2×2 block of a row. Padding also keeps the
	// usual widths, powers of two, from putting a whole column in one cache set.
	stride := (cols + 2) &^ 1
	t := topology{mask: int32(neighbours - 1), degree: int32(neighbours)}
	for d, step := range Steps[:neighbours] {
		node := step.Y*stride + step.X
		t.links = append(t.links, link{int32(node), int32(node*neighbours + (d ^ 1) - d)})
	}
	nodes := (rows+3)*stride + 16 // and a word of sides past the last neighbour
	return &Grid[C]{network: newNetwork[C](t, nodes, nodes*neighbours), cols: cols, rows: rows, stride: stride}
}

// origin is the node at the top left.
func (g *Grid[C]) origin() int { return g.stride + 2 }

func (g *Grid[C]) run(s Span) run {
	first := g.origin() + s.Row*g.stride
	return run{int32(first + s.From), int32(first + s.To)}
}

func (g *Grid[C]) span(r run) Span {
	at := int(r.from) - g.origin()
	return Span{at / g.stride, at % g.stride, at%g.stride + int(r.to-r.from)}
}

// Row returns, to be filled, the excess of each of a span's nodes and the
// capacities of the arcs that leave them, node after node in order of direction.
// No value may exceed [Limit], and an arc that leaves the cut's spans stays zero.
func (g *Grid[C]) Row(s Span) (excess, capacities []C) {
	r := g.run(s)
	return g.excess[r.from:r.to], g.residual[r.from*g.degree : r.to*g.degree]
}

// Sources has, after a cut, an odd value for each of a span's nodes that is on the source's side.
func (g *Grid[C]) Sources(s Span) []uint8 {
	r := g.run(s)
	return g.sides[r.from:r.to]
}

// Cut finds the minimum cut of the whole grid, and labels the source's side 1 and the rest 0.
func (g *Grid[C]) Cut(c *sdk.Call, labels []int32) error {
	spans := make([]Span, g.rows)
	for row := range spans {
		spans[row] = Span{row, 0, g.cols}
	}
	g.cover(spans)
	err := g.cut(c, false)
	parallel.For(c.Threads, g.rows, func(_, row int) {
		labels := labels[row*g.cols:][:g.cols]
		for col, side := range g.Sources(spans[row]) {
			labels[col] = int32(side & source)
		}
	})
	return err
}

// CutSpans finds the minimum cut of part of the grid, in time that depends on
// that part alone. It is tuned for cuts that leave few nodes on the source's
// side. The spans are in reading order and do not touch.
func (g *Grid[C]) CutSpans(c *sdk.Call, spans []Span) error {
	g.cover(spans)
	return g.cut(c, true)
}

// A coarse grid saves nothing on few nodes, or on spans so narrow that most of its blocks would be part empty.
const (
	fewestToCoarsen    = 256
	narrowestToCoarsen = 4
)

// cover chooses the nodes of the next cut.
func (g *Grid[C]) cover(spans []Span) {
	g.spans, g.runs = spans, g.runs[:0]
	for _, s := range spans {
		g.runs = append(g.runs, g.run(s))
	}
}

func (g *Grid[C]) cut(c *sdk.Call, fewSources bool) error {
	if nodes := count(g.runs); nodes >= fewestToCoarsen && nodes >= narrowestToCoarsen*len(g.runs) {
		if err := g.startFromCoarse(c, fewSources); err != nil {
			return err
		}
	}
	return g.maximise(c, strips(g.runs, c.Threads), fewSources)
}

// Gain is, after a cut, how much less it costs than leaving the source's side
// empty: the excess that found no way out.
func (g *Grid[C]) Gain() int64 {
	var gain int64
	for _, excess := range g.excess {
		gain += int64(max(0, excess))
	}
	return gain
}

// Reset empties the part of the grid that was last cut.
func (g *Grid[C]) Reset(threads int) {
	eachRun(strips(g.runs, threads), g.erase)
	g.runs = g.runs[:0]
}
