package raster

import (
	"bytes"
	"slices"
)

// Ignored marks a pixel that is neither trained on nor scored. Labels below it
// are classes, which makes 255 the most that a data set can have.
const Ignored = 255

// A Mask has a label for each pixel of a frame.
type Mask struct {
	Frame
	Labels []uint8 // row by row, slice after slice
}

// Slice is the mask of one slice, counted from the frame's first. It shares the mask's memory.
func (m Mask) Slice(z int) Mask {
	area := m.Width * m.Height
	return Mask{m.Frame.Slice(z), m.Labels[z*area:][:area:area]}
}

// CellLabels returns, for each cell of the given size, its commonest class and
// the share of the cell's pixels that have it. A tie goes to the lowest class.
// A cell is Ignored only if all its pixels are, so a thin scribble still counts.
func (m Mask) CellLabels(cell int) (labels []uint8, shares []float32) {
	return m.CellLabelsOn(Lattice{Cell: cell})
}

// CellLabelsOn is [Mask.CellLabels] for cells of a lattice's size and depth.
func (m Mask) CellLabelsOn(on Lattice) (labels []uint8, shares []float32) {
	on.Frame = m.Frame
	cell, depth := on.Cell, on.CellSlices()
	if cell == 1 && depth == 1 {
		shares = make([]float32, len(m.Labels))
		for i, label := range m.Labels {
			if label != Ignored {
				shares[i] = 1
			}
		}
		return slices.Clone(m.Labels), shares
	}
	labels, shares = make([]uint8, 0, on.Cells()), make([]float32, 0, on.Cells())
	var votes ballot
	for front := 0; front < m.Slices(); front += depth {
		back := min(front+depth, m.Slices())
		for top := 0; top < m.Height; top += cell {
			bottom := min(top+cell, m.Height)
			for left := 0; left < m.Width; left += cell {
				right := min(left+cell, m.Width)
				for z := front; z < back; z++ {
					for row := z*m.Height + top; row < z*m.Height+bottom; row++ {
						votes.cast(m.Labels[row*m.Width+left : row*m.Width+right])
					}
				}
				label, pixels := votes.winner()
				labels = append(labels, label)
				shares = append(shares, float32(pixels)/float32((back-front)*(bottom-top)*(right-left)))
			}
		}
	}
	return labels, shares
}

// A ballot counts one cell's pixels by class.
type ballot struct {
	counts  [Ignored + 1]int
	present []uint8
}

func (b *ballot) cast(row []uint8) {
	if bytes.Equal(row[1:], row[:len(row)-1]) { // as nearly all rows are
		b.add(row[0], len(row))
		return
	}
	for _, label := range row {
		b.add(label, 1)
	}
}

func (b *ballot) add(label uint8, pixels int) {
	if b.counts[label] == 0 {
		b.present = append(b.present, label)
	}
	b.counts[label] += pixels
}

// winner returns the commonest class and its pixels, and empties the ballot.
func (b *ballot) winner() (best uint8, most int) {
	best = Ignored
	for _, label := range b.present {
		if n := b.counts[label]; label != Ignored && (n > most || n == most && label < best) {
			best, most = label, n
		}
		b.counts[label] = 0
	}
	b.present = b.present[:0]
	return best, most
}
