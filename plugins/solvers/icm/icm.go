// Package icm is Besag's iterated conditional modes: each node in turn takes the
// state that is best given its neighbours' states.
package icm

import (
	"sync/atomic"

	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/parallel"
)

// Stage is the solver icm.
var Stage = sdk.Solver[Solver]("icm").Doc("Iterated conditional modes: gives each node its best state given its " +
	"neighbours', until none changes. It is quick and takes any graph, but stops at a local minimum near its start.")

// A Solver starts from the problem's Start, or else from each node's cheapest
// state. A sweep costs arcs × states, and visits only nodes next to a change.
type Solver struct {
	Iterations int `default:"100" min:"1" doc:"the most sweeps over the nodes"`
}

// Traits implements [sdk.Describer].
func (Solver) Traits(sdk.Setup) sdk.Traits {
	return sdk.Traits{
		Accepts: []energy.Form{energy.NodeTable, energy.EdgeWeights, energy.EdgeTables},
		Volumes: true,
		Scratch: pairwise.ModelBytes + pairwise.AdjacencyBytes + 2*pairwise.StatesBytes,
	}
}

// Solve returns a labelling that no change of one node improves, if it converges.
func (s Solver) Solve(c *sdk.Call, p *energy.Problem) (energy.Solution, error) {
	m, err := pairwise.New(p)
	if err != nil {
		return energy.Solution{}, err
	}
	if err := m.RefuseKernels("icm"); err != nil {
		return energy.Solution{}, err
	}
	states, err := m.Starting(c.Threads, p.Start)
	if err != nil {
		return energy.Solution{}, err
	}
	solution := energy.Solution{States: states}
	sweeper := NewSweeper(m)
	solution.Iterations, solution.Converged = sweeper.Improve(c, states, s.Iterations)
	solution.Energy = p.Energy(states)
	return solution, c.Err()
}

// A Sweeper improves labellings of one model.
type Sweeper struct {
	model     *pairwise.Model
	adjacency pairwise.Adjacency
	sets      [][]int32
}

// NewSweeper prepares to sweep a model.
func NewSweeper(m *pairwise.Model) *Sweeper {
	adjacency := pairwise.NewAdjacency(m.Graph)
	return &Sweeper{m, adjacency, adjacency.IndependentSets()}
}

// Improve sweeps until nothing changes, the limit is reached or the call is
// cancelled. It returns the number of sweeps, and whether the last changed nothing.
func (s *Sweeper) Improve(c *sdk.Call, states []int32, limit int) (sweeps int, converged bool) {
	const span, cacheLine = 2048, 8
	most := s.model.MostStates()
	scratch := make([]float64, max(1, c.Threads)*(most+cacheLine))
	// due is the last sweep in which a node needs a look: the one after a neighbour's change.
	due := make([]atomic.Int32, len(states))
	for ; sweeps < limit && !converged && c.Err() == nil; sweeps++ {
		var changed atomic.Bool
		for _, set := range s.sets {
			parallel.Spans(c.Threads, len(set), span, func(worker, from, to int) {
				costs, moved := scratch[worker*(most+cacheLine):], false
				for _, node := range set[from:to] {
					if int(due[node].Load()) >= sweeps && s.update(int(node), states, costs) {
						moved = true
						for _, arc := range s.adjacency.Of(int(node)) {
							due[arc.Node].Store(int32(sweeps + 1))
						}
					}
				}
				changed.CompareAndSwap(false, moved)
			})
		}
		converged = !changed.Load()
	}
	return sweeps, converged
}

// update gives a node its best state, and reports whether that is a change. A tie changes nothing.
func (s *Sweeper) update(node int, states []int32, scratch []float64) bool {
	m := s.model
	costs := scratch[:m.States(node)]
	for state, cost := range m.Node(node) {
		costs[state] = float64(cost)
	}
	// A reward for agreeing does the work of a cost for every other state.
	reward := m.IsPotts() && m.First == nil && !m.Infinite
	for _, arc := range s.adjacency.Of(node) {
		if reward {
			costs[states[arc.Node]] -= float64(m.Potts[arc.Edge()])
			continue
		}
		for state := range costs {
			costs[state] += m.ArcCost(arc, int32(state), states[arc.Node])
		}
	}
	best := pairwise.ArgMin(costs)
	if costs[best] >= costs[states[node]] {
		return false
	}
	states[node] = best
	return true
}
