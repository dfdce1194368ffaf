package lanes

import (
	"math"
	"slices"

	"github.com/potts/potts/plugins/internal/pages"
)

// Pad copies rows of labels costs from src into the padded rows of dst, less
// each row's minimum. The padding costs +Inf. Each row needs a finite cost.
func Pad(dst, src []float32, labels int) {
	width := Width(labels)
	src = src[:len(dst)/width*labels]
	if avx2 {
		padAVX2(dst, src, labels, width)
		return
	}
	for ; len(dst) > 0; dst, src = dst[width:], src[labels:] {
		least := slices.Min(src[:labels])
		for i, cost := range src[:labels] {
			dst[i] = cost - least
		}
		for i := labels; i < width; i++ {
			dst[i] = infinity
		}
	}
}

// negligible is the cost from which [Decay] gives zero, well before denormals.
const negligible = 70

// Decay replaces each cost, which must be above −80, with exp(−cost) to a
// relative error of 3e-7. It takes whole vectors.
func Decay(costs []float32) {
	costs = costs[:Width(len(costs)):len(costs)]
	if avx2 {
		decayAVX2(costs)
		return
	}
	for i, cost := range costs {
		costs[i] = 0
		if cost < negligible {
			costs[i] = float32(math.Exp(float64(-cost)))
		}
	}
}

// Gibbs turns each padded row of costs into a row of dst, which may be the same,
// of probabilities ∝ exp(−cost / temperature). Each row needs a finite cost. The
// costs are overwritten.
func Gibbs(dst, costs []float32, width int, temperature float32) {
	// Three short loops overlap their rows better than one long one.
	for block := range slices.Chunk(costs[:len(costs)/width*width], 64*width) {
		lower(block, 1/temperature, width)
		Decay(block)
		normalise(dst[:len(block)], block, width)
		dst = dst[len(block):]
	}
}

// lower takes each row's minimum from it, and scales what is left.
func lower(rows []float32, scale float32, width int) {
	if avx2 {
		lowerAVX2(rows, scale, width)
		return
	}
	for row := range slices.Chunk(rows, width) {
		least := slices.Min(row)
		for i, v := range row {
			row[i] = (v - least) * scale
		}
	}
}

// normalise writes each row divided by its sum.
func normalise(dst, rows []float32, width int) {
	if avx2 {
		normaliseAVX2(dst, rows, width)
		return
	}
	for row := range slices.Chunk(rows, width) {
		var sum float32
		for _, v := range row {
			sum += v
		}
		for i, v := range row {
			dst[i] = v * (1 / sum)
		}
		dst = dst[width:]
	}
}

// Deduct takes shares[i] times row i of src from row i of dst, down to zero at most.
func Deduct(dst, src, shares []float32, width int) {
	dst, src = dst[:len(shares)*width], src[:len(shares)*width]
	if avx2 {
		deductAVX2(dst, src, shares, width)
		return
	}
	for i, v := range src {
		dst[i] = max(0, dst[i]-shares[i/width]*v)
	}
}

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
	if avx2 {
		gatherAVX2(&s, points, table, width)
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
	if avx2 {
		addOthersAVX2(&s, points, table, values, shares, scale, width)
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
	if avx2 {
		scatterAVX2(&s, points, table, width)
		return
	}
	for i, row := range s.Rows {
		addScaled(table[int(row)*width:][:width], s.Weights[i], points[i/s.Corners*width:])
	}
}

func addScaled(dst []float32, scale float32, src []float32) {
	for i, v := range src[:len(dst)] {
		dst[i] += scale * v
	}
}

// ArgMax writes the first place of each padded row's greatest value.
func ArgMax(places []int32, rows []float32, width int) {
	rows = rows[:len(places)*width]
	if avx2 {
		argMaxAVX2(places, rows, width)
		return
	}
	for i := range places {
		row := rows[i*width:][:width]
		places[i] = int32(slices.Index(row, slices.Max(row)))
	}
}
