package pages

import "github.com/potts/potts/sdk/kernel"

// A Room is scratch space that only grows. Fresh memory is slower to touch than to compute in, so stages keep theirs in pools.
type Room []float32

// Matrix returns one that holds whatever was there before.
func (r *Room) Matrix(rows, cols int) kernel.Matrix {
	if len(*r) < rows*cols {
		*r = kernel.Aligned(rows * cols)
	}
	return kernel.View(*r, rows, cols)
}

// A Ring keeps the latest rows of something that is computed a row at a time. They take turns in its lines.
type Ring struct {
	Lines kernel.Matrix

	held    []int // the row that each line has
	room    Room
	weights kernel.Sparse
}

// Start empties the ring, and gives it so many lines of a length.
func (r *Ring) Start(lines, length int) {
	r.Lines, r.held = r.room.Matrix(lines, length), r.held[:0]
	for range lines {
		r.held = append(r.held, -1)
	}
}

// Row returns one, which compute fills unless the ring holds it.
func (r *Ring) Row(row int, compute func(line []float32, row int)) []float32 {
	line := row % len(r.held)
	if r.held[line] != row {
		r.held[line] = row
		compute(r.Lines.Row(line), row)
	}
	return r.Lines.Row(line)
}

// Blend fills dst with rows [from, to) of a rule's product with the ring's rows. The ring must have room for all that those read.
func (r *Ring) Blend(dst []float32, rule *kernel.Sparse, from, to int, compute func(line []float32, row int)) {
	r.weights.Reset()
	for i := from; i < to; i++ {
		rule.Entries(i, func(row int, weight float32) {
			r.Row(row, compute)
			r.weights.Add(row%len(r.held), weight)
		})
		r.weights.EndRow()
	}
	r.weights.Mul(kernel.View(dst, to-from, r.Lines.Cols), r.Lines)
}
