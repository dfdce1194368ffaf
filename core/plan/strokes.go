package plan

import (
	"image"
	"slices"

	"github.com/potts/potts/sdk/raster"
)

// A foldMap gives each cell of an image the fold of the nearest stroke.
type foldMap struct {
	raster.Lattice
	folds []int // NoFold until dealt
}

func newFoldMap(mask raster.Mask) *foldMap {
	const leastCell, mostCells = 4, 1000 // along a side
	on := raster.Lattice{Frame: mask.Frame, Cell: max(leastCell, max(mask.Width, mask.Height)/mostCells), CellDepth: mask.Depth}
	return &foldMap{on, slices.Repeat([]int{NoFold}, on.Cells())}
}

func (m *foldMap) cellOf(pixel image.Point) int {
	return min(pixel.Y/m.Cell, m.Rows()-1)*m.Cols() + min(pixel.X/m.Cell, m.Cols()-1)
}

func (m *foldMap) drawRow(row []uint8, left, y int) {
	cells := m.folds[m.cellOf(image.Pt(0, y)):]
	drawCells(row, left, m.Cell, func(column int) int { return cells[column] })
}

// flood goes outward from the queued cells, through each neighbour that take accepts, and returns them all.
func (m *foldMap) flood(queue []int, take func(from, to int) bool) []int {
	cols, rows := m.Cols(), m.Rows()
	for i := 0; i < len(queue); i++ {
		col, row := queue[i]%cols, queue[i]/cols
		for y := max(row-1, 0); y < min(row+2, rows); y++ {
			for x := max(col-1, 0); x < min(col+2, cols); x++ {
				if take(queue[i], y*cols+x) {
					queue = append(queue, y*cols+x)
				}
			}
		}
	}
	return queue
}

// A stroke is touching cells of one class, in order from one of its ends.
type stroke struct {
	in    *foldMap
	cells []int
}

// dealStrokes deals each class's strokes out whole, since one part of a stroke
// is so like the next that a classifier could score on it by rote. Only a class's
// sole stroke is cut up, so that no fold holds all of a class.
func dealStrokes(masks []raster.Mask, folds int) []*foldMap {
	var maps []*foldMap
	var byClass [raster.Ignored][]stroke
	for _, mask := range masks {
		m := newFoldMap(mask)
		labels, _ := mask.CellLabelsOn(m.Lattice)
		for first, class := range labels {
			if class == raster.Ignored {
				continue
			}
			labels[first] = raster.Ignored
			byClass[class] = append(byClass[class], stroke{m, m.flood([]int{first}, func(_, to int) bool {
				if labels[to] != class {
					return false
				}
				labels[to] = raster.Ignored
				return true
			})})
		}
		maps = append(maps, m)
	}
	turn := 0
	for _, strokes := range byClass {
		for _, s := range strokes {
			for i, cell := range s.cells {
				s.in.folds[cell] = turn % folds
				if len(strokes) == 1 {
					s.in.folds[cell] = i * folds / len(s.cells)
				}
			}
			turn++
		}
	}
	for _, m := range maps {
		m.fill()
	}
	return maps
}

// fill spreads the strokes' folds over the rest of the image.
func (m *foldMap) fill() {
	var dealt []int
	for cell, fold := range m.folds {
		if fold != NoFold {
			dealt = append(dealt, cell)
		}
	}
	m.flood(dealt, func(from, to int) bool {
		if m.folds[to] != NoFold {
			return false
		}
		m.folds[to] = m.folds[from]
		return true
	})
}
