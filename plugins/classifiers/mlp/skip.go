package mlp

import (
	"math"

	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// The network is run first on the anchors: every second cell of every second row. A cell between anchors
// that are all sure of the same class is interpolated from them, and only the other cells are computed.
// Tiles start on anchors, so neither they nor the threads change a result.

// unsure is the verdict of a cell in which no class leads by the margin.
const unsure = -1

// An anchorRow is an even row of cells.
type anchorRow struct {
	scores kernel.Matrix
	// verdicts has for each cell the class of which the one or two nearest anchors in the row are sure.
	verdicts []int32
}

// coarseFirst fills rows [from, to) of out, of which the first is even, and returns the number of cells that it interpolated.
func (s *scorer) coarseFirst(out raster.Field, from, to int, margin float32) (skipped int) {
	cols, classes := out.Cols(), out.Channels
	rows := s.rows.Matrix(3, cols*classes)
	newRow := func(i int) anchorRow { return anchorRow{kernel.View(rows.Row(i), cols, classes), make([]int32, cols)} }
	above, below, between := newRow(0), newRow(1), kernel.View(rows.Row(2), cols, classes)
	spread, anchors := anchorsOf(cols)
	open := make([]int32, 0, cols)

	// fill returns the cells that it interpolated.
	fill := func(row anchorRow, y int) int {
		if y >= out.Rows() {
			for x := range row.verdicts {
				row.verdicts[x] = unsure
			}
			return 0
		}
		s.moveTo(y)
		scores := s.scores(anchors)
		spread.Mul(row.scores, scores)
		for i, x := range anchors {
			row.verdicts[x] = verdict(scores.Data[i*classes:][:classes], margin)
		}
		open = open[:0]
		for x := 1; x < cols; x += 2 {
			row.verdicts[x] = row.verdicts[x-1]
			if x+1 == cols || !agree(row.verdicts[x-1], row.verdicts[x+1]) {
				row.verdicts[x], open = unsure, append(open, int32(x))
			}
		}
		s.compute(row.scores, open)
		return cols - len(anchors) - len(open)
	}

	interpolated := fill(above, from)
	for y := from; y < to; y += 2 {
		skipped += interpolated
		kernel.LogSoftmax(out.Row(y), above.scores.Data, classes)
		if y+1 == to {
			break
		}
		interpolated = fill(below, y+2)
		kernel.Mix(between.Data, 0.5, above.scores.Data, 0.5, below.scores.Data, 0)
		open = open[:0]
		for x, class := range above.verdicts {
			if !agree(class, below.verdicts[x]) {
				open = append(open, int32(x))
			}
		}
		if len(open) > 0 {
			s.moveTo(y + 1)
			s.compute(between, open)
		}
		skipped += cols - len(open)
		kernel.LogSoftmax(out.Row(y+1), between.Data, classes)
		above, below = below, above
	}
	return skipped
}

func agree(a, b int32) bool { return a == b && a != unsure }

// anchorsOf returns a row's even columns, and the rule that interpolates all from them.
func anchorsOf(cols int) (spread *kernel.Sparse, anchors []int32) {
	spread = new(kernel.Sparse)
	for x := range cols {
		if x%2 == 0 {
			anchors = append(anchors, int32(x))
			spread.Add(x/2, 1)
		} else if x+1 < cols {
			spread.Add(x/2, 0.5)
			spread.Add(x/2+1, 0.5)
		}
		spread.EndRow()
	}
	return spread, anchors
}

// compute replaces the listed cells of the present row by the network's scores.
func (s *scorer) compute(row kernel.Matrix, cols []int32) {
	if len(cols) == 0 {
		return
	}
	scores, classes := s.scores(cols).Data, row.Cols
	for i, x := range cols {
		copy(row.Data[int(x)*classes:][:classes], scores[i*classes:])
	}
}

// verdict is the class that leads all others by the margin, or unsure.
func verdict(scores []float32, margin float32) int32 {
	best, highest, second := 0, float32(math.Inf(-1)), float32(math.Inf(-1))
	for class, score := range scores {
		if score > highest {
			best, highest, second = class, score, highest
		} else if score > second {
			second = score
		}
	}
	if highest-second >= margin {
		return int32(best)
	}
	return unsure
}
