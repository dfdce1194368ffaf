package expansion

import (
	"github.com/potts/potts/plugins/solvers/icm"
	"github.com/potts/potts/plugins/solvers/internal/maxflow"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk"
)

// A mover makes expansion moves over the whole of any graph, with any costs.
type mover struct {
	*pairwise.Model
	states, proposal, taken []int32
	move                    *maxflow.Binary

	// forbidden stands for an infinite cost. It exceeds any sum of finite ones, so
	// that a labelling that breaks constraints is first led to break fewer.
	forbidden float64
	// inexact is set once a move had to overstate an edge, because the costs are not a metric.
	inexact bool
}

// descend improves states in place.
func descend(c *sdk.Call, m *pairwise.Model, states []int32, limit int) (progress, error) {
	v := &mover{Model: m, states: states, move: maxflow.NewBinary(m.Graph), forbidden: m.Penalty()}
	v.proposal, v.taken = make([]int32, m.Nodes), make([]int32, m.Nodes)
	var sweeper *icm.Sweeper
	last := int32(m.MostStates() - 1)
	return cycle(m.MostStates(), limit, func(label int32) (bool, error) {
		moved, err := v.expand(c, label)
		if v.inexact && label == last {
			// An overstated move can miss even what a single node would gain.
			if sweeper == nil {
				sweeper = icm.NewSweeper(m)
			}
			sweeps, _ := sweeper.Improve(c, states, sweepLimit)
			moved = moved || sweeps > 1
		}
		return moved, err
	})
}

const sweepLimit = 100

func (v *mover) finite(cost float64) float64 {
	if cost > v.forbidden {
		return v.forbidden
	}
	return cost
}

func (v *mover) nodeCost(node int, state int32) float64 {
	return v.finite(float64(v.Unary[v.Offset(node)+int(state)]))
}

func (v *mover) edgeCost(edge int, from, to int32) float64 { return v.finite(v.Cost(edge, from, to)) }

// expand offers a state to every node that has it, and keeps the best outcome.
func (v *mover) expand(c *sdk.Call, label int32) (moved bool, err error) {
	v.move.Reset()
	for node, state := range v.states {
		v.proposal[node] = state
		if int(label) < v.States(node) {
			v.proposal[node] = label
		}
		v.move.AddNode(node, v.nodeCost(node, state), v.nodeCost(node, v.proposal[node]))
	}
	potts := v.IsPotts()
	for i, e := range v.Edges {
		a, b, newA, newB := v.states[e.From], v.states[e.To], v.proposal[e.From], v.proposal[e.To]
		switch {
		case a == newA && b == newB:
		case potts && a == b && newA == newB && v.Potts[i] >= 0:
			v.move.SetPotts(i, v.finite(float64(v.Potts[i])))
		default:
			surplus := v.move.SetEdge(i, v.edgeCost(i, a, b), v.edgeCost(i, a, newB), v.edgeCost(i, newA, b), v.edgeCost(i, newA, newB))
			v.inexact = v.inexact || surplus > 0
		}
	}
	if err := v.move.Minimise(c, v.taken); err != nil {
		return false, err
	}
	for node, taken := range v.taken {
		if taken == 0 {
			v.proposal[node] = v.states[node]
		}
	}
	if v.change() >= 0 {
		return false, nil
	}
	copy(v.states, v.proposal)
	return true, nil
}

// change is the proposal's energy less the present one. The cut works with
// rounded costs, so this has the last word on whether a move is made.
func (v *mover) change() float64 {
	var change float64
	for node, state := range v.states {
		if proposed := v.proposal[node]; proposed != state {
			change += v.nodeCost(node, proposed) - v.nodeCost(node, state)
		}
	}
	for i, e := range v.Edges {
		if a, b, newA, newB := v.states[e.From], v.states[e.To], v.proposal[e.From], v.proposal[e.To]; a != newA || b != newB {
			change += v.edgeCost(i, newA, newB) - v.edgeCost(i, a, b)
		}
	}
	return change
}
