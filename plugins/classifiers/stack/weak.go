package stack

import (
	"math"

	"github.com/potts/potts/sdk/raster"
)

// Dropping weak objects is hysteresis thresholding, as in Canny's edge detector: a cell that beats the
// background stays only if a path of such cells joins it to one that beats it by the peak.

const (
	// peakReach bounds that path, in pixels. It is less than a tile's halo, so the tiles make no difference.
	peakReach = 64
	// backgroundLead is the log-odds by which the background wins a cell that is dropped.
	backgroundLead = 0.01
)

// A foreground is the cells of one slice in which some class beats the background.
type foreground struct {
	cols, rows, steps int
	cells             []candidate
	unreached         []bool // for each cell of the slice; all false between calls of eachWeak
}

type candidate struct {
	cell   int32
	class  uint8
	margin float32 // its class's log-odds against the background
}

func foregroundOf(scores raster.Field, background int) foreground {
	f := foreground{cols: scores.Cols(), rows: scores.Rows(), steps: peakReach / scores.Cell, unreached: make([]bool, scores.Cells())}
	for cell := range scores.Cells() {
		vector, best, highest := scores.Vector(cell), background, float32(math.Inf(-1))
		for class, score := range vector {
			if class != background && score > highest {
				best, highest = class, score
			}
		}
		if margin := highest - vector[background]; margin >= 0 {
			f.cells = append(f.cells, candidate{int32(cell), uint8(best), margin})
		}
	}
	return f
}

// eachWeak visits the place in f.cells of each one that no path joins to a peak.
func (f foreground) eachWeak(peak float64, visit func(i int)) {
	var front, next []int32
	for _, c := range f.cells {
		if float64(c.margin) >= peak {
			front = append(front, c.cell)
		} else {
			f.unreached[c.cell] = true
		}
	}
	for step := 0; step < f.steps && len(front) > 0; step++ {
		for _, cell := range front {
			col, row := int(cell)%f.cols, int(cell)/f.cols
			for y := max(row-1, 0); y < min(row+2, f.rows); y++ {
				for neighbour := y*f.cols + max(col-1, 0); neighbour < y*f.cols+min(col+2, f.cols); neighbour++ {
					if f.unreached[neighbour] {
						f.unreached[neighbour], next = false, append(next, int32(neighbour))
					}
				}
			}
		}
		front, next = next, front[:0]
	}
	for i, c := range f.cells {
		if f.unreached[c.cell] {
			f.unreached[c.cell] = false
			visit(i)
		}
	}
}

// dropWeak gives the weak objects of one slice's scores to the background.
func dropWeak(scores raster.Field, background int, peak float64) {
	f := foregroundOf(scores, background)
	f.eachWeak(peak, func(i int) {
		scores.Vector(int(f.cells[i].cell))[background] += f.cells[i].margin + backgroundLead
	})
}
