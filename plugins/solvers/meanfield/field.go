package meanfield

import (
	"fmt"

	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/plugins/solvers/internal/gauss"
	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk/kernel"
)

// A field holds a distribution over each node's labels, in padded rows. An
// update sets a node's to exp(−cost/T), normalised, where each label's cost is its
// expectation under the other nodes' distributions.
//
// Kernel terms update all nodes at once, as a filter must. Terms on edges would
// oscillate under that, so they see each neighbour's newest distribution.
type field struct {
	*gauss.Layout
	model       *pairwise.Model
	temperature float32
	q           kernel.Matrix
	kernels     []kernelTerm
	edges       *edgeTerms      // nil if nothing lies on the edges
	costs, sums []kernel.Matrix // for each thread
}

func newField(threads int, a *pages.Arena, m *pairwise.Model, temperature float32) (*field, error) {
	if err := m.CheckNodes(); err != nil {
		return nil, err
	}
	width := lanes.Width(m.Classes)
	f := &field{Layout: gauss.NewLayout(threads, a, m.Graph), model: m, temperature: temperature}
	f.q = nodeRows(a, m)
	if !m.IsPotts() || lanes.LargestMagnitude(m.Potts) != 0 {
		f.edges = newEdgeTerms(threads, a, m)
	}
	f.costs, f.sums = f.Scratch(width), f.Scratch(width)
	for i, t := range m.Kernels {
		if t.Values[0] == 0 {
			continue
		}
		term, err := newKernelTerm(f.Layout, t, m.Classes)
		if err != nil {
			return nil, fmt.Errorf("kernel term %d: %w", i+1, err)
		}
		f.kernels = append(f.kernels, term)
	}
	return f, nil
}

// nodeRows returns a padded row for each node.
func nodeRows(a *pages.Arena, m *pairwise.Model) kernel.Matrix {
	width := lanes.Width(m.Classes)
	return kernel.View(pages.Take[float32](a, m.Nodes*width), m.Nodes, width)
}

// flat is the values of a matrix whose rows have no gaps.
func flat(m kernel.Matrix) []float32 { return m.Data[:m.Rows*m.Cols] }

// ownCosts writes a block's rows of the node table.
func (f *field) ownCosts(dst kernel.Matrix, b gauss.Block) {
	lanes.Pad(flat(dst), f.model.Unary[b.From*f.model.Classes:], f.model.Classes)
}

// start makes each node certain of a state, or if states is nil gives it the
// distribution of its own costs.
func (f *field) start(states []int32) {
	f.Each(func(b gauss.Block) {
		q := b.Rows(f.q)
		if states == nil {
			f.ownCosts(q, b)
			lanes.Gibbs(flat(q), flat(q), q.Cols, f.temperature)
		} else {
			clear(flat(q))
			for i, state := range states[b.From:b.To] {
				q.Row(i)[state] = 1
			}
		}
		f.splat(b)
	})
	f.blur()
}

func (f *field) splat(b gauss.Block) {
	for _, k := range f.kernels {
		k.Splat(b, b.Rows(f.q))
	}
}

func (f *field) blur() {
	for _, k := range f.kernels {
		k.Blur()
	}
}

// iterate updates every node once. Unless the distributions will be read again,
// it saves filtering them, and may leave in q any values that are in their order.
func (f *field) iterate(again bool) {
	f.Each(func(b gauss.Block) {
		costs := f.costs[b.Worker].RowSpan(0, b.To-b.From)
		f.ownCosts(costs, b)
		for _, k := range f.kernels {
			f.addCosts(costs, k, b)
		}
		if f.edges != nil {
			copy(b.Rows(f.edges.others).Data, flat(costs))
			return
		}
		if !again {
			kernel.Scale(flat(b.Rows(f.q)), -1, costs.Data)
			return
		}
		lanes.Gibbs(b.Rows(f.q).Data, flat(costs), costs.Cols, f.temperature)
		f.splat(b)
	})
	if f.edges != nil {
		f.edges.update(f.q, f.temperature)
		if again {
			f.Each(f.splat)
		}
	}
	if again {
		f.blur()
	}
}

