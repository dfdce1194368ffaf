package message

import (
	"math"

	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

// A minimiser passes messages of least costs.
type minimiser interface {
	// minSum visits some nodes, and returns the sum of their least beliefs.
	minSum(worker int, r lanes.Run) float64
	Choose(worker, node int, states []int32)
}

// round is the number of iterations over which progress is judged.
const round = 10

// Minimise passes MinSum or Reweighted messages, and returns the best labelling
// that they suggested, or the problem's start if that is better.
//
// Messages only move cost between nodes and edges. After a Reweighted sweep, no
// edge together with its share of a belief can cost less than zero, so the sum
// of the least beliefs is a lower bound on the energy.
func Minimise(c *sdk.Call, p *energy.Problem, rule Rule, limits Limits) (energy.Solution, error) {
	m, order, err := prepare(c, p)
	if err != nil {
		return energy.Solution{}, err
	}
	var (
		network minimiser
		floor   float64
		every   = 1 // how many iterations pass between labellings
	)
	if fitsPottsCosts(m) {
		potts := newPottsCosts(c.Threads, m, order, rule)
		network, floor = potts, potts.floor
		if m.Nodes > pairwise.NodeSpan {
			every = round // labelling costs more than an iteration, and the iterations are not free
		}
	} else {
		network = NewNetwork(c.Threads, m, order, rule)
	}

	var best energy.Solution
	if p.Start != nil {
		best.States, err = m.Starting(c.Threads, p.Start)
		if err != nil {
			return energy.Solution{}, err
		}
		best.Energy = p.Energy(p.Start)
	}
	var spare []int32
	bound, earlier := -infinity, -infinity
	for !best.Converged && best.Iterations < limits.Iterations {
		if err := c.Err(); err != nil {
			return energy.Solution{}, err
		}
		sweep(c.Threads, m.Graph, false, add, network.minSum)
		value := floor + sweep(c.Threads, m.Graph, true, add, network.minSum)
		if math.IsInf(value, 1) {
			return energy.Solution{}, pairwise.ErrForbidden
		}
		best.Iterations++
		slack := limits.Tolerance * math.Abs(value)
		if best.Iterations%round == 0 {
			best.Converged, earlier = math.Abs(value-earlier) < slack || value == earlier, value
		}
		if best.Iterations%every == 0 || best.Iterations == limits.Iterations {
			spare = improve(c, p, network, &best, spare)
		}
		if rule == Reweighted {
			bound = max(bound, value)
			best.Converged = best.Converged || best.States != nil && best.Energy-bound <= slack
		}
	}
	if rule == Reweighted {
		best.Bound = new(min(bound, best.Energy)) // rounding can lift a tight bound
	}
	return best, nil
}

// improve reads a labelling from the messages, and keeps it if it is the best yet.
// It reads it into states, unless that is nil, and returns the memory that is free for the next.
func improve(c *sdk.Call, p *energy.Problem, network minimiser, best *energy.Solution, states []int32) (spare []int32) {
	if states == nil {
		states = make([]int32, p.Nodes)
	}
	sweep(c.Threads, p.Graph, false, add, func(worker int, r lanes.Run) float64 {
		for node := r.From; node < r.To; node++ {
			network.Choose(worker, node, states)
		}
		return 0
	})
	if cost := p.Energy(states); best.States == nil || cost < best.Energy {
		best.States, best.Energy, states = states, cost, best.States
	}
	return states
}
