// Package trees grows and evaluates decision trees whose leaves hold a vector,
// so that one tree serves every class. It is the common part of the boost and
// forest classifiers.
//
// Training rows are kept in a [Table], at one byte a value. A [Grower] fits a
// [Tree] to a target vector for each row, and an [Ensemble] sums fitted trees
// over rows of floats.
package trees

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
)

const (
	// Bins is the most ranges that a feature's values are sorted into.
	Bins = 1 << binBits

	binBits      = 6
	heldValues   = 1 << 25 // floats that are kept until the bins' edges are chosen
	quantileRows = 2048    // rows that the edges are chosen from
	featureSpan  = 16      // features binned together: one cache line of each row
)

// edges are the ascending upper limits of a feature's bins. Unused ones, and
// always the last, are +Inf.
type edges [Bins]float32

// bin is the first bin whose limit the value does not pass. NaN passes none.
func (e *edges) bin(value float32) uint8 {
	at := 0
	for step := Bins / 2; step > 0; step /= 2 {
		at += step & -oneIf(value > e[(at+step-1)%Bins])
	}
	return uint8(at)
}

// oneIf compiles to no branch, where a branch would be guessed wrong half the time.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// A Table holds labelled rows, with each value replaced by the number of its
// bin. Bins are quantiles of the first rows added, so those should come from
// many images. Call [Table.Add] for each batch, then [Table.Finish].
type Table struct {
	Labels []uint8

	columns [][]uint8 // for each feature, the bin of each row
	edges   []edges   // nil until enough rows have come
	held    []float32
	threads int
}

// NewTable returns an empty table.
func NewTable(features, threads int) *Table {
	return &Table{columns: make([][]uint8, features), threads: threads}
}

// Sibling returns an empty table with the bins of t, which must be finished.
func (t *Table) Sibling() *Table {
	return &Table{columns: make([][]uint8, t.Features()), edges: t.edges, threads: t.threads}
}

// Reserve makes room for that many rows in all.
func (t *Table) Reserve(rows int) {
	for f, column := range t.columns {
		t.columns[f] = slices.Grow(column, max(0, rows-len(column)))
	}
}

// Rows is the number of rows.
func (t *Table) Rows() int { return len(t.Labels) }

// Features is the number of values in a row.
func (t *Table) Features() int { return len(t.columns) }

// Add appends rows, which it does not keep.
func (t *Table) Add(rows []float32, labels []uint8) {
	t.Labels = append(t.Labels, labels...)
	if t.edges != nil {
		t.appendBinned(rows)
		return
	}
	// The edges must not depend on where batches end, so exactly this many are held.
	limit := max(heldValues/t.Features(), 1) * t.Features()
	if t.held == nil {
		t.held = make([]float32, 0, min(limit, cap(t.columns[0])*t.Features()))
	}
	taken := min(len(rows), limit-len(t.held))
	t.held = append(t.held, rows[:taken]...)
	if len(t.held) == limit {
		t.binHeld()
		t.appendBinned(rows[taken:])
	}
}

// Finish shuffles the rows, which makes every run of them a random sample.
func (t *Table) Finish(random *rand.Rand) {
	if t.edges == nil {
		t.binHeld()
	}
	order := random.Perm(t.Rows())
	all := append(slices.Clip(t.columns), t.Labels)
	parallel.Spans(t.threads, len(all), featureSpan, func(_, from, to int) {
		before := make([]uint8, len(order))
		for _, column := range all[from:to] {
			copy(before, column)
			for i, row := range order {
				column[i] = before[row]
			}
		}
	})
}

// binHeld chooses the edges from the rows held so far, and bins those.
func (t *Table) binHeld() {
	features := t.Features()
	rows := len(t.held) / features
	t.edges = make([]edges, features)
	parallel.Spans(t.threads, features, featureSpan, func(_, from, to int) {
		sample := make([]float32, min(rows, quantileRows))
		for f := from; f < to; f++ {
			for i := range sample {
				sample[i] = t.held[i*rows/len(sample)*features+f]
			}
			t.edges[f] = quantiles(sample)
		}
	})
	t.appendBinned(t.held)
	t.held = nil
}

// quantiles sorts the values and puts edges between them at even steps of rank.
// An edge that falls among equal values moves up to the end of their run, so rare
// values above a common one get bins of their own.
func quantiles(values []float32) edges {
	slices.Sort(values)
	var e edges
	for i := range e {
		e[i] = float32(math.Inf(1))
	}
	used := 0
	for i := 1; i < len(values); i++ {
		if below, above := values[i-1], values[i]; below < above && i*Bins >= (used+1)*len(values) {
			e[used] = below
			if middle := below/2 + above/2; middle < above {
				e[used] = middle
			}
			used++
		}
	}
	return e
}

func (t *Table) appendBinned(values []float32) {
	const rowSpan = 8 * rankedTogether
	features := t.Features()
	parallel.Spans(t.threads, features, featureSpan, func(_, from, to int) {
		var columns [featureSpan][rowSpan]float32
		var bins [rowSpan]uint8
		for rows := range slices.Chunk(values, rowSpan*features) {
			n := len(rows) / features
			for row := range n {
				for f, v := range rows[row*features:][from:to] {
					columns[f%featureSpan][row%rowSpan] = v
				}
			}
			for f := from; f < to; f++ {
				padded := columns[f-from][:kernel.RoundUp(n, rankedTogether)]
				rank(&ranking{bins: bins[:], values: padded, edges: []turnedEdges{t.edges[f].turned()}, binStep: rankedTogether})
				t.columns[f] = append(t.columns[f], bins[:n]...)
			}
		}
	})
}
