package expansion

import (
	"math"
	"slices"

	"github.com/potts/potts/plugins/solvers/internal/maxflow"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
)

const (
	// weightBits is the size of the greatest integer weight. With coarseLevels,
	// each of which can double a node's costs, it keeps them below maxflow.Limit.
	weightBits   = 18
	coarseLevels = 4
)

// quantise returns the finest level of a model, or nil unless that is a Potts
// grid whose weights are finite, not negative and not all zero.
func quantise(m *pairwise.Model, threads int) *level {
	if m.Cell == 0 || !m.IsPotts() || m.First != nil {
		return nil
	}
	var heaviest float32
	for _, weight := range m.Potts {
		if weight < 0 {
			return nil
		}
		if weight > heaviest {
			heaviest = weight
		}
	}
	_, exponent := math.Frexp(float64(heaviest))
	scale := float32(math.Ldexp(1, weightBits-exponent))
	if heaviest == 0 || heaviest > math.MaxFloat32 || scale > math.MaxFloat32 {
		return nil
	}
	l := newLevel(m.Lattice().Cols(), m.Lattice().Rows(), m.Neighbours, m.Classes)
	l.eachRow(threads, func(row int) {
		for first, end := row*l.cols, (row+1)*l.cols; first < end; first += batch {
			l.quantiseNodes(first, m.Unary[first*l.classes:min(first+batch, end)*l.classes], scale)
		}
		for edges := range maxflow.RowEdges(l.cols, l.rows, l.degree, row) {
			tail, head := l.first(edges.Span), l.first(edges.Heads())
			for i, weight := range m.Potts[edges.First:][:edges.To-edges.From] {
				even := int32(weight*scale) &^ 1
				l.arcs(tail + i)[edges.Direction], l.arcs(head + i)[edges.Direction^1] = even, even
			}
		}
	})
	return l
}

// batch is the most nodes that are quantised at once: few enough to stay in the nearest cache.
const batch = 64

// quantiseNodes stores each node's costs less the least of them. A label that costs
// more than all of the node's edges is never kept, so it matters not how much more.
func (l *level) quantiseNodes(first int, costs []float32, scale float32) {
	least := make([]float32, 0, batch)
	for node := range slices.Chunk(costs, l.classes) {
		least = append(least, leastOf(node))
	}
	for label := range l.classes {
		round(l.plane(int32(label))[first:], costs[label:], l.classes, least, scale, float32(l.degree<<weightBits))
	}
}

// round stores every stride-th cost less its node's least, scaled, and at most ceiling.
func round(rounded []int32, costs []float32, stride int, least []float32, scale, ceiling float32) {
	// Without their signs, floats are in the order of their bits, which compare
	// without a branch. The NaN of a node whose costs are all infinite is above them all.
	const magnitude = 1<<31 - 1
	most := math.Float32bits(ceiling)
	rounded = rounded[:len(least)]
	for i := range least {
		bits := math.Float32bits((costs[i*stride]-least[i])*scale) & magnitude
		rounded[i] = int32(math.Float32frombits(min(bits, most)))
	}
}

// leastOf is slices.Min for costs that are not NaN, at a third of the time.
func leastOf(costs []float32) float32 {
	ordered := func(bits int32) int32 { return bits ^ int32(uint32(bits>>31)>>1) } // its own inverse
	least := int32(math.MaxInt32)
	for _, cost := range costs {
		least = min(least, ordered(int32(math.Float32bits(cost))))
	}
	return math.Float32frombits(uint32(ordered(least)))
}

// precise reports whether rounding is small beside the labelling's energy. It
// is not where a few huge weights have set the scale.
func (l *level) precise() bool {
	const unitsPerNode = 64
	missing := unitsPerNode * len(l.paid)
	for node, label := range l.states() {
		missing -= int(l.paid[node])
		for d, weight := range l.arcs(node) {
			if l.labels[l.margin+node+l.steps[d]] != label {
				missing -= int(weight / 2)
			}
		}
		if missing <= 0 {
			return true
		}
	}
	return false
}
