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

// Regions yields the regions of joined rows, in the order of their first pixels. It changes the rows' IDs, as [Rows.Connect] does.
func (rows Rows) Regions() iter.Seq[Region] {
	ids := rows.Connect(0, func(found []int, y int) []int {
		if y == 0 {
			return found
		}
		return append(found, y-1)
	})
	return func(yield func(Region) bool) {
		for region, spans := range rows.ByID(len(ids)) {
			if !yield(Region{ids[region], spans}) {
				return
			}
		}
	}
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
