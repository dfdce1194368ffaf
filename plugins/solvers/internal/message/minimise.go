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
	run := minimisation{model: m, rule: rule, every: 1}
	if fitsPottsCosts(m) {
		potts := newPottsCosts(c.Threads, m, order, rule)
		run.network, run.floor = potts, potts.floor
		if m.Nodes > pairwise.NodeSpan {
			run.every = round // labelling costs more than an iteration, and the iterations are not free
		}
	} else {
		run.network = NewNetwork(c.Threads, m, order, rule)
	}
	return run.iterate(c, p, limits)
}

// A Relaxation bounds the energy state by state: no labelling that
// uses a state costs less than Floor plus that state's Excess.
type Relaxation struct {
	Floor  float64
	Excess []float32 // laid out like a node table
}

// Relax is [Minimise] by the Reweighted rule, which also tells how good each state can be.
//
// After a sweep forward, the energy is that sweep's bound plus terms that are never negative. A belief
// of the sweep back is the least sum of some of those terms, each counted at most once, given the node's state.
func Relax(c *sdk.Call, p *energy.Problem, limits Limits) (energy.Solution, Relaxation, error) {
	m, order, err := prepare(c, p)
	if err != nil {
		return energy.Solution{}, Relaxation{}, err
	}
	network := NewNetwork(c.Threads, m, order, Reweighted)
	best, err := minimisation{model: m, network: network, rule: Reweighted, every: round}.iterate(c, p, limits)
	if err != nil {
		return energy.Solution{}, Relaxation{}, err
	}
	r := Relaxation{Excess: make([]float32, len(m.Unary))}
	r.Floor = sweep(c.Threads, m.Graph, false, add, network.minSum)
	sweep(c.Threads, m.Graph, true, add, network.minSum)
	for node := range m.Nodes {
		belief := network.costs(network.workers[0].belief, node, network.Of(node))
		lower(belief)
		for state, excess := range belief {
			r.Excess[m.Offset(node)+state] = float32(min(excess, math.MaxFloat32))
		}
	}
	return best, r, nil
}

// A minimisation is a network that is ready to iterate.
type minimisation struct {
	model   *pairwise.Model
	network minimiser
	rule    Rule
	floor   float64 // what the network's beliefs leave out
	every   int     // how many iterations pass between labellings
}

func (run minimisation) iterate(c *sdk.Call, p *energy.Problem, limits Limits) (best energy.Solution, err error) {
	m, network := run.model, run.network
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
		value := run.floor + sweep(c.Threads, m.Graph, true, add, network.minSum)
		if math.IsInf(value, 1) {
			return energy.Solution{}, pairwise.ErrForbidden
		}
		best.Iterations++
		slack := limits.Tolerance * math.Abs(value)
		if best.Iterations%round == 0 {
			best.Converged, earlier = math.Abs(value-earlier) < slack || value == earlier, value
		}
		if best.Iterations%run.every == 0 || best.Iterations == limits.Iterations {
			spare = improve(c, p, network, &best, spare)
		}
		if run.rule == Reweighted {
			bound = max(bound, value)
			best.Converged = best.Converged || best.States != nil && best.Energy-bound <= slack
		}
	}
	if run.rule == Reweighted {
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
