package expansion

import (
	"slices"

	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/plugins/solvers/internal/maxflow"
	"github.com/potts/potts/sdk/parallel"
)

// A level is a Potts grid with integer costs, and a labelling of it.
type level struct {
	cols, rows, degree, classes int

	unary []int32 // a plane for each label; no cost is negative
	// weights has degree values for each node, in order of direction. They are
	// even, and zero where the grid ends.
	weights []int32
	steps   []int // from a node to its neighbour in each direction

	// labels has node i's label at margin+i. The margins let a node read its
	// neighbours without asking whether they exist.
	labels []int32
	margin int
	paid   []int32 // the unary cost of each node's label
}

func newLevel(cols, rows, degree, classes int) *level {
	l := &level{cols: cols, rows: rows, degree: degree, classes: classes, margin: cols + 1}
	l.paid = pages.Make[int32](cols * rows)
	l.unary = pages.Make[int32](l.planeSize() * classes)
	l.weights = pages.Make[int32](cols * rows * degree)
	l.labels = pages.Make[int32](cols*rows + 2*l.margin)
	for _, step := range maxflow.Steps[:degree] {
		l.steps = append(l.steps, step.Y*cols+step.X)
	}
	return l
}

// planeSize is an odd number of cache lines, so that a node's costs fall in different cache sets.
func (l *level) planeSize() int { return ((len(l.paid)+15)/16 | 1) * 16 }

func (l *level) plane(label int32) []int32 { return l.unary[int(label)*l.planeSize():][:len(l.paid)] }
func (l *level) states() []int32           { return l.labels[l.margin:][:len(l.paid)] }
func (l *level) arcs(node int) []int32     { return l.weights[node*l.degree:][:l.degree] }
func (l *level) first(s maxflow.Span) int  { return s.Row*l.cols + s.From }

// eachRow visits the rows in parallel.
func (l *level) eachRow(threads int, visit func(row int)) {
	parallel.Spans(threads, l.rows, 16, func(_, from, to int) {
		for row := from; row < to; row++ {
			visit(row)
		}
	})
}

// canCoarsen reports whether a coarser level would still be two tiles thick.
func (l *level) canCoarsen() bool { return min(l.cols, l.rows) >= 4*tileSide }

// coarsen returns the level whose nodes are this one's 2×2 blocks. Its energy is
// half of this one's, but for the edges that join blocks only at their corners.
func (l *level) coarsen(threads int) *level {
	c := newLevel((l.cols+1)/2, (l.rows+1)/2, 4, l.classes)
	zeros := make([]int32, l.cols)
	c.eachRow(threads, func(row int) {
		for label := range int32(l.classes) {
			upper, lower := l.plane(label)[2*row*l.cols:], zeros
			if 2*row+1 < l.rows {
				lower = upper[l.cols:]
			}
			halfSums(c.plane(label)[row*c.cols:], upper[:l.cols], lower[:l.cols])
		}
		for y := 2 * row; y < min(2*row+2, l.rows); y++ {
			for x := range l.cols {
				block, exits := c.arcs(row*c.cols+x/2), &exits[y&1][x&1]
				for d, weight := range l.arcs(y*l.cols + x) {
					if exits[d] >= 0 {
						block[exits[d]] += weight >> 1 &^ 1
					}
				}
			}
		}
	})
	return c
}

// halfSums stores half the sum of each 2×2 block of two rows.
func halfSums(sums, upper, lower []int32) {
	lower = lower[:len(upper)]
	for i := 1; i < len(upper); i += 2 {
		sums[i>>1] = (upper[i-1] + upper[i] + lower[i-1] + lower[i]) >> 1
	}
	if last := len(upper) - 1; last%2 == 0 {
		sums[last/2] = (upper[last] + lower[last]) >> 1
	}
}

// exits is the side by which an arc leaves a block, or −1, for the row and
// column of its node within the block and its direction.
var exits = func() (sides [2][2][8]int) {
	for corner := range 4 {
		x, y := corner%2, corner/2
		for d, step := range maxflow.Steps {
			step.X, step.Y = (x+step.X)>>1, (y+step.Y)>>1
			sides[y][x][d] = slices.Index(maxflow.Steps[:4], step)
		}
	}
	return sides
}()

// inherit gives each node the label of its block.
func (l *level) inherit(c *level, threads int) {
	states, blocks, planeSize := l.states(), c.states(), l.planeSize()
	l.eachRow(threads, func(row int) {
		for col := range l.cols {
			node, label := row*l.cols+col, blocks[row/2*c.cols+col/2]
			states[node], l.paid[node] = label, l.unary[int(label)*planeSize+node]
		}
	})
}

// takeCheapest gives each node its label of least unary cost.
func (l *level) takeCheapest() {
	copy(l.paid, l.plane(0))
	for label := range int32(l.classes) {
		for node, cost := range l.plane(label) {
			if cost < l.paid[node] {
				l.states()[node], l.paid[node] = label, cost
			}
		}
	}
}

// resetOverpricedNodes gives its cheapest label to each node that pays more for its own
// than its like neighbours are worth. A tile can hide such a node from the moves,
// and its cost may be one that quantising lowered, even an infinite one.
func (l *level) resetOverpricedNodes() {
	states := l.states()
	for node, paid := range l.paid {
		for d, weight := range l.arcs(node) {
			if paid > 0 && l.labels[l.margin+node+l.steps[d]] == states[node] {
				paid -= weight
			}
		}
		for label := int32(0); paid > 0 && int(label) < l.classes; label++ {
			if l.plane(label)[node] == 0 {
				states[node], l.paid[node], paid = label, 0, 0
			}
		}
	}
}

func mean(values []int32) float64 {
	var sum int64
	for _, value := range values {
		sum += int64(value)
	}
	return float64(sum) / float64(len(values))
}
