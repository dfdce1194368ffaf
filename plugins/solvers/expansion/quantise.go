package expansion

import (
	"math"

	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/plugins/solvers/internal/maxflow"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
)

const (
	// weightBits is the size of the greatest integer weight. With coarseLevels,
	// each of which can double a node's costs, it keeps them below maxflow.Limit.
	weightBits   = 18
	coarseLevels = 4
)

// weightScale returns the power of two that gives a model's greatest weight weightBits bits. It
// is 0 unless the model is a Potts grid whose weights are finite, not negative and not all zero.
func weightScale(m *pairwise.Model) float32 {
	if m.Cell == 0 || !m.IsPotts() || m.First != nil {
		return 0
	}
	var heaviest float32
	for _, weight := range m.Potts {
		if weight < 0 {
			return 0
		}
		if weight > heaviest {
			heaviest = weight
		}
	}
	_, exponent := math.Frexp(float64(heaviest))
	scale := float32(math.Ldexp(1, weightBits-exponent))
	if heaviest == 0 || heaviest > math.MaxFloat32 || scale > math.MaxFloat32 {
		return 0
	}
	return scale
}

// quantise returns the finest level of a model, given its [weightScale].
func quantise(m *pairwise.Model, scale float32, threads int) *level {
	l := newLevel(m.Lattice().Cols(), m.Lattice().Rows(), m.Neighbours, m.Classes)
	scratch := kernel.NewMatrix(max(1, threads), batch*lanes.Width(l.classes))
	parallel.Spans(threads, m.Nodes, pairwise.NodeSpan, func(worker, from, to int) {
		for ; from < to; from += batch {
			l.quantiseNodes(from, m.Unary[from*l.classes:min(from+batch, to)*l.classes], scale, scratch.Row(worker))
		}
	})
	l.eachRow(threads, func(row int) {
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
func (l *level) quantiseNodes(first int, costs []float32, scale float32, scratch []float32) {
	nodes, width := len(costs)/l.classes, lanes.Width(l.classes)
	rows := scratch[:nodes*width]
	lanes.Pad(rows, costs, l.classes)
	kernel.Scale(rows, scale, rows)
	for label := range l.classes {
		round(l.plane(int32(label))[first:][:nodes], rows[label:], width, float32(l.degree<<weightBits))
	}
}

// round stores every stride-th cost, or ceiling if that is less.
func round(rounded []int32, costs []float32, stride int, ceiling float32) {
	// Floats that are not negative are in the order of their bits, which compare
	// without a branch. The NaN of a node whose costs are all infinite is above them all.
	const magnitude = 1<<31 - 1 // drops the sign of −0
	most := math.Float32bits(ceiling)
	for i := range rounded {
		rounded[i] = int32(math.Float32frombits(min(math.Float32bits(costs[i*stride])&magnitude, most)))
	}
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
