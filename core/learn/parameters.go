package learn

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"
)

func (p Parameter) clamp(value float64) float64 { return min(max(value, p.Low), p.High) }

func startOf(parameters []Parameter) []float64 {
	values := make([]float64, len(parameters))
	for i, p := range parameters {
		values[i] = p.clamp(p.Start)
	}
	return values
}

// A group is the numbers [from, to) that share a name.
type group struct {
	from, to int
	size     float64 // their root mean square at the start, or 1 if that is zero
}

func groupsOf(parameters []Parameter) []group {
	var groups []group
	start := startOf(parameters)
	for from, to := 0, 1; from < len(parameters); to++ {
		if to == len(parameters) || parameters[to].Name != parameters[from].Name {
			groups = append(groups, group{from, to, cmp.Or(math.Sqrt(meanSquare(start[from:to])), 1)})
			from = to
		}
	}
	return groups
}

func meanSquare(values []float64) float64 { return floats.Dot(values, values) / float64(len(values)) }

// addPrior adds the gradient of a Gaussian prior's negative log-density, and returns that.
func addPrior(gradient []float64, parameters []Parameter, values []float64, strength float64) (loss float64) {
	for i, p := range parameters {
		if p.Prior {
			loss += strength * values[i] * values[i] / 2
			gradient[i] += strength * values[i]
		}
	}
	return loss
}
