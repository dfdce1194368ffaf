// Package qpbo is roof duality by a minimum cut (Hammer, Hansen and Simeone, 1984; Kolmogorov and
// Rother, 2007), and the fusion moves that are built on it (Lempitsky, Rother, Roth and Blake, 2010).
package qpbo

import (
	"slices"

	"github.com/potts/potts/plugins/solvers/icm"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

// Stage is the solver qpbo.
var Stage = sdk.Solver[Solver]("qpbo").Doc(`Roof duality: a minimum cut that takes any costs on nodes and edges.
With two labels it gives a lower bound, and tells which nodes' labels are certainly those of the best labelling.
With more, it offers each label in turn to all nodes, by fusion moves. It never ends above its start.`)

// A Solver takes any graph, and any costs on its nodes and edges.
type Solver struct {
	Iterations int `default:"50" min:"1" doc:"the most cycles through the labels, if there are more than two"`
}

// Traits implements [sdk.Describer].
func (Solver) Traits(sdk.Setup) sdk.Traits {
	return sdk.Traits{
		Accepts: []energy.Form{energy.NodeTable, energy.EdgeWeights, energy.EdgeTables},
		Volumes: true,
		Scratch: pairwise.ModelBytes + pairwise.AdjacencyBytes + 4*pairwise.StatesBytes + fusionBytes,
	}
}

// sweepLimit ends icm, which nearly always converges long before.
const sweepLimit = 100

// Solve returns a labelling no worse than the problem's Start.
func (s Solver) Solve(c *sdk.Call, p *energy.Problem) (energy.Solution, error) {
	m, err := pairwise.New(p)
	if err != nil {
		return energy.Solution{}, err
	}
	if err := m.RefuseKernels("qpbo"); err != nil {
		return energy.Solution{}, err
	}
	start, err := m.Starting(c.Threads, p.Start)
	if err != nil {
		return energy.Solution{}, err
	}
	if m.MostStates() <= 2 {
		return solveTwoLabels(c, p, m, start)
	}
	return s.fuseLabels(c, p, m, start)
}

// solveTwoLabels fuses each node's first state with its last, of which every labelling is a mixture.
func solveTwoLabels(c *sdk.Call, p *energy.Problem, m *pairwise.Model, start []int32) (energy.Solution, error) {
	last := make([]int32, m.Nodes)
	for node := range last {
		last[node] = int32(m.States(node) - 1)
	}
	f, err := Fuse(c, m, make([]int32, m.Nodes), last)
	if err != nil {
		return energy.Solution{}, err
	}
	s := energy.Solution{States: f.States, Energy: p.Energy(f.States), Persistent: f.Decided, Iterations: 1, Converged: true}
	if !slices.Contains(f.Decided, 0) {
		s.Bound = new(s.Energy)
		return s, nil
	}
	// The undecided nodes keep label 0, which is optimal if the terms are submodular, or else follow the start.
	for node, decided := range f.Decided {
		if decided == 1 {
			start[node] = f.States[node]
		}
	}
	icm.NewSweeper(m).Improve(c, start, sweepLimit)
	if cost := p.Energy(start); cost < s.Energy {
		s.States, s.Energy = start, cost
	}
	s.Bound = new(min(f.Bound, s.Energy))
	return s, c.Err()
}

// fuseLabels is alpha-expansion whose moves need no metric. Where a move is undecided, icm may still gain.
func (s Solver) fuseLabels(c *sdk.Call, p *energy.Problem, m *pairwise.Model, states []int32) (energy.Solution, error) {
	var solution energy.Solution
	sweeper, proposal := icm.NewSweeper(m), make([]int32, m.Nodes)
	for ; !solution.Converged && solution.Iterations < s.Iterations; solution.Iterations++ {
		before := slices.Clone(states)
		for label := range m.MostStates() {
			for node, state := range states {
				proposal[node] = state
				if label < m.States(node) {
					proposal[node] = int32(label)
				}
			}
			f, err := Fuse(c, m, states, proposal)
			if err != nil {
				return energy.Solution{}, err
			}
			states = f.States
		}
		sweeper.Improve(c, states, sweepLimit)
		solution.Converged = slices.Equal(states, before)
	}
	solution.States, solution.Energy = states, p.Energy(states)
	return solution, c.Err()
}
