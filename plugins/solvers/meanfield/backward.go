package meanfield

import (
	"fmt"

	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/plugins/solvers/internal/gauss"
	"github.com/potts/potts/plugins/solvers/internal/sets"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
)

// Backward runs the iterations again, keeping each one's distributions, and then
// undoes them from the last to the first, as Zheng and others (2015) do.
func (s Solver) Backward(c *sdk.Call, p *energy.Problem, _, grad energy.Solution, into sdk.Gradient[Solver]) error {
	if sets.Any(p) {
		return s.backwardSets(c, p, grad, into.Terms)
	}
	m, err := modelOf(c, p)
	if err != nil {
		return err
	}
	arena := pages.Borrow()
	defer arena.Release()
	f, err := newField(c.Threads, arena, m, float32(s.Temperature))
	if err != nil {
		return err
	}
	history := make([]kernel.Matrix, s.Iterations+1)
	f.start(p.Start)
	for i := range history {
		if i > 0 {
			f.iterate(true)
		}
		history[i] = nodeRows(arena, m)
		copy(history[i].Data, f.q.Data)
	}
	back, err := newBackward(f, p, into.Terms)
	if err != nil {
		return err
	}
	back.forQ.ColSpan(0, p.Classes).CopyFrom(kernel.View(grad.Marginals, p.Nodes, p.Classes))
	for i := s.Iterations; i > 0; i-- {
		if err := c.Err(); err != nil {
			return err
		}
		back.undoIteration(history[i], history[i-1])
	}
	if p.Start == nil {
		back.undoStart(history[0])
	}
	for _, k := range back.kernels {
		k.Finish(back.forQ, back.forSums)
	}
	for t, term := range p.Terms {
		if term.Form == energy.NodeTable {
			kernel.View(into.Terms[t].Values, p.Nodes, p.Classes).CopyFrom(back.forUnary.ColSpan(0, p.Classes))
		}
	}
	return nil
}

// A backward is the backward pass of a field. Each matrix has a padded row for each node.
type backward struct {
	field    *field
	forQ     kernel.Matrix // the loss's gradient for the distributions that the iteration in hand gave
	forCosts kernel.Matrix // and for the costs that it made them from
	forSums  kernel.Matrix // and for one kernel's sums
	forUnary kernel.Matrix // forCosts, added up over the iterations
	kernels  []*kernelBackward
	edges    *edgeBackward // nil if no term lies on the edges
}

func newBackward(f *field, p *energy.Problem, into []energy.Term) (*backward, error) {
	rows := func() kernel.Matrix { return nodeRows(f.Arena, f.model) }
	back := &backward{field: f, forQ: rows(), forCosts: rows(), forSums: rows(), forUnary: rows()}
	back.edges = newEdgeBackward(f, p, into)
	filtered := f.kernels
	for t, term := range p.Terms {
		if term.Form != energy.Kernel {
			continue
		}
		var k kernelTerm
		if term.Values[0] != 0 {
			k, filtered = filtered[0], filtered[1:]
		} else { // the field skips it, but its weight has a gradient
			var err error
			k, err = newKernelTerm(f.Layout, term, p.Classes)
			if err != nil {
				return nil, fmt.Errorf("term %d: %w", t+1, err)
			}
		}
		back.kernels = append(back.kernels, newKernelBackward(f, k, term, &into[t]))
	}
	return back, nil
}

// undoIteration turns forQ from the gradient for after, which it may overwrite, into that for before.
// The part of that which passes along edges stays in forCosts, for the edges' next sweep to collect.
func (back *backward) undoIteration(after, before kernel.Matrix) {
	if back.edges != nil {
		back.edges.undoUpdate(back.forCosts, back.forQ, after, before)
	}
	back.field.Each(func(b gauss.Block) {
		if back.edges == nil {
			undoGibbs(b.Rows(back.forCosts), b.Rows(back.forQ), b.Rows(after), back.field.temperature)
		}
		kernel.Axpy(flat(b.Rows(back.forUnary)), 1, b.Rows(back.forCosts).Data)
		clear(flat(b.Rows(back.forQ)))
	})
	for _, k := range back.kernels {
		k.undo(back, before)
	}
}

// undoStart is for the first distributions, if the node tables gave them.
func (back *backward) undoStart(q kernel.Matrix) {
	if back.edges != nil {
		back.edges.collectRest(back.forCosts, back.forQ)
	}
	back.field.Each(func(b gauss.Block) {
		undoGibbs(b.Rows(back.forCosts), b.Rows(back.forQ), b.Rows(q), back.field.temperature)
		kernel.Axpy(flat(b.Rows(back.forUnary)), 1, b.Rows(back.forCosts).Data)
	})
}

// undoGibbs is the backward pass of q ∝ exp(−cost/T). Each row of its result adds up
// to zero, and a constant in a row of forQ changes nothing.
func undoGibbs(forCosts, forQ, q kernel.Matrix, temperature float32) {
	for i := range q.Rows {
		shares, given, row := q.Row(i), forQ.Row(i), forCosts.Row(i)
		mean := kernel.Dot(shares, given)
		for label, share := range shares {
			row[label] = share * (mean - given[label])
		}
	}
	kernel.Scale(flat(forCosts), 1/temperature, forCosts.Data)
}

// A kernelBackward is the backward pass of a kernel term, whose costs are weight × sums × matrix.
type kernelBackward struct {
	*gauss.Backward
	term     energy.Term
	into     *energy.Term
	matrix   *kernel.Packed  // times the weight, and symmetric; nil for Potts
	products []kernel.Matrix // for each band: the sums, transposed, times forCosts
}

func newKernelBackward(f *field, k kernelTerm, term energy.Term, into *energy.Term) *kernelBackward {
	back := &kernelBackward{Backward: gauss.NewBackward(f.Layout, k.Filter, term, into, f.q.Cols), term: term, into: into, matrix: k.matrix}
	for range f.Bands() {
		back.products = append(back.products, kernel.NewMatrix(f.q.Cols, f.q.Cols))
	}
	return back
}

// undo adds to forQ and to the term's gradient, for the iteration that filtered q.
func (k *kernelBackward) undo(back *backward, q kernel.Matrix) {
	weight := k.term.Values[0]
	k.Each(func(b gauss.Block) {
		if k.matrix == nil {
			kernel.Scale(flat(b.Rows(back.forSums)), -weight, b.Rows(back.forCosts).Data)
		} else {
			k.matrix.Mul(b.Rows(back.forSums), b.Rows(back.forCosts))
		}
	})
	k.Round(q, back.forSums,
		func(b gauss.Block, sums kernel.Matrix) {
			kernel.MulATAdd(k.products[k.Band(b)], sums, b.Rows(back.forCosts))
		},
		func(b gauss.Block, forQ kernel.Matrix) { kernel.Axpy(flat(b.Rows(back.forQ)), 1, forQ.Data) },
	)
	for _, product := range k.products {
		for label := range k.Classes {
			row := product.Row(label)[:k.Classes]
			if k.matrix == nil {
				k.into.Values[0] -= row[label]
				continue
			}
			k.into.Values[0] += kernel.Dot(row, k.term.Matrix[label*k.Classes:])
			kernel.Axpy(k.into.Matrix[label*k.Classes:][:k.Classes], weight, row)
		}
		product.Clear()
	}
}
