package trees

import (
	"slices"

	"github.com/potts/potts/sdk/kernel"
)

var hasAVX2 = kernel.Path() == "avx2"

// scatter trusts its keys and rows, which only this package makes.
func scatter(dst, src []float32, width int, keys []uint8, rows []int32) {
	if !hasAVX2 {
		scatterPortable(dst, src, width, keys, rows)
		return
	}
	scatterAVX2(dst, src, width, keys, rows)
}

// gather checks its picks, which may come from a model file.
func gather(dst, src []float32, width int, picks []int32) {
	if !hasAVX2 {
		gatherPortable(dst, src, width, picks)
		return
	}
	if !gatherAVX2(dst[:len(picks)*width], src, width, picks) {
		panic("trees: a leaf has no value")
	}
}

func rank(bins []uint8, values []float32, e *edges) {
	if !hasAVX2 {
		rankPortable(bins, values, e)
		return
	}
	rankAVX2(bins[:len(values)], values, e[:])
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
	if !hasAVX2 || len(at) < together || r.features < lanes || len(tree.Nodes) > mostSwept {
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
