package outline

import (
	"iter"
	"slices"
)

// A Forest holds disjoint sets. Each entry is that of a parent, which is an earlier one, or a root's own.
type Forest []int32

// Add starts a new set.
func (f *Forest) Add() int32 {
	*f = append(*f, int32(len(*f)))
	return int32(len(*f) - 1)
}

// Root is the first member of a set.
func (f Forest) Root(i int32) int32 {
	for f[i] != i {
		f[i] = f[f[i]]
		i = f[i]
	}
	return i
}

// Join makes one set of two.
func (f Forest) Join(i, j int32) {
	a, b := f.Root(i), f.Root(j)
	f[max(a, b)] = min(a, b)
}

// Number gives each entry its set's number, in the order of the roots. It uses the forest up.
func (f Forest) Number() (numbers []int32, count int) {
	for i, parent := range f {
		if int(parent) == i {
			f[i] = int32(count)
			count++
		} else {
			f[i] = f[parent]
		}
	}
	return f, count
}

// Meeting yields the places of the pairs of runs, one from each row, that share a column once one of them is widened by slack on both sides.
func Meeting(a, b []Run, slack int32) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		first := 0 // of b's runs that reach this far right
		for i, run := range a {
			for first < len(b) && b[first].Right+slack <= run.Left {
				first++
			}
			for j := first; j < len(b) && b[j].Left < run.Right+slack; j++ {
				if !yield(i, j) {
					return
				}
			}
		}
	}
}

// Connect finds the regions of joined rows: the runs of one ID that are [Meeting] in rows that touch. above appends the earlier rows that touch one.
// It replaces each run's ID by its region's number, in the order of their first pixels, and returns the ID that each region had.
func (rows Rows) Connect(slack int32, above func(found []int, y int) []int) (ids []int32) {
	var (
		runs     Forest
		touching []int
	)
	starts := make([]int32, len(rows)) // the number of each row's first run
	for y, row := range rows {
		starts[y] = int32(len(runs))
		for range row {
			runs.Add()
		}
		touching = above(touching[:0], y)
		for _, other := range touching {
			for i, j := range Meeting(row, rows[other], slack) {
				if row[i].ID == rows[other][j].ID {
					runs.Join(starts[y]+int32(i), starts[other]+int32(j))
				}
			}
		}
	}
	regions, count := runs.Number()
	ids = make([]int32, count)
	for y, row := range rows {
		for i, region := range regions[starts[y]:][:len(row)] {
			ids[region], row[i].ID = row[i].ID, region
		}
	}
	return ids
}

// A Span is the pixels of row Y from Left to just before Right.
type Span struct{ Left, Right, Y int32 }

// ByID yields each ID below count with its runs as they are now: from the top, and in a row from the left.
func (rows Rows) ByID(count int) iter.Seq2[int, []Span] {
	starts := make([]int, count+1)
	for _, row := range rows {
		for _, run := range row {
			starts[run.ID+1]++
		}
	}
	for id := range count {
		starts[id+1] += starts[id]
	}
	all, next := make([]Span, starts[count]), slices.Clone(starts)
	for y, row := range rows {
		for _, run := range row {
			all[next[run.ID]] = Span{run.Left, run.Right, int32(y)}
			next[run.ID]++
		}
	}
	return func(yield func(int, []Span) bool) {
		for id := range count {
			if !yield(id, all[starts[id]:starts[id+1]]) {
				return
			}
		}
	}
}
