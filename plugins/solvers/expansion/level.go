package expansion

import (
	"slices"

	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/plugins/solvers/internal/maxflow"
)

// A level is a Potts grid with integer costs, and a labelling of it. Its arrays are laid out as a network's are.
type level struct {
	maxflow.Layout
	classes int

	unary   []int32   // a plane for each label; no cost is negative
	weights [][]int32 // a plane for each direction; they are even, and zero where the grid ends
	labels  []int32
	paid    []int32 // the unary cost of each node's label
}

func newLevel(s maxflow.Shape, classes int) *level {
	l := &level{Layout: s.LayOut(), classes: classes}
	l.paid, l.labels, l.unary = pages.Mapped[int32](l.Size), pages.Mapped[int32](l.Size), pages.Mapped[int32](l.Size*classes)
	for d := 0; d < len(l.Offsets); d += 2 {
		// A node's edge in the opposite direction is its neighbour's edge in this one.
		weights := pages.Mapped[int32](l.Offsets[d] + l.Size)
		l.weights = append(l.weights, weights[l.Offsets[d]:], weights[:l.Size])
	}
	return l
}

func (l *level) plane(label int32) []int32 { return l.unary[int(label)*l.Size:][:l.Size] }

// in returns the values of a span's nodes.
func (l *level) in(values []int32, s maxflow.Span) []int32 { return values[l.First(s):][:s.Len()] }

// line returns the values of a line's nodes.
func (l *level) line(values []int32, line int) []int32 { return l.in(values, l.Whole(line)) }

// copyStates writes the labels in the order of a graph's nodes.
func (l *level) copyStates(states []int32) {
	for line := range l.Lines() {
		copy(states[line*l.Cols:], l.line(l.labels, line))
	}
}

// canCoarsen reports whether a coarser level would still be two tiles long on two axes.
func (l *level) canCoarsen() bool {
	sides := []int{l.Cols, l.Rows, 1}
	if l.Deep() {
		sides[2] = l.Layers
	}
	slices.Sort(sides)
	return sides[1] >= 4*tileSide
}

// coarsen returns the level whose nodes are this one's blocks. Its energy is this one's, shifted right.
func (l *level) coarsen(h *maxflow.Halving, threads int) *level {
	c := newLevel(h.Coarse, l.classes)
	c.EachLine(threads, func(_, line int) {
		for fine := range h.FineLines(line) {
			for label := range int32(l.classes) {
				blocks, costs := c.line(c.plane(label), line), l.line(l.plane(label), fine)
				lanes.AddToBlocks(blocks, costs, h.Shift)
				lanes.AddToBlocks(blocks, costs[1:], h.Shift)
			}
		}
		for arcs := range h.Crossings(line) {
			if arcs.Exit&1 == 0 {
				lanes.AddToBlocks(c.line(c.weights[arcs.Exit], line), l.line(l.weights[arcs.Direction], arcs.Line)[arcs.Col:], h.Shift)
			}
		}
		for d := 0; d < len(c.weights); d += 2 {
			weights := c.line(c.weights[d], line)
			for i := range weights {
				weights[i] &^= 1
			}
		}
	})
	return c
}

// inherit gives each node the label of its block.
func (l *level) inherit(c *level, h *maxflow.Halving, threads int) {
	l.EachLine(threads, func(_, line int) {
		labels, paid, blocks := l.line(l.labels, line), l.line(l.paid, line), c.line(c.labels, h.CoarseLine(line))
		costs := l.unary[l.First(l.Whole(line)):]
		for col := range labels {
			labels[col] = blocks[col/2]
			paid[col] = costs[int(labels[col])*l.Size+col]
		}
	})
}

// takeCheapest gives each node its label of least unary cost.
func (l *level) takeCheapest() {
	copy(l.paid, l.plane(0))
	for label := range int32(l.classes) {
		for node, cost := range l.plane(label) {
			if cost < l.paid[node] {
				l.labels[node], l.paid[node] = label, cost
			}
		}
	}
}

// resetOverpricedNodes gives its cheapest label to each node that pays more for its own
// than its like neighbours are worth. A tile can hide such a node from the moves,
// and its cost may be one that quantising lowered, even an infinite one.
func (l *level) resetOverpricedNodes() {
	for node, paid := range l.paid {
		for d := 0; paid > 0 && d < len(l.Offsets); d++ {
			if l.labels[node+l.Offsets[d]] == l.labels[node] {
				paid -= l.weights[d][node]
			}
		}
		for label := int32(0); paid > 0 && int(label) < l.classes; label++ {
			if l.plane(label)[node] == 0 {
				l.labels[node], l.paid[node], paid = label, 0, 0
			}
		}
	}
}

// meanWeight is that of an edge, where one that would leave the grid counts as zero.
func (l *level) meanWeight() (weight float64) {
	for d := 0; d < len(l.weights); d += 2 {
		weight += 2 * l.mean(l.weights[d]) / float64(len(l.weights))
	}
	return weight
}

func (l *level) mean(values []int32) float64 {
	var sum int64
	for _, value := range values {
		sum += int64(value)
	}
	return float64(sum) / float64(l.Nodes())
}
