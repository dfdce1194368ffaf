package lanes

import "github.com/potts/potts/plugins/internal/pages"

// A Stencil ties each of its points to Corners rows of a table, with a weight for each.
type Stencil struct {
	Corners int
	Rows    []int32
	Weights []float32
}

// NewStencil returns a stencil whose weights are zero.
func NewStencil(a *pages.Arena, points, corners int) Stencil {
	return Stencil{corners, pages.Take[int32](a, points*corners), pages.Take[float32](a, points*corners)}
}

// Span is the stencil of the points [from, to).
func (s Stencil) Span(from, to int) Stencil {
	return Stencil{s.Corners, s.Rows[from*s.Corners : to*s.Corners], s.Weights[from*s.Corners : to*s.Corners]}
}

// Gather sets each point's row to the weighted sum of its rows of the table.
func (s Stencil) Gather(points, table []float32, width int) {
	points = points[:len(s.Rows)/s.Corners*width]
	if vectors {
		gatherVector(&s, points, table, width)
		return
	}
	clear(points)
	for i, row := range s.Rows {
		addScaled(points[i/s.Corners*width:][:width], s.Weights[i], table[int(row)*width:])
	}
}

// AddOthers adds to each point's row scale times what [Stencil.Gather] and then
// [Deduct] of its row of values would give.
func (s Stencil) AddOthers(points, table, values, shares []float32, scale float32, width int) {
	count := len(s.Rows) / s.Corners
	points, values, shares = points[:count*width], values[:count*width], shares[:count]
	if vectors {
		addOthersVector(&s, points, table, values, shares, scale, width)
		return
	}
	for i, share := range shares {
		rows, weights := s.Rows[i*s.Corners:][:s.Corners], s.Weights[i*s.Corners:]
		for first := 0; first < width; first += Size {
			var sums [Size]float32
			addScaled(sums[:], -share, values[i*width+first:])
			for corner, row := range rows {
				addScaled(sums[:], weights[corner], table[int(row)*width+first:])
			}
			for j, sum := range sums {
				points[i*width+first+j] += scale * max(0, sum)
			}
		}
	}
}

// Scatter adds each point's row, weighted, to its rows of the table.
func (s Stencil) Scatter(points, table []float32, width int) {
	points = points[:len(s.Rows)/s.Corners*width]
	if vectors {
		scatterVector(&s, points, table, width)
		return
	}
	for i, row := range s.Rows {
		addScaled(table[int(row)*width:][:width], s.Weights[i], points[i/s.Corners*width:])
	}
}

// Smooth takes a stencil of one corner as a path that visits no row of the table
// twice. Each weight links a row to the one before it, and the first is zero.
// Linked rows gain that much of each other's old values, which must be finite.
func (s Stencil) Smooth(table []float32, width int) {
	if vectors && len(s.Rows) > 0 {
		smoothVector(&s, table, width)
		return
	}
	for first := 0; first < width; first += Size {
		var old [Size]float32
		before := new([Size]float32)
		for i, row := range s.Rows {
			here := (*[Size]float32)(table[int(row)*width+first:])
			own := *here
			addScaled(before[:], s.Weights[i], own[:])
			addScaled(here[:], s.Weights[i], old[:])
			before, old = here, own
		}
	}
}

func addScaled(dst []float32, scale float32, src []float32) {
	for i, v := range src[:len(dst)] {
		dst[i] += scale * v
	}
}
