package trees

import (
	"slices"

	"github.com/potts/potts/sdk/kernel"
)

// A walker finds the leaves of a few rows by following each one's path.
type walker struct {
	rows     []float32
	features int
}

func (w *walker) load(rows []float32, features int) { w.rows, w.features = rows, features }

// route sets the node at which each row ends. The rows go in step, to hide each other's waits for memory.
func (w *walker) route(at []int32, tree *Tree) {
	clear(at)
	for range tree.Depth {
		descend(at, tree.Nodes, w.rows, w.features)
	}
}

// descend moves each row one step down from the node that it is at.
//
//go:noinline
func descend(at []int32, nodes []Node, rows []float32, features int) {
	row := 0
	for i, node := range at {
		n := &nodes[node]
		at[i] = n.Left + int32(oneIf(rows[row+int(n.Feature)] > n.Threshold))
		row += features
	}
}

// A router takes rows through a small tree by trying every split on all of them
// at once. That is more comparisons than a walker makes, but eight go in an
// instruction and none waits for another. Large trees are walked.
type router struct {
	walker
	columns []float32 // the rows, turned; empty until a tree needs them
}

const mostSwept = 127 // nodes

func (r *router) load(rows []float32, features int) {
	r.walker.load(rows, features)
	r.columns = r.columns[:0]
}

func (r *router) route(at []int32, tree *Tree) {
	if !kernel.AVX2() || len(at) < together || r.features < lanes || len(tree.Nodes) > mostSwept {
		r.walker.route(at, tree)
		return
	}
	if len(r.columns) == 0 {
		r.columns = slices.Grow(r.columns, len(r.rows))[:len(r.rows)]
		for row := 0; row < together; row += lanes {
			rows := r.rows[row*r.features:]
			turnAVX2(r.columns[row:], rows, r.features, r.features/lanes)
			last := r.features - lanes // overlaps the others, to take the remainder
			turnAVX2(r.columns[last*together+row:], rows[last:], r.features, 1)
		}
	}
	if !sweepAVX2(at, &tree.Nodes[0].Feature, len(tree.Nodes), r.columns) {
		panic("trees: a node reads a feature that the rows lack")
	}
}
