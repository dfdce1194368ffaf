package expansion

import (
	"math"
	"math/bits"

	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/plugins/solvers/internal/maxflow"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk/kernel"
)

const (
	// nodeBits is the size of all a node's integer weights together. With coarseLevels,
	// each of which can double a node's costs, it keeps them below maxflow.Limit.
	nodeBits     = 21
	coarseLevels = 4
)

// weightScale returns the power of two that keeps a node's weights within nodeBits bits. It is
// 0 unless the model is a Potts grid whose weights are finite, not negative and not all zero.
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
	scale := float32(math.Ldexp(1, nodeBits-bits.Len(uint(m.Neighbours-1))-exponent))
	if heaviest == 0 || heaviest > math.MaxFloat32 || scale > math.MaxFloat32 {
		return 0
	}
	return scale
}

// quantise returns the finest level of a model, given its [weightScale].
func quantise(m *pairwise.Model, scale float32, threads int) *level {
	l := newLevel(maxflow.ShapeOf(m.Graph), m.Classes)
	scratch := kernel.NewMatrix(max(1, threads), batch*lanes.Width(l.classes))
	l.EachLine(threads, func(worker, line int) {
		first, costs := l.First(l.Whole(line)), m.Unary[line*l.Cols*l.classes:]
		for col := 0; col < l.Cols; col += batch {
			l.quantiseNodes(first+col, costs[col*l.classes:min(col+batch, l.Cols)*l.classes], scale, scratch.Row(worker))
		}
		for edges := range l.LineEdges(line) {
			weights := l.in(l.weights[edges.Direction], edges.Tails)
			for i, weight := range m.Potts[edges.First:][:len(weights)] {
				weights[i] = int32(weight*scale) &^ 1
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
		round(l.plane(int32(label))[first:][:nodes], rows[label:], width, 1<<nodeBits)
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
	missing := unitsPerNode * l.Nodes()
	for node, paid := range l.paid {
		missing -= int(paid)
		for d := 0; d < len(l.weights); d += 2 {
			if weight := l.weights[d][node]; weight != 0 && l.labels[node+l.Offsets[d]] != l.labels[node] {
				missing -= int(weight)
			}
		}
		if missing <= 0 {
			return true
		}
	}
	return false
}
