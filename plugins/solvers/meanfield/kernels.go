package meanfield

import (
	"errors"
	"fmt"

	"github.com/potts/potts/plugins/solvers/internal/gauss"
	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
)

// largestCost is the largest weight times matrix entry whose sums cannot overflow.
const largestCost = 1e30

// A kernelTerm is a Kernel term with its filter.
type kernelTerm struct {
	gauss.Filter
	weight float32
	matrix *kernel.Packed // times the weight; nil for Potts
}

func newKernelTerm(l *gauss.Layout, t energy.Term, labels int) (kernelTerm, error) {
	k := kernelTerm{weight: t.Values[0]}
	if largest := largestOf(t); !(largest <= largestCost) {
		return k, fmt.Errorf("it has a cost of size %v, and a kernel's limit is %v", largest, largestCost)
	}
	if t.Matrix != nil {
		for i, entry := range t.Matrix {
			if entry != t.Matrix[i%labels*labels+i/labels] {
				return k, errors.New("its label matrix must be symmetric, since a pair of nodes has no direction")
			}
		}
		k.matrix = kernel.Pack(padded(t.Matrix, labels, k.weight))
	}
	var err error
	k.Filter, err = gauss.New(l, t, lanes.Width(labels))
	return k, err
}

// largestOf is the greatest magnitude of a term's weights times its matrix.
func largestOf(t energy.Term) float32 {
	if t.Matrix == nil {
		return lanes.LargestMagnitude(t.Values)
	}
	return lanes.LargestMagnitude(t.Values) * lanes.LargestMagnitude(t.Matrix)
}

// padded is a label matrix times a scale, with zeros for the padding.
func padded(matrix []float32, labels int, scale float32) kernel.Matrix {
	m := kernel.NewMatrix(lanes.Width(labels), lanes.Width(labels))
	for label := range labels {
		kernel.Scale(m.Row(label)[:labels], scale, matrix[label*labels:])
	}
	return m
}

// expected is the whole expected cost of some nodes, whose distributions are q.
func (k kernelTerm) expected(q, others, scratch kernel.Matrix) float64 {
	if k.matrix == nil {
		return float64(k.weight) * (float64(kernel.Sum(flat(others))) - float64(kernel.Dot(flat(q), others.Data)))
	}
	k.matrix.Mul(scratch.RowSpan(0, q.Rows), others)
	return float64(kernel.Dot(flat(q), scratch.Data))
}
