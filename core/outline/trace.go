package outline

import (
	"image"
	"iter"
	"slices"
)

// A Region is the pixels of one ID that touch by their sides.
type Region struct {
	ID    int32
	Spans []Span // from the top, and in a row from the left
}

// A Span is the pixels of row Y from Left to just before Right.
type Span struct{ Left, Right, Y int32 }

// Regions yields the regions of joined rows, in the order of their first pixels. Each is valid until the next.
func (rows Rows) Regions() iter.Seq[Region] {
	return func(yield func(Region) bool) {
		starts := make([]int, len(rows)+1) // the number of each row's first run
		for y, row := range rows {
			starts[y+1] = starts[y] + len(row)
		}
		first := rows.connect(starts)
		// next leads from each run to the following one of its region, and is 0 at the last.
		next := make([]int, len(first))
		for run, head := range slices.Backward(first) {
			if head != run {
				next[run], next[head] = next[head], run
			}
		}
		var region Region
		for head := range first {
			if first[head] != head {
				continue
			}
			region.Spans = region.Spans[:0]
			for run := head; run != 0 || len(region.Spans) == 0; run = next[run] {
				after, _ := slices.BinarySearch(starts, run+1)
				own := rows[after-1][run-starts[after-1]]
				region.ID, region.Spans = own.ID, append(region.Spans, Span{own.Left, own.Right, int32(after - 1)})
			}
			if !yield(region) {
				return
			}
		}
	}
}

// connect gives for each run the first run of its region, by union and find.
func (rows Rows) connect(starts []int) []int {
	first := make([]int, starts[len(rows)])
	for run := range first {
		first[run] = run
	}
	find := func(run int) int {
		for first[run] != run {
			first[run] = first[first[run]]
			run = first[run]
		}
		return run
	}
	for y := 1; y < len(rows); y++ {
		for i, j := 0, 0; i < len(rows[y-1]) && j < len(rows[y]); {
			above, below := rows[y-1][i], rows[y][j]
			if above.ID == below.ID && above.Left < below.Right && below.Left < above.Right {
				a, b := find(starts[y-1]+i), find(starts[y]+j)
				first[max(a, b)] = min(a, b)
			}
			if above.Right < below.Right {
				i++
			} else {
				j++
			}
		}
	}
	for run := range first {
		first[run] = first[first[run]] // that of every earlier run is final
	}
	return first
}

// Span i has two sides, 2i on its left and 2i+1 on its right. A ring goes down left sides and up right ones.

func (r Region) column(side int) int32 {
	if side%2 == 0 {
		return r.Spans[side/2].Left
	}
	return r.Spans[side/2].Right
}

// Rings returns the corners of the region's outline, and then those of each hole. No ring touches
// itself, so the polygon is valid for GEOS and JTS. With rows going down, the outline runs anticlockwise.
func (r Region) Rings() (rings [][]image.Point) {
	next := r.linkSides()
	const traced = -1
	for start := range next {
		var ring []image.Point
		for side := start; next[side] != traced; {
			following := next[side]
			if from, to := int(r.column(side)), int(r.column(following)); from != to {
				y := int(r.Spans[side/2].Y) + 1 - side%2
				ring = append(ring, image.Pt(from, y), image.Pt(to, y))
			}
			next[side], side = traced, following
		}
		if ring != nil {
			rings = append(rings, ring)
		}
	}
	return rings
}

// linkSides gives the side that follows each. Along the line between two rows, the outline runs
// from the first side that meets the line to the second, from the third to the fourth, and so on.
func (r Region) linkSides() []int {
	next := make([]int, 2*len(r.Spans))
	var meeting []int
	// The spans of the row above the line are from above to below, and those of the row below it from there to end.
	for above, below, end := 0, 0, 0; above < len(r.Spans); above, below = below, end {
		for end < len(r.Spans) && r.Spans[end].Y == r.Spans[below].Y {
			end++
		}
		meeting = meeting[:0]
		for side := 2 * above; side < 2*end; side++ {
			meeting = append(meeting, side)
		}
		// Where two of the region's pixels meet at a corner, the left side comes first. The
		// rings then part around the two other pixels, instead of one ring touching itself.
		slices.SortFunc(meeting, func(a, b int) int { return 2*int(r.column(a)-r.column(b)) + a%2 - b%2 })
		for pair := range slices.Chunk(meeting, 2) {
			arrives := (pair[0] < 2*below) == (pair[0]%2 == 0)
			if arrives {
				next[pair[0]] = pair[1]
			} else {
				next[pair[1]] = pair[0]
			}
		}
	}
	return next
}
