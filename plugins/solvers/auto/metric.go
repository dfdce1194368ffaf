package auto

import (
	"slices"

	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk/energy"
)

// hasMetricWeights reports whether the edges have only weights, and a cut can make each of their expansion moves exactly.
func hasMetricWeights(m *pairwise.Model) bool {
	repels := func(weights []float32) bool {
		return slices.ContainsFunc(weights, func(weight float32) bool { return weight < 0 })
	}
	return m.Tables == nil && !repels(m.Potts) && !slices.ContainsFunc(m.Matrices, func(t energy.Term) bool {
		// With more labels than edges, the test would take longer than passing messages does.
		return repels(t.Values) || m.Classes > len(m.Edges) || !isMetric(t.Matrix, m.Classes)
	})
}

// isMetric reports whether no way from one label to another is cheaper through a third, but for rounding.
func isMetric(matrix []float32, labels int) bool {
	const rounding = 1e-6
	for via := range labels {
		onward := matrix[via*labels:][:labels]
		for from := range slices.Chunk(matrix, labels) {
			for to, direct := range from {
				if detour := from[via] + onward[to]; direct+onward[via] > detour+rounding*max(detour, -detour) {
					return false
				}
			}
		}
	}
	return true
}
