package problem

import (
	"fmt"
	"slices"

	"github.com/potts/potts/sdk/energy"
)

// An allocator gives memory for values, which need not be cleared.
type allocator = func(count int) ([]float32, error)

// A loaded is a model whose costs are ready for a solver.
type loaded struct {
	*model
	unary, pair *rounded
	terms       []energy.Term
}

// tiniest is the least that the greatest cost may be, for those far below it to keep their precision.
const tiniest = 1e-25

// needsRemainders reports whether the problem can be solved exactly, and so gets second terms with what float32 rounded off.
func (p *Problem) needsRemainders(settings Settings) bool {
	return p.size.labels == 2 && !settings.Dense
}

// read loads the costs, and makes the terms from them.
func (p *Problem) read(allocate allocator, settings Settings) (_ *loaded, err error) {
	l := &loaded{}
	l.model, err = p.load()
	if err != nil {
		return nil, err
	}
	l.unary, err = l.model.unary.round(allocate, p.needsRemainders(settings))
	if err != nil {
		return nil, err
	}
	l.pair, err = l.model.pair.round(allocate, p.needsRemainders(settings))
	if err != nil {
		return nil, err
	}
	if l.largest() > 0 && l.largest() < tiniest {
		return nil, fmt.Errorf("no two costs differ by more than %.3g, which is too little for float32; multiply them all by a large number", l.largest())
	}
	unary := energy.Term{Form: energy.NodeTable, Values: l.unary.values}
	if settings.Dense {
		kernels, err := p.image.kernels(allocate, p.perNat)
		l.terms = append([]energy.Term{unary}, kernels...)
		return l, err
	}
	l.terms = slices.DeleteFunc([]energy.Term{
		unary, {Form: p.pairForm, Values: l.pair.values},
		{Form: energy.NodeTable, Values: l.unary.remainders}, {Form: p.pairForm, Values: l.pair.remainders},
	}, func(t energy.Term) bool { return len(t.Values) == 0 })
	return l, nil
}

func (l *loaded) largest() float64 { return max(l.unary.largest, l.pair.largest) }

// offset is what every labelling pays beyond the terms.
func (l *loaded) offset() float64 { return l.constant + l.unary.offset + l.pair.offset }

// energy is that of a state for each node, by the costs as they were given.
func (l *loaded) energy(states []int32) (float64, error) {
	nodes, err := l.unary.sum(l.unaryPaid(states))
	if err != nil {
		return 0, err
	}
	edges, err := l.pair.sum(l.pairsPaid(states))
	return l.offset() + (nodes + edges), err
}
