package problem

import "math"

// costs are the values of one term, less an offset that every labelling pays.
type costs struct {
	rounded []float32
	exact   []float64 // nil if rounding changed nothing
	offset  float64
	largest float64 // the greatest finite magnitude
}

func newCosts(exact []float64, offset float64) costs {
	c := costs{rounded: make([]float32, len(exact)), offset: offset}
	for i, cost := range exact {
		c.rounded[i] = float32(cost)
		if size := math.Abs(cost); size > c.largest && size <= math.MaxFloat64 {
			c.largest = size
		}
		if math.Abs(cost) > math.MaxFloat32 && !math.IsInf(cost, 0) {
			c.rounded[i] = float32(math.Copysign(math.MaxFloat32, cost))
		}
		if float64(c.rounded[i]) != cost {
			c.exact = exact
		}
	}
	return c
}

func (c *costs) at(i int) float64 {
	if c.exact != nil {
		return c.exact[i]
	}
	return float64(c.rounded[i])
}

// remainders are what rounding took from each cost, or nil if it took nothing.
func (c *costs) remainders() []float32 {
	if c.exact == nil {
		return nil
	}
	remainders := make([]float32, len(c.exact))
	for i, cost := range c.exact {
		if math.Abs(cost) < math.MaxFloat32 {
			remainders[i] = float32(cost - float64(c.rounded[i]))
		}
	}
	return remainders
}

type number interface{ int64 | uint64 | float64 }

// lower writes a table less its least cost, and returns that. Solvers need only
// the differences, which float32 may hold when it cannot hold the costs.
func lower[T number](differences []float64, table []T) float64 {
	least := table[0]
	for _, cost := range table {
		if cost < least {
			least = cost
		}
	}
	if math.IsInf(float64(least), 1) {
		least = 0
	}
	for i, cost := range table {
		if differences[i] = float64(cost - least); differences[i] < 0 { // integers wrapped round
			differences[i] = float64(cost) - float64(least)
		}
	}
	return float64(least)
}
