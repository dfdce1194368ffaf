// Package expansion is the alpha-expansion of Boykov, Veksler and Zabih: each
// label in turn is offered to every node, and a minimum cut decides which take it.
//
// A large Potts grid is solved coarse to fine, with each move confined to the
// places where it is likely to gain (grid.go), or by one cut if it has two labels. Any other problem gets moves over
// the whole graph (general.go). Terms over sets of nodes are in sets.go.
package expansion

import (
	"cmp"

	"github.com/potts/potts/plugins/solvers/internal/maxflow"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/plugins/solvers/internal/sets"
	"github.com/potts/potts/plugins/solvers/mincut"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

// Stage is the solver expansion.
var Stage = sdk.Solver[Solver]("expansion").Doc("Alpha-expansion: offers each label in turn to all nodes, and lets a " +
	"minimum cut decide which take it. It comes close to the optimum for Potts and other metric terms, and on any " +
	"terms it never ends above its start.")

// A Solver takes any graph, and any costs on its nodes and edges, label costs and robust Potts terms.
type Solver struct {
	Iterations int  `default:"50" min:"1" doc:"the most cycles through the labels"`
	Thorough   bool `doc:"on a large Potts grid, or a large graph with terms over sets, finish with moves over the whole graph, until no expansion at all lowers the energy"`
}

// Traits implements [sdk.Describer].
func (Solver) Traits(setup sdk.Setup) sdk.Traits {
	const (
		levelBytes      = 100 // the labels, weights and network of a grid and of its coarser levels
		levelLabelBytes = 6   // their costs
		wholeMoveBytes  = maxflow.BinaryBytes + pairwise.AdjacencyBytes + 3*pairwise.StatesBytes
	)
	return sdk.Traits{
		Accepts: []energy.Form{energy.NodeTable, energy.EdgeWeights, energy.EdgeTables, energy.SetLabels, energy.SetPotts},
		Volumes: true,
		Scratch: float64(pairwise.ModelBytes + max(levelBytes+levelLabelBytes*setup.Classes, wholeMoveBytes)),
	}
}

const (
	// smallGrid is the fewest nodes for which counting in integers saves time worth having.
	smallGrid = 256
	// largeGrid is the fewest for which confining the moves does.
	largeGrid = 4096
)

// Solve returns a labelling no worse than the problem's Start.
func (s Solver) Solve(c *sdk.Call, p *energy.Problem) (energy.Solution, error) {
	if sets.Any(p) {
		return s.solveSets(c, p)
	}
	m, err := pairwise.New(p)
	if err != nil {
		return energy.Solution{}, err
	}
	if err := cmp.Or(m.RefuseKernels("expansion"), maxflow.Fits(p.Graph)); err != nil {
		return energy.Solution{}, err
	}
	scale := weightScale(m)
	quick := p.Nodes >= smallGrid && scale > 0
	large := quick && p.Nodes >= largeGrid
	var start []int32
	if !large || p.Start != nil {
		start, err = m.Starting(c.Threads, p.Start)
		if err != nil {
			return energy.Solution{}, err
		}
	}
	if quick && p.Classes == 2 {
		// Whole moves would reach the optimum too, but confined ones need not.
		optimum, err := mincut.Solver{}.Solve(c, p)
		optimum.Bound = nil // expansion offers none
		return optimum, err
	}
	if quick {
		found, final, err := s.solveGrid(c, p, quantise(m, scale, c.Threads), start)
		if err != nil {
			return energy.Solution{}, err
		}
		if start == nil || found.Energy <= p.Energy(start) {
			if final {
				return found, nil
			}
			start = found.States
		}
		pairwise.Reclaim(p.Graph)
	}
	done, err := descend(c, m, start, s.Iterations)
	return done.solution(p, start), err
}

// solveGrid makes the moves in integers: confined ones on a large grid, and on a small one
// whole ones from the start. final reports that exact moves over the whole grid need not follow.
func (s Solver) solveGrid(c *sdk.Call, p *energy.Problem, fine *level, start []int32) (found energy.Solution, final bool, err error) {
	var done progress
	if p.Nodes < largeGrid {
		done, err = fine.solveWhole(c, start, s.Iterations)
	} else {
		done, err = fine.solve(c, 0, s.Iterations)
	}
	if err != nil {
		return found, false, err
	}
	fine.resetOverpricedNodes()
	states := sdk.Make[int32](c, p.Nodes)
	fine.copyStates(states)
	// A large grid too thin for coarser levels has had no move that reaches far.
	reachedFar := p.Nodes < largeGrid || fine.canCoarsen()
	return done.solution(p, states), !s.Thorough && reachedFar && fine.precise(), nil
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
			failures++
			if moved {
				failures = 0
			}
			if failures == labels {
				return progress{cycles, true}, nil
			}
		}
	}
	return progress{limit, false}, nil
}
