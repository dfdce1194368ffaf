package trees

import (
	"slices"

	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
)

// A Node sends a row to Left, or to Left+1 if its Feature is above Threshold.
// A leaf's threshold is +Inf and its Left is itself, so that rows can descend
// in step with no test for the end.
type Node struct {
	Feature   int32
	Threshold float32
	Left      int32
	Leaf      int32 // a leaf's row in the tree's values
}

// A Tree has its root first, and each node before its children.
type Tree struct {
	Nodes  []Node
	Depth  int
	Values []float32 // a padded vector for each leaf
}

// Padded is the length of a vector of n numbers as trees store it.
func Padded(n int) int { return kernel.RoundUp(n, lanes) }

// AddBinned adds the tree's output for each row of the table to scores, which
// are vectors of the given width. The tree must come from a table with the same bins.
func (t *Tree) AddBinned(scores []float32, width int, table *Table) {
	const span = 2048
	type test struct {
		column    []uint8
		bin, left int32
	}
	tests := make([]test, len(t.Nodes))
	for i, n := range t.Nodes {
		tests[i] = test{table.columns[n.Feature], int32(table.edges[n.Feature].bin(n.Threshold)), n.Left}
	}
	parallel.Spans(table.threads, table.Rows(), span, func(_, from, to int) {
		var reached [span]int32
		at := reached[:to-from]
		for range t.Depth {
			for i, node := range at {
				test := &tests[node]
				at[i] = test.left + int32(oneIf(int32(test.column[from+i]) > test.bin))
			}
		}
		t.addLeaves(scores[from*width:], width, at)
	})
}

// addLeaves adds the values of the nodes reached, whose list it spoils, to consecutive scores.
func (t *Tree) addLeaves(scores []float32, width int, reached []int32) {
	leaves := uint32(len(t.Values) / width)
	for i, node := range reached {
		reached[i] = t.Nodes[node].Leaf
		if uint32(reached[i]) >= leaves { // it may come from a damaged file
			panic("trees: a leaf has no value")
		}
	}
	gather(&addition{dst: scores[:len(reached)*width], src: t.Values, width: width, rows: reached})
}

// An Ensemble is a constant plus a sum of trees.
type Ensemble struct {
	Base  []float32 // one number for each output, not padded
	Trees []Tree

	sweep *sweep // nil if it is walked
}

// Prepare speeds up the predictions of an ensemble that will not change.
func (e *Ensemble) Prepare() {
	e.sweep = nil
	if (kernel.AVX2() || kernel.NEON()) && len(e.Trees) > 0 {
		e.sweep = newSweep(e)
	}
}

// Predict writes the outputs for each row of the given number of features.
func (e *Ensemble) Predict(outputs, rows []float32, features, threads int) {
	n, voters := len(e.Base), make([]voter, max(threads, 1))
	parallel.Spans(threads, len(rows)/features, sweptRows, func(worker, from, to int) {
		voters[worker].predict(e, outputs[from*n:to*n], rows[from*features:to*features], features)
	})
}

// A voter is one thread's means of summing an ensemble's trees.
type voter struct {
	scores  []float32
	sweeper sweeper
}

func (v *voter) predict(e *Ensemble, outputs, rows []float32, features int) {
	n, width := len(e.Base), Padded(len(e.Base))
	if e.sweep != nil && features >= len(e.sweep.edges) {
		for some := range slices.Chunk(rows, sweptRows*features) {
			size := len(some) / features * n
			v.sweeper.sweep(e.sweep, outputs[:size], some, features)
			outputs = outputs[size:]
		}
		return
	}
	if v.scores == nil {
		v.scores = make([]float32, together*width)
	}
	for some := range slices.Chunk(rows, together*features) {
		e.walk(v.scores, some, features)
		for i := range len(some) / features {
			outputs = outputs[copy(outputs[:n], v.scores[i*width:]):]
		}
	}
}
