package message

import (
	"math"

	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk/kernel"
)

var infinity = math.Inf(1)

// negligible is the gap in nats beyond which a cost's odds vanish when added to 1 in float64.
// Where costs are large nearly all gaps are wider, so few exponentials are taken.
const negligible = 37

// pass carries the costs of a node's states across an arc, to its neighbour's states.
func (n *Network) pass(s *scratch, arc pairwise.Arc, out, in []float64) {
	if n.model.IsPotts() {
		soft := n.rule == SumProduct
		unequal(out, in, float64(n.model.Potts[arc.Edge()]), soft)
		for state := range min(len(out), len(in)) {
			if soft {
				out[state] = softMin2(out[state], in[state])
			} else {
				out[state] = min(out[state], in[state])
			}
		}
		return
	}
	table := n.model.Table(arc.Edge(), s.table)
	if arc.Forward() {
		lanes.MinOverRows(out, in, table)
	} else {
		lanes.MinOverCols(out, in, table)
	}
	if n.rule == SumProduct {
		soften(s, out, in, table, arc.Forward())
	}
}

// unequal sets out[b] to weight plus the minimum, hard or soft, of in[a] for a ≠ b.
func unequal(out, in []float64, weight float64, soft bool) {
	best := int(pairwise.ArgMin(in))
	least := in[best]
	for state := range out {
		out[state] = least + weight
	}
	if math.IsInf(least, 1) {
		return
	}
	// The best state is left out afresh, since taking it from the sum would cancel.
	in[best] = infinity
	rest := in[pairwise.ArgMin(in)]
	if soft {
		rest = softMin(in)
	}
	if soft && rest-least < negligible {
		sum := 1 + math.Exp(least-rest)
		logSum := math.Log(sum)
		for state := range out {
			if state < len(in) && in[state]-least < negligible {
				out[state] -= math.Log(sum - math.Exp(least-in[state]))
			} else {
				out[state] -= logSum
			}
		}
	}
	in[best] = least
	if best < len(out) {
		out[best] = rest + weight
	}
}

// soften turns the minima in out into soft minima. Every exponent is taken
// relative to its minimum, so each sum is at least 1 however large the costs.
func soften(s *scratch, out, in []float64, table []float32, forward bool) {
	outStep, inStep := len(in), 1
	if forward {
		outStep, inStep = 1, len(out)
	}
	gaps := s.joint[:lanes.Width(len(table))]
	for b, least := range out {
		row := gaps[b*len(in):][:len(in)]
		if math.IsInf(least, 1) {
			clear(row)
			continue
		}
		at := b * outStep
		for a, cost := range in {
			row[a] = float32(cost + float64(table[at]) - least)
			at += inStep
		}
	}
	lanes.Decay(gaps)
	for b := range out {
		out[b] -= math.Log(float64(kernel.Sum(gaps[b*len(in):][:len(in)])))
	}
}

// pottsJoint returns the soft minimum of a Potts edge's cost plus its nodes'
// costs. If dst is not empty, it gets the probability of unequal labels.
func pottsJoint(s *scratch, from, to []float64, weight float64, dst []float32) float64 {
	costs := s.out[:len(to)]
	unequal(costs, from, weight, true)
	for state, cost := range to {
		costs[state] += cost
	}
	differ := softMin(costs)
	costs = costs[:min(len(from), len(to))]
	for state := range costs {
		costs[state] = from[state] + to[state]
	}
	same := softMin(costs)
	if len(dst) > 0 {
		dst[0] = float32(1 / (1 + math.Exp(differ-same)))
	}
	return softMin2(same, differ)
}

// tableJoint is pottsJoint for a table, and dst gets the probability of each pair.
func tableJoint(s *scratch, from, to []float64, table, dst []float32) float64 {
	least, minima := infinity, s.out[:len(to)]
	lanes.MinOverRows(minima, from, table)
	for b, cost := range to {
		least = min(least, minima[b]+cost)
	}
	joint := s.joint[:len(table)]
	for a, first := range from {
		for b, second := range to {
			joint[a*len(to)+b] = float32(first + float64(table[a*len(to)+b]) + second - least)
		}
	}
	lanes.Decay(s.joint[:lanes.Width(len(table))])
	sum := kernel.Sum(joint)
	kernel.Scale(dst, 1/sum, joint)
	return least - math.Log(float64(sum))
}

// softMin is −log Σ exp(−cost).
func softMin(costs []float64) float64 {
	least, sum := costs[pairwise.ArgMin(costs)], 0.0
	if math.IsInf(least, 1) {
		return least
	}
	for _, cost := range costs {
		if cost-least < negligible {
			sum += math.Exp(least - cost)
		}
	}
	return least - math.Log(sum)
}

func softMin2(a, b float64) float64 {
	if gap := math.Abs(a - b); gap < negligible {
		return min(a, b) - math.Log(1+math.Exp(-gap))
	}
	return min(a, b)
}
