// Package outline keeps regions as runs of pixels, finds those that are connected, and traces the polygons around them.
package outline

import (
	"image"
	"slices"
	"sort"
)

// A Run is the pixels of a row from Left to just before Right. They belong to the region or class ID.
type Run struct{ Left, Right, ID int32 }

// BytesPerRun is about what a run takes, with the work of finding its region.
const BytesPerRun = 35

// Rows has the runs of each row of an image, from the left. They do not overlap.
type Rows [][]Run

// AppendRuns adds the runs of equal values in a row that starts at column left, but not those of the value none.
func AppendRuns[T uint8 | int32](runs []Run, row []T, left int, none T) []Run {
	const stride = 16 // values that are passed at once in a long run
	for from, to := 0, 0; from < len(row); from = to {
		to = from + 1
		for to+stride <= len(row) && row[to] == row[from] && *(*[stride]T)(row[to-1:]) == *(*[stride]T)(row[to:]) {
			to += stride
		}
		for to < len(row) && row[to] == row[from] {
			to++
		}
		if row[from] != none {
			runs = append(runs, Run{int32(left + from), int32(left + to), int32(row[from])})
		}
	}
	return runs
}

// From returns the runs of a row that end after a column.
func (rows Rows) From(x, y int) []Run {
	row := rows[y]
	return row[sort.Search(len(row), func(i int) bool { return int(row[i].Right) > x }):]
}

// Crop returns the rows of a part of the image, measured from that part's corner.
func (rows Rows) Crop(part image.Rectangle) Rows {
	cropped, left, right := make(Rows, part.Dy()), int32(part.Min.X), int32(part.Max.X)
	for y := range cropped {
		for _, run := range rows.From(part.Min.X, part.Min.Y+y) {
			if run.Left >= right {
				break
			}
			cropped[y] = append(cropped[y], Run{max(run.Left, left) - left, min(run.Right, right) - left, run.ID})
		}
	}
	return cropped
}

// Join puts each row in order and joins runs that continue one another, as is needed after adding tiles.
func (rows Rows) Join() {
	for y, row := range rows {
		slices.SortFunc(row, func(a, b Run) int { return int(a.Left - b.Left) })
		joined := row[:0]
		for _, run := range row {
			if last := len(joined) - 1; last >= 0 && joined[last].Right == run.Left && joined[last].ID == run.ID {
				joined[last].Right = run.Right
			} else {
				joined = append(joined, run)
			}
		}
		rows[y] = joined
	}
}

// Flatten takes rows whose runs are in any order and may overlap. Later runs cover earlier ones.
func (rows Rows) Flatten(width int) {
	const none = -1
	ids := slices.Repeat([]int32{none}, width)
	for y, row := range rows {
		left, right := int32(width), int32(0)
		for _, run := range row {
			left, right = min(left, run.Left), max(right, run.Right)
			Fill(ids, run, run.ID)
		}
		if left < right {
			rows[y] = AppendRuns(nil, ids[left:right], int(left), none)
			Fill(ids, Run{Left: left, Right: right}, none)
		}
	}
}

// Fill sets the pixels of a run in a row.
func Fill[T uint8 | int32](row []T, run Run, value T) {
	for x := run.Left; x < run.Right; x++ {
		row[x] = value
	}
}
