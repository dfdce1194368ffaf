package lanes

import "math"

// LargestMagnitude is the greatest absolute value, or NaN if any value is NaN.
func LargestMagnitude(values []float32) float32 {
	// Without their signs, floats are in the order of their bits, with NaN last.
	var largest uint32
	if body := len(values) &^ (2*Size - 1); vectors {
		largest, values = largestBitsVector(values[:body]), values[body:]
	}
	for _, v := range values {
		largest = max(largest, math.Float32bits(v)&math.MaxInt32)
	}
	return math.Float32frombits(largest)
}

// doubles is the number of float64 values in a vector.
const doubles = Size / 2

// MinOverRows sets out[b] to the least in[a] + table[a][b].
func MinOverRows(out, in []float64, table []float32) {
	table = table[:len(in)*len(out)]
	if vectors && len(out) >= doubles {
		minOverRowsVector(out, in, table)
		return
	}
	for b := range out {
		least := math.Inf(1)
		for a, cost := range in {
			least = min(least, cost+float64(table[a*len(out)+b]))
		}
		out[b] = least
	}
}

// MinOverCols sets out[a] to the least in[b] + table[a][b].
func MinOverCols(out, in []float64, table []float32) {
	table = table[:len(in)*len(out)]
	if vectors && len(in) >= doubles {
		minOverColsVector(out, in, table)
		return
	}
	for a := range out {
		least := math.Inf(1)
		for b, cost := range in {
			least = min(least, cost+float64(table[a*len(in)+b]))
		}
		out[a] = least
	}
}

// Whole converts src into dst, and reports whether all are whole numbers of a
// magnitude below limit, which is at most 2³¹. If not, dst is left undefined.
func Whole(dst []int32, src []float32, limit float32) bool {
	dst, done := dst[:len(src)], 0
	if vectors {
		done = len(src) &^ (Size - 1)
		if !(LargestMagnitude(src[:done]) < limit) || wholeVector(dst, src[:done]) != 0 {
			return false
		}
	}
	dst, bound := dst[done:], math.Float32bits(limit)
	for i, v := range src[done:] {
		whole := int32(v)
		if math.Float32bits(v)&math.MaxInt32 >= bound || float32(whole) != v {
			return false
		}
		dst[i] = whole
	}
	return true
}