// addCosts adds each label's expected cost under a kernel, but for a constant in each row.
func (f *field) addCosts(costs kernel.Matrix, k kernelTerm, b gauss.Block) {
	if k.matrix == nil {
		k.AddSums(costs, -k.weight, b, b.Rows(f.q))
		return
	}
	k.matrix.MulAdd(costs, f.filter(k, b))
}

// filter returns the sum of the other nodes' distributions under a kernel, for a block.
func (f *field) filter(k kernelTerm, b gauss.Block) kernel.Matrix {
	sums := f.sums[b.Worker].RowSpan(0, b.To-b.From)
	clear(flat(sums))
	k.AddSums(sums, 1, b, b.Rows(f.q))
	return sums
}

// labels returns each node's most probable label.
func (f *field) labels() []int32 {
	states := make([]int32, f.Nodes)
	f.Each(func(b gauss.Block) { lanes.ArgMax(states[b.From:b.To], b.Rows(f.q).Data, f.q.Cols) })
	return states
}

// total adds up a value for each block, in a fixed order.
func (f *field) total(value func(gauss.Block) float64) (sum float64) {
	values := make([]float64, f.Blocks())
	f.Each(func(b gauss.Block) { values[b.From/gauss.BlockNodes] = value(b) })
	for _, v := range values {
		sum += v
	}
	return sum
}

// kernelEnergy is the expected energy of the kernel terms.
func (f *field) kernelEnergy() float64 {
	return f.total(func(b gauss.Block) (sum float64) {
		for _, k := range f.kernels {
			sum += k.expected(b.Rows(f.q), f.filter(k, b), f.costs[b.Worker]) / 2 // each pair is met twice
		}
		return sum
	})
}

// finish returns a labelling's energy under the kernel terms. It uses up the field.
func (f *field) finish(states []int32) (sum float64) {
	var rest []kernelTerm
	for _, k := range f.kernels {
		if cutter, ok := k.Filter.(gauss.Cutter); ok && k.matrix == nil {
			sum += float64(k.weight) * cutter.Cut(states)
		} else {
			rest = append(rest, k)
		}
	}
	f.kernels = rest
	if len(rest) > 0 {
		f.start(states)
		sum += f.kernelEnergy()
	}
	return sum
}

// nodeFreeEnergy writes the marginals, and returns the expected energy of the
// node table less the temperature times the entropy.
func (f *field) nodeFreeEnergy(marginals []float32) float64 {
	const negligible = 1e-30 // and below it a vector logarithm may be infinite
	return f.total(func(b gauss.Block) (sum float64) {
		logs := f.costs[b.Worker].RowSpan(0, b.To-b.From)
		kernel.Log(flat(logs), b.Rows(f.q).Data)
		for node := b.From; node < b.To; node++ {
			costs := f.model.Node(node)
			q, logQ := f.q.Row(node)[:len(costs)], logs.Row(node - b.From)[:len(costs)]
			copy(marginals[node*len(q):], q)
			for label, share := range q {
				if share > negligible {
					sum += float64(share) * (float64(costs[label]) + float64(f.temperature*logQ[label]))
				}
			}
		}
		return sum
	})
}

// edgeEnergy writes the edges' marginals unless they are nil, and returns their expected energy.
func (f *field) edgeEnergy(marginals []float32) (sum float64) {
	m := f.model
	if f.edges == nil && marginals == nil {
		return 0
	}
	scratch, joint := make([]float32, m.LargestTable()), make([]float32, m.MarginalOffset(1))
	for edge, e := range m.Edges {
		from, to := f.q.Row(int(e.From))[:m.Classes], f.q.Row(int(e.To))[:m.Classes]
		if marginals != nil {
			joint = marginals[m.MarginalOffset(edge):m.MarginalOffset(edge+1)]
		}
		var costs []float32
		if m.IsPotts() {
			costs, joint[0] = m.Potts[edge:], max(0, 1-kernel.Dot(from, to))
		} else {
			costs = m.Table(edge, scratch)
			for label, share := range from {
				kernel.Scale(joint[label*len(to):][:len(to)], share, to)
			}
		}
		for i, share := range joint {
			if share > 0 {
				sum += float64(share) * float64(costs[i])
			}
		}
	}
	return sum
}
