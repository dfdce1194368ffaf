package lanes

import "math"

// MostDims is the most coordinates that [Simplices] takes for a point.
const MostDims = 1 << axisBits

// A coordinate's fraction and its axis share one integer, so that they sort together.
const (
	fractionBits = 24
	axisBits     = 5
	unit         = 1 << fractionBits
)

// Simplices is the integer grid, with each cube cut into one simplex for each
// order of the coordinates' fractions. A vertex's key is the sum of its
// coordinates, counted from −2³¹, each times its axis's step.
type Simplices struct {
	Steps []uint64 // for each axis

	// A point's coordinate x is placed at Scale × (x + Stretch × the sum of them
	// all), which must lie within ±2³¹.
	Scale, Stretch float64
}

// Enclose writes, for each point, the keys of the corners of its simplex and its
// barycentric weight on each. A point has one corner more than it has coordinates.
// It also writes the point's [ownWeight].
func (s *Simplices) Enclose(keys []uint64, weights, own, points []float32) {
	dims := len(s.Steps)
	count, done := len(points)/dims, 0
	keys, weights, own = keys[:count*(dims+1)], weights[:count*(dims+1)], own[:count]
	if vectors {
		done = count &^ 3
		encloseVector(s, keys, weights, own, points[:done*dims])
	}
	for i := done; i < count; i++ {
		s.encloseOne(keys[i*(dims+1):], weights[i*(dims+1):], points[i*dims:][:dims])
		own[i] = ownWeight(weights[i*(dims+1):][:dims+1])
	}
}

func (s *Simplices) encloseOne(keys []uint64, weights, point []float32) {
	var sum float32
	for _, x := range point {
		sum += x
	}
	var vertex uint64
	var sorted [MostDims + 1]int32 // the last fraction stays zero
	for axis, x := range point {
		at := int64(unit * s.Scale * (float64(x) + float64(s.Stretch*float64(sum))))
		vertex += uint64(at>>fractionBits-math.MinInt32) * s.Steps[axis]
		fraction := int32(at&(unit-1))<<axisBits | int32(axis)
		for j, other := range sorted[:axis] {
			sorted[j], fraction = max(other, fraction), min(other, fraction)
		}
		sorted[axis] = fraction
	}
	above := int32(unit)
	for corner, entry := range sorted[:len(point)+1] {
		keys[corner], weights[corner] = vertex, float32(above-entry>>axisBits)/unit
		above = entry >> axisBits
		vertex += s.Steps[entry&(MostDims-1)]
	}
}

// ownWeight is how much of a point's value comes back to it, when it is
// splatted, blurred and sliced on a lattice that lacks no vertex. Corners c steps
// apart are joined by two ways around the n directions of the blur, which
// weigh 2^−c and 2^(c−n).
func ownWeight(weights []float32) float32 {
	around := 1 / float32(uint64(1)<<len(weights))
	var own, near, far float32
	for _, w := range weights {
		own += w * (w*(1+2*around) + 2*(near+around*far))
		near, far = (near+w)/2, (far+w)*2
	}
	return own
}
