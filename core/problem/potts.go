package problem

import "math"

// twoValued reports whether a label matrix has one finite cost for all equal labels, and one for all unequal ones.
func twoValued(matrix []float64, labels int) (equal, unequal float64, ok bool) {
	if len(matrix) < 2 {
		return 0, 0, false
	}
	equal, unequal = matrix[0], matrix[1]
	for i, cost := range matrix {
		onDiagonal := i%(labels+1) == 0
		if onDiagonal && cost != equal || !onDiagonal && cost != unequal {
			return 0, 0, false
		}
	}
	return equal, unequal, finite(equal) && finite(unequal)
}

// asPotts restates edges whose matrix is [twoValued] as Potts weights, which solvers take ten times as fast, and
// adds what every labelling pays to l.shift. Other libraries have no other way to say Potts. It returns nil for any other edges.
func (l *loaded) asPotts(allocate allocator) ([]float32, error) {
	equal, unequal, ok := twoValued(l.matrix, l.Classes)
	if !ok || len(l.pair.values) == 0 {
		return nil, nil
	}
	weights, err := allocate(len(l.pair.values))
	if err != nil {
		return nil, err
	}
	var total float64
	for i, weight := range l.pair.values {
		scaled := float64(weight) * (unequal - equal)
		if !(math.Abs(scaled) <= math.MaxFloat32) {
			return nil, nil
		}
		weights[i], total = float32(scaled), total+float64(weight)
	}
	l.shift = equal * total
	return weights, nil
}
