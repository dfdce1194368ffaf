package gauss

import (
	"math"

	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
)

// mostExactNodes is where listing all pairs starts to take milliseconds.
const mostExactNodes = 768

// exact holds the weight of every pair.
type exact struct {
	pairs, values, sums kernel.Matrix
	scales              []float32
}

func newExact(l *Layout, points kernel.Matrix, width int) *exact {
	pairs := kernel.NewMatrix(l.Nodes, lanes.Width(l.Nodes))
	scales := make([]float32, l.Nodes)
	parallel.Spans(l.Threads, l.Nodes, 64, func(_, from, to int) {
		for i := from; i < to; i++ {
			row, own := pairs.Row(i)[:l.Nodes], points.Row(i)
			for j := range row {
				for d, other := range points.Row(j) {
					row[j] += (own[d] - other) * (own[d] - other) / 2
				}
			}
			lanes.Decay(pairs.Row(i))
			scales[i] = inverseRoot(kernel.Sum(row))
			row[i] = 0
		}
	})
	pairs = pairs.ColSpan(0, l.Nodes)
	for i, scale := range scales {
		kernel.Times(pairs.Row(i), pairs.Row(i), scales)
		kernel.Scale(pairs.Row(i), scale, pairs.Row(i))
	}
	return &exact{pairs, kernel.NewMatrix(l.Nodes, width), kernel.NewMatrix(l.Nodes, width), scales}
}

func (f *exact) Splat(b Block, values kernel.Matrix) { b.Rows(f.values).CopyFrom(values) }

func (f *exact) Blur() { kernel.Mul(f.sums, f.pairs, f.values) }

func (f *exact) AddSums(dst kernel.Matrix, scale float32, b Block, _ kernel.Matrix) {
	kernel.Axpy(dst.Data[:dst.Rows*dst.Cols], scale, b.Rows(f.sums).Data)
}

func (f *exact) blurTransposed() { f.Blur() }

func (f *exact) slice(dst kernel.Matrix, b Block) { dst.CopyFrom(b.Rows(f.sums)) }

func (f *exact) node(i int) (own, scale float32) { return 0, f.scales[i] }

func inverseRoot(degree float32) float32 { return 1 / float32(math.Sqrt(float64(degree))) }
