package maxflow

import (
	"iter"
	"slices"

	"github.com/potts/potts/plugins/internal/crew"
	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
)

// A Direction is one of the arcs of a grid's node. Even ones lead to later nodes, and the opposite one is d^1.
type Direction = int32

// A Shape is the size and the neighbourhood of a grid, flat or not. Its lines are the rows of all its layers.
type Shape struct {
	Cols, Rows, Layers int
	Steps              []raster.Point // in each direction, but for those in which the grid has no edge
}

// ShapeOf is the shape of a graph that is a grid.
func ShapeOf(g *energy.Graph) Shape {
	var steps []raster.Point
	for _, step := range energy.GridSteps(g.Neighbours) {
		steps = append(steps, step, raster.Point{X: -step.X, Y: -step.Y, Z: -step.Z})
	}
	on := g.Lattice()
	return newShape(on.Cols(), on.Rows(), on.Layers(), steps)
}

func newShape(cols, rows, layers int, steps []raster.Point) Shape {
	return Shape{cols, rows, layers, slices.DeleteFunc(slices.Clone(steps), func(step raster.Point) bool {
		return step.X != 0 && cols == 1 || step.Y != 0 && rows == 1 || step.Z != 0 && layers == 1
	})}
}

// Lines is the number of lines.
func (s Shape) Lines() int { return s.Rows * s.Layers }

// Nodes is the number of nodes.
func (s Shape) Nodes() int { return s.Cols * s.Lines() }

// Degree is the number of directions.
func (s Shape) Degree() Direction { return Direction(len(s.Steps)) }

// Deep reports whether any edge joins two layers.
func (s Shape) Deep() bool {
	return slices.ContainsFunc(s.Steps, func(step raster.Point) bool { return step.Z != 0 })
}

// EachLine visits the lines in crew.
func (s Shape) EachLine(threads int, visit func(worker, line int)) {
	crew.Spans(threads, s.Lines(), 1+stripNodes/s.Cols, func(worker, from, to int) {
		for line := from; line < to; line++ {
			visit(worker, line)
		}
	})
}

// A Layout numbers a grid's nodes line after line. Margins of unused numbers give
// every arc a head. An arc that would leave the grid wraps round, and must have no capacity.
type Layout struct {
	Shape
	Offsets []int // from a node to its neighbour in each direction
	Size    int   // of an array that has a value for each node

	stride int
	margin int // more than any offset, in whole chunks
}

// LayOut returns the shape's layout. Each line starts a chunk, unless that would waste much of the memory.
func (s Shape) LayOut() Layout {
	const mostWaste = 8 // one part in so many
	l := Layout{Shape: s, stride: s.Cols, margin: lanes.Chunk}
	if padded := oddChunks(s.Cols); (padded-s.Cols)*mostWaste <= s.Cols {
		l.stride = padded
	}
	for _, step := range s.Steps {
		offset := (step.Z*s.Rows+step.Y)*l.stride + step.X
		l.Offsets, l.margin = append(l.Offsets, offset), max(l.margin, wholeChunks(offset+1))
	}
	l.Size = oddChunks(2*l.margin + s.Lines()*l.stride + lanes.Chunk)
	return l
}

// First is the number of a span's first node.
func (l *Layout) First(s Span) int { return l.margin + s.Line*l.stride + s.From }

func wholeChunks(nodes int) int { return (nodes + lanes.Chunk - 1) &^ (lanes.Chunk - 1) }

// oddChunks rounds up a distance so that nodes that far apart fall in different cache sets.
func oddChunks(nodes int) int { return wholeChunks(nodes) | lanes.Chunk }

// A Span is the columns [From, To) of one line of a grid.
type Span struct{ Line, From, To int }

// Len is the number of the span's nodes.
func (s Span) Len() int { return s.To - s.From }

// Whole is the span of a whole line.
func (s Shape) Whole(line int) Span { return Span{line, 0, s.Cols} }

// An EdgeSpan is the edges that leave a span's nodes in one direction. In the
// order of [energy.LatticeEdges] they are consecutive, and start at First.
type EdgeSpan struct {
	Tails, Heads Span
	Direction    Direction
	First        int
}

// LineEdges lists the edges whose From nodes are in one line.
func (s Shape) LineEdges(line int) iter.Seq[EdgeSpan] {
	return func(yield func(EdgeSpan) bool) {
		y, z, first := line%s.Rows, line/s.Rows, 0
		for d := Direction(0); d < s.Degree(); d += 2 {
			step := s.Steps[d]
			tails := Span{line, max(0, -step.X), s.Cols - max(0, step.X)}
			heads := Span{line + step.Z*s.Rows + step.Y, tails.From + step.X, tails.To + step.X}
			row, rows, layers := y-max(0, -step.Y), s.Rows-step.Y*step.Y, s.Layers-step.Z
			if row >= 0 && row < rows && z < layers && !yield(EdgeSpan{tails, heads, d, first + (z*rows+row)*tails.Len()}) {
				return
			}
			first += layers * rows * tails.Len()
		}
	}
}
