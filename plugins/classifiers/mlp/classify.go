package mlp

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// packing holds the weights, laid out when the inputs' widths are first seen.
type packing struct {
	once         sync.Once
	first, later []*kernel.Packed // the first layer's for each input, and each later layer's
}

func (m *mlp) Prepare() error {
	m.packed = new(packing)
	return nil
}

func (m *mlp) pack(in []raster.Field) {
	first := 0
	for _, field := range in {
		m.packed.first = append(m.packed.first, m.precision().Pack(m.Network[0].Weights.RowSpan(first, first+field.Channels)))
		first += field.Channels
	}
	for _, layer := range m.Network[1:] {
		m.packed.later = append(m.packed.later, m.precision().Pack(layer.Weights))
	}
}

func (m *mlp) Classify(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	first, err := m.read(in)
	if err != nil {
		return raster.Field{}, err
	}
	out := c.NewUnsetField(first.on, c.Classes)
	m.classify(out, first, m.Margin.Value, c.Threads)
	return out, nil
}

func (m *mlp) read(in []raster.Field) (*firstLayer, error) {
	if m.Channels != nil {
		in = in[:m.Inputs]
	}
	on, channels := raster.Finest(in)
	if want := m.Network[0].Weights.Rows; channels != want {
		return nil, fmt.Errorf("its inputs have %d channels, and it was fitted on %d", channels, want)
	}
	m.packed.once.Do(func() { m.pack(in) })
	return m.newFirstLayer(in, on), nil
}

// classify fills out, and returns the number of cells that it interpolated. With a margin of zero there are none.
func (m *mlp) classify(out raster.Field, first *firstLayer, margin float64, threads int) int {
	const leastPairs = 8 // of rows for a thread, which repeats some work of the next
	var skipped atomic.Int64
	threads = max(threads, 1)
	parallel.Spans(threads, out.Rows(), 2*max((out.Rows()+2*threads-1)/(2*threads), leastPairs), func(_, from, to int) {
		s := scorers.Get().(*scorer)
		defer s.release()
		s.start(m, first)
		if margin > 0 {
			skipped.Add(int64(s.coarseFirst(out, from, to, float32(margin))))
			return
		}
		for y := from; y < to; y++ {
			s.moveTo(y)
			kernel.LogSoftmax(out.Row(y), s.scores(nil).Data, out.Channels)
		}
	})
	return int(skipped.Load())
}

// A scorer runs the network on one row of an image at a time, in one thread.
type scorer struct {
	model *mlp
	first *firstLayer
	y     int

	coarse  []pages.Ring  // what each coarse lattice adds to the first layer, in its latest rows
	blended kernel.Matrix // those at row y, as firstLayer.across reads them

	picked                    kernel.Sparse
	values                    [2]pages.Room // the layers take turns
	blendedRoom, inputs, rows pages.Room
}

var scorers = sync.Pool{New: func() any { return new(scorer) }}

func (s *scorer) release() {
	s.model, s.first = nil, nil // or the pool would keep them alive
	scorers.Put(s)
}

// scores returns a row for each of the listed cells of the present row, or for all if the list is nil. They last until the next call.
func (s *scorer) scores(cols []int32) kernel.Matrix {
	values, m := s.firstValues(cols), s.model
	for i, weights := range m.packed.later {
		bias := m.Network[i+1].Bias
		next := s.values[(i+1)%2].Matrix(values.Rows, len(bias))
		weights.Product(next, values, kernel.Extras{Start: kernel.Repeated(bias, values.Rows), Rectify: i+1 < len(m.packed.later)})
		values = next
	}
	return values
}
