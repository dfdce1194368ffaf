package problem

import (
	"errors"
	"fmt"
	"slices"

	"github.com/potts/potts/sdk/energy"
)

// An allocator gives memory for values, which need not be cleared.
type allocator = func(count int) ([]float32, error)

// A task is a problem as one call's settings have it.
type task struct {
	*Problem
	Settings
	withEdges   bool
	kernels     []kernel
	temperature float64 // the solver's, or 1
}

func (p *Problem) task(settings Settings) (task, error) {
	t := task{p, settings, p.size.edges > 0 && !p.unweighted && !settings.Dense, p.kernels, temperatureOf(settings.Solver)}
	if settings.Dense && t.kernels == nil {
		t.kernels = usualKernels(t.temperature)
	}
	if p.unweighted && t.kernels == nil {
		return t, errors.New("nothing joins its nodes; give the arrays right and down, or kernels, or use --dense")
	}
	return t, errors.Join(p.image.check(t.kernels), settings.Evidence.check(p))
}

// forms are those of the terms.
func (t task) forms() []energy.Form {
	forms := []energy.Form{energy.NodeTable}
	if t.withEdges {
		forms = append(forms, t.pairForm)
	}
	if t.size.setCosts > 0 {
		forms = append(forms, energy.SetTables)
	}
	if t.kernels != nil {
		forms = append(forms, energy.Kernel)
	}
	return forms
}

// needsRemainders reports whether the problem can be solved exactly, and so gets second terms with what float32 rounded off.
func (t task) needsRemainders() bool {
	return t.size.labels == 2 && t.kernels == nil && t.size.matrixCosts == 0
}

// A loaded is a model whose costs are ready for a solver.
type loaded struct {
	*model
	unary, pair, set *rounded
	terms            []energy.Term
	shift            float64 // what [loaded.asPotts] took from the edges
}

// tiniest is the least that the greatest cost may be, for those far below it to keep their precision.
const tiniest = 1e-25

// read loads the costs, and makes the terms from them.
func (t task) read(allocate allocator, threads int) (_ *loaded, err error) {
	l := &loaded{pair: &rounded{}, set: &rounded{}}
	l.model, err = t.load()
	if err == nil {
		l.unary, err = l.model.unary.round(allocate, t.needsRemainders(), threads)
	}
	if err == nil && t.withEdges {
		l.pair, err = l.model.pair.round(allocate, t.needsRemainders(), threads)
	}
	if err == nil && l.model.set.count > 0 {
		l.set, err = l.model.set.round(allocate, false, threads)
	}
	if err != nil {
		return nil, err
	}
	if l.largest() > 0 && l.largest() < tiniest {
		return nil, fmt.Errorf("no two costs differ by more than %.3g, which is too little for float32; multiply them all by a large number", l.largest())
	}
	t.Evidence.impose(l)
	var matrix []float32
	for _, cost := range l.matrix {
		matrix = append(matrix, narrow(cost))
	}
	edges := energy.Term{Form: t.pairForm, Values: l.pair.values, Matrix: matrix}
	weights, err := l.asPotts(allocate)
	if err != nil {
		return nil, err
	}
	if weights != nil {
		edges.Values, edges.Matrix = weights, nil
	}
	l.terms = slices.DeleteFunc([]energy.Term{
		{Form: energy.NodeTable, Values: l.unary.values}, edges,
		{Form: energy.NodeTable, Values: l.unary.remainders}, {Form: t.pairForm, Values: l.pair.remainders},
		{Form: energy.SetTables, Values: l.set.values, Sets: &l.sets},
	}, func(t energy.Term) bool { return len(t.Values) == 0 })
	for _, k := range t.kernels {
		term, err := t.image.term(k, allocate)
		if err != nil {
			return nil, err
		}
		term.Matrix = matrix
		l.terms = append(l.terms, term)
	}
	return l, nil
}

func (l *loaded) largest() float64 { return max(l.unary.largest, l.pair.largest, l.set.largest) }

// offset is what every labelling pays beyond the terms.
func (l *loaded) offset() float64 {
	return l.constant + l.shift + l.unary.offset + l.pair.offset + l.set.offset
}

// energy is that of a state for each node, by the costs as they were given. It leaves out kernels.
func (l *loaded) energy(states []int32) (float64, error) {
	nodes, errNodes := l.unary.sum(l.unaryPaid(states))
	edges, errEdges := l.pair.sum(l.pairsPaid(states))
	sets, errSets := l.set.sum(l.setsPaid(states))
	return l.constant + nodes + edges + sets, errors.Join(errNodes, errEdges, errSets)
}
