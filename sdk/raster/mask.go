package raster

import "slices"

// Ignored marks a pixel that is neither trained on nor scored. Labels below it
// are classes, which makes 255 the most that a data set can have.
const Ignored = 255

// A Mask has a label for each pixel of a frame.
type Mask struct {
	Frame
	Labels []uint8 // row by row
}

// CellLabels returns, for each cell of the given size, its commonest class and
// the share of the cell's pixels that have it. A tie goes to the lowest class.
// A cell is Ignored only if all its pixels are, so a thin scribble still counts.
func (m Mask) CellLabels(cell int) (labels []uint8, shares []float32) {
	if cell == 1 {
		shares = make([]float32, len(m.Labels))
		for i, label := range m.Labels {
			if label != Ignored {
				shares[i] = 1
			}
		}
		return slices.Clone(m.Labels), shares
	}
	on := Lattice{m.Frame, cell}
	labels, shares = make([]uint8, 0, on.Cells()), make([]float32, 0, on.Cells())
	var votes [Ignored + 1]int32
	for top := 0; top < m.Height; top += cell {
		bottom := min(top+cell, m.Height)
		for left := 0; left < m.Width; left += cell {
			right := min(left+cell, m.Width)
			best, most, highest := uint8(Ignored), int32(0), uint8(0)
			for y := top; y < bottom; y++ {
				for _, label := range m.Labels[y*m.Width+left : y*m.Width+right] {
					if label == Ignored {
						continue
					}
					votes[label]++
					highest = max(highest, label)
					if n := votes[label]; n > most || n == most && label < best {
						best, most = label, n
					}
				}
			}
			clear(votes[:highest+1])
			labels = append(labels, best)
			shares = append(shares, float32(most)/float32((bottom-top)*(right-left)))
		}
	}
	return labels, shares
}
