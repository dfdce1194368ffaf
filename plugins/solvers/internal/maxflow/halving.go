package maxflow

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/potts/potts/sdk/raster"
)

// A Halving makes each block of a fine grid, two nodes a side, one node of a coarse grid. Layers that no edge joins stay apart.
type Halving struct {
	Fine, Coarse Shape
	// Shift is for sums over a block: shifted right by it, the coarse edges weigh about what the fine ones do.
	Shift uint

	depth  int            // of a block
	exits  [8][]Direction // by which an arc leaves its block, or −1, for each corner of a block and each fine direction
	widths []uint         // how many arcs leave a block by each exit
}

// Halve returns the shape's halving.
func (s Shape) Halve() *Halving {
	h := &Halving{Fine: s, depth: 1}
	if s.Deep() {
		h.depth = 2
	}
	h.Coarse = newShape((s.Cols+1)/2, (s.Rows+1)/2, (s.Layers+h.depth-1)/h.depth, s.Steps)
	h.Shift = uint(max(0, min(s.Cols, 2)+min(s.Rows, 2)+h.depth-4))
	h.widths = make([]uint, len(h.Coarse.Steps))
	for corner := range 4 * h.depth {
		if corner&1 >= s.Cols || corner>>1&1 >= s.Rows {
			continue
		}
		h.exits[corner] = make([]Direction, len(s.Steps))
		for d, step := range s.Steps {
			exit := raster.Point{X: (corner&1 + step.X) >> 1, Y: (corner>>1&1 + step.Y) >> 1, Z: (corner>>2 + step.Z) >> 1}
			h.exits[corner][d] = Direction(slices.Index(h.Coarse.Steps, exit))
			if exit := h.exits[corner][d]; exit >= 0 {
				h.widths[exit]++
			}
		}
	}
	return h
}

// shareShift, to the right, makes the flow through a coarse arc into that through each of its fine ones.
func (h *Halving) shareShift(exit Direction) uint {
	return uint(max(0, bits.Len(h.widths[exit])-1-int(h.Shift)))
}

// CoarseLine is the line of a fine line's blocks.
func (h *Halving) CoarseLine(line int) int {
	return line/h.Fine.Rows/h.depth*h.Coarse.Rows + line%h.Fine.Rows/2
}

// FineLines yields the lines of a coarse line's blocks, each with the corner that its first node is of its block.
func (h *Halving) FineLines(line int) iter.Seq2[int, int] {
	return func(yield func(line, corner int) bool) {
		top, front := line%h.Coarse.Rows*2, line/h.Coarse.Rows*h.depth
		for z := front; z < min(front+h.depth, h.Fine.Layers); z++ {
			for y := top; y < min(top+2, h.Fine.Rows); y++ {
				if !yield(z*h.Fine.Rows+y, 4*(z-front)+2*(y-top)) {
					return
				}
			}
		}
	}
}

// A Crossing is the arcs of one direction from every other node of a fine line, from the column Col. All leave their blocks by one exit.
type Crossing struct {
	Line, Col       int
	Direction, Exit Direction
}

// Crossings yields the arcs that leave a coarse line's blocks.
func (h *Halving) Crossings(line int) iter.Seq[Crossing] {
	return func(yield func(Crossing) bool) {
		for fine, corner := range h.FineLines(line) {
			for col := range min(2, h.Fine.Cols) {
				for d, exit := range h.exits[corner+col] {
					if exit >= 0 && !yield(Crossing{fine, col, Direction(d), exit}) {
						return
					}
				}
			}
		}
	}
}
