package lanes

import (
	"math"
	"slices"
)

// Pad copies rows of labels costs from src into the padded rows of dst, less
// each row's minimum. The padding costs +Inf. Each row needs a finite cost.
func Pad(dst, src []float32, labels int) {
	width := Width(labels)
	src = src[:len(dst)/width*labels]
	if vectors {
		padVector(dst, src, labels, width)
		return
	}
	for ; len(dst) > 0; dst, src = dst[width:], src[labels:] {
		least := infinity
		for _, cost := range src[:labels] {
			if cost < least { // quicker than min, which looks for NaN
				least = cost
			}
		}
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
// relative error of 3e-7. It takes whole vectors. Unlike kernel.Exp, it is precise
// enough for exact marginals, and gives a forbidden state exactly zero.
func Decay(costs []float32) {
	costs = costs[:Width(len(costs)):len(costs)]
	if vectors {
		decayVector(costs)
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
	if vectors {
		lowerVector(rows, scale, width)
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
	if vectors {
		normaliseVector(dst, rows, width)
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
	if vectors {
		deductVector(dst, src, shares, width)
		return
	}
	for i, v := range src {
		dst[i] = max(0, dst[i]-shares[i/width]*v)
	}
}

// ArgMax writes the first place of each padded row's greatest value.
func ArgMax(places []int32, rows []float32, width int) {
	rows = rows[:len(places)*width]
	if vectors {
		argMaxVector(places, rows, width)
		return
	}
	for i := range places {
		row := rows[i*width:][:width]
		places[i] = int32(slices.Index(row, slices.Max(row)))
	}
}
