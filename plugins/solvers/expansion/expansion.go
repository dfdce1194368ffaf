// Package expansion is the alpha-expansion of Boykov, Veksler and Zabih: each
// label in turn is offered to every node, and a minimum cut decides which take it.
//
// A large Potts grid is solved coarse to fine, with each move confined to the
// places where it is likely to gain (grid.go). Any other problem gets moves over
// the whole graph (general.go).
package expansion

import (
	"cmp"

	"github.com/potts/potts/plugins/solvers/internal/maxflow"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

// Stage is the solver expansion.
var Stage = sdk.Solver[Solver]("expansion").Doc("Alpha-expansion: offers each label in turn to all nodes, and lets a " +
	"minimum cut decide which take it. It comes close to the optimum for Potts and other metric terms, and on any " +
	"terms it never ends above its start.")

// A Solver takes any graph, and any costs on its nodes and edges.
type Solver struct {
	Iterations int  `default:"50" min:"1" doc:"the most cycles through the labels"`
	Thorough   bool `doc:"on a large Potts grid, finish with moves over the whole grid, until no expansion at all lowers the energy"`
}

// Traits implements [sdk.Describer].
func (Solver) Traits(sdk.Setup) sdk.Traits {
	return sdk.Traits{Accepts: []energy.Form{energy.NodeTable, energy.EdgeWeights, energy.EdgeTables}}
}

// largeGrid is the fewest nodes for which confining the moves saves time worth having.
const largeGrid = 4096

// Solve returns a labelling no worse than the problem's Start.
func (s Solver) Solve(c *sdk.Call, p *energy.Problem) (energy.Solution, error) {
	m, err := pairwise.New(p)
	if err != nil {
		return energy.Solution{}, err
	}
	if err := cmp.Or(m.RefuseKernels("expansion"), maxflow.Fits(p.Graph)); err != nil {
		return energy.Solution{}, err
	}
	var fine *level
	if p.Nodes >= largeGrid {
		fine = quantise(m, c.Threads)
	}
	var start []int32
	if fine == nil || p.Start != nil {
		if start, err = m.Starting(c.Threads, p.Start); err != nil {
			return energy.Solution{}, err
		}
	}
	if fine != nil {
		done, err := fine.solve(c, 0, s.Iterations)
		if err != nil {
			return energy.Solution{}, err
		}
		fine.releaseStrays()
		found := done.solution(p, fine.states())
		if start == nil || found.Energy <= p.Energy(start) {
			if !s.Thorough && fine.precise() {
				return found, nil
			}
			start = found.States
		}
	}
	done, err := descend(c, m, start, s.Iterations)
	return done.solution(p, start), err
}

// progress is how a descent ended.
type progress struct {
	cycles    int
	converged bool
}

func (done progress) solution(p *energy.Problem, states []int32) energy.Solution {
	return energy.Solution{States: states, Energy: p.Energy(states), Iterations: done.cycles, Converged: done.converged}
}

// cycle expands each label in turn until all have failed in a row, or for limit cycles.
func cycle(labels, limit int, expand func(label int32) (moved bool, err error)) (progress, error) {
	failures := 0
	for cycles := 1; cycles <= limit; cycles++ {
		for label := range int32(labels) {
			moved, err := expand(label)
			if err != nil {
				return progress{}, err
			}
			if failures++; moved {
				failures = 0
			}
			if failures == labels {
				return progress{cycles, true}, nil
			}
		}
	}
	return progress{limit, false}, nil
}
