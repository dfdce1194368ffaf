package problem

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/potts/potts/sdk/energy"
)

// A Solution is what a solver found, in the unit of the problem's costs.
type Solution struct {
	Energy float64  `json:"energy"`
	Bound  *float64 `json:"bound,omitempty"` // no labelling has less energy; nil if the solver knows none
	Gap    *float64 `json:"gap,omitempty"`   // Energy less Bound: 0 proves that the labels are the best
	LogZ   *float64 `json:"log_z,omitempty"` // natural, at the solver's temperature
	// Seconds runs from the costs being in shared memory, and the plugin running, to the labels being back.
	Seconds    float64 `json:"seconds"`
	Iterations int     `json:"iterations"`
	Converged  bool    `json:"converged"`

	Labels []int32 `json:"-"`
	// Marginals, if they were asked for, has [Problem.Labels] probabilities for each node. A label that a node lacks has 0.
	Marginals []float32 `json:"-"`
	// Persistent is 1 for each node that has its label in the best labelling. It is nil if the solver does not tell.
	Persistent []uint8 `json:"-"`
}

// answer restates a solution in terms of the costs as they were given.
func (t task) answer(l *loaded, s *energy.Solution, elapsed time.Duration) (_ *Solution, err error) {
	offset := l.offset()
	a := &Solution{
		Energy: s.Energy + offset, Seconds: elapsed.Seconds(), Iterations: s.Iterations, Converged: s.Converged,
		Labels: slices.Clone(s.States), Persistent: slices.Clone(s.Persistent),
	}
	if t.kernels == nil && t.Evidence.holdsIn(a.Labels) { // otherwise only the solver knows the energy, or it is infinite
		a.Energy, err = l.energy(a.Labels)
		if err != nil {
			return nil, err
		}
	}
	switch {
	case math.IsInf(a.Energy, 1) && math.IsInf(s.Energy+l.constant, 1):
		return nil, fmt.Errorf("%s found no labelling that the infinite costs (zero factors) and any evidence allow; there may be none, or another solver may find one", t.Solver.Use)
	case !finite(a.Energy) || math.Abs(s.Energy) >= math.MaxFloat32 && l.largest() > math.MaxFloat32:
		return nil, fmt.Errorf("the labelling found pays costs beyond ±%.2g, which solvers cannot tell apart; divide all costs by a large number", math.MaxFloat32)
	}
	if s.Bound != nil && finite(*s.Bound) {
		a.Bound = new(min(a.Energy, *s.Bound+offset))
		if *s.Bound >= s.Energy { // proved optimal, whatever rounding says
			a.Bound = new(a.Energy)
		}
		a.Gap = new(a.Energy - *a.Bound)
	}
	if s.LogZ != nil && finite(*s.LogZ-offset/t.temperature) {
		a.LogZ = new(*s.LogZ - offset/t.temperature)
	}
	if t.Marginals {
		a.Marginals = make([]float32, l.Nodes*l.Classes)
		for node := range l.Nodes {
			copy(a.Marginals[node*l.Classes:], s.Marginals[l.Offset(node):l.Offset(node+1)])
		}
	}
	return a, nil
}

func finite(value float64) bool { return math.Abs(value) <= math.MaxFloat64 }
