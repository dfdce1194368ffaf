package auto

import (
	"math"
	"slices"

	"github.com/potts/potts/plugins/solvers/internal/pairwise"
)

// An annealer makes proposals by simulated annealing, among the shortlisted states.
type annealer struct {
	*mover
	list    *shortlist
	entries []int32   // of each factor, for the states that are being annealed
	odds    []float64 // of one node's states
}

const (
	trialWork, linkWork = 20, 4 // of a trial, and of each factor that it reads
	// cooling is the ratio of the first temperature to the last.
	cooling = 6
)

// sweepWork is the work of one visit to every open node.
func (a *annealer) sweepWork() (work int) {
	for _, node := range a.list.open {
		reads := len(a.linksOf(node))
		if states := len(a.list.of(node)); states > 2 {
			reads = states * (1 + reads)
		}
		work += trialWork + linkWork*reads
	}
	return work
}

func (a *annealer) begin(states []int32) {
	a.entries = resize(a.entries, len(a.factors))
	for i := range a.factors {
		a.entries[i] = a.factors[i].entry(states)
	}
	a.work += linkWork * len(a.links)
}

// change is how much the energy rises if a node goes from one state to another.
func (a *annealer) change(node, from, to int32) float64 {
	change := a.ownCost(node, to) - a.ownCost(node, from)
	for _, l := range a.linksOf(node) {
		f, entry := &a.factors[l.factor], a.entries[l.factor]
		change += f.cost(entry+(to-from)*l.stride) - f.cost(entry)
	}
	return change
}

// stiffness is the median, over the open nodes, of the least that a change of the node
// alone would cost. It gives the temperatures their scale, so that the unit of the costs does not matter.
func (a *annealer) stiffness(states []int32) float64 {
	a.begin(states)
	var barriers []float64
	for _, node := range a.list.open {
		least := math.Inf(1)
		for _, state := range a.list.of(node) {
			if change := math.Abs(a.change(node, states[node], state)); change > 0 {
				least = min(least, change)
			}
		}
		if !math.IsInf(least, 1) {
			barriers = append(barriers, least)
		}
	}
	if barriers == nil {
		return 1
	}
	slices.Sort(barriers)
	return barriers[len(barriers)/2]
}

// anneal makes sweeps over the open nodes, at temperatures that fall geometrically from the one given.
func (a *annealer) anneal(states []int32, temperature float64, sweeps int) {
	a.begin(states)
	a.work += sweeps * a.sweepWork()
	fall := math.Pow(cooling, -1/float64(sweeps))
	for range sweeps {
		if a.call.Err() != nil {
			return
		}
		for _, node := range a.list.open {
			from := states[node]
			to := a.draw(node, from, temperature)
			if to == from {
				continue
			}
			states[node] = to
			for _, l := range a.linksOf(node) {
				a.entries[l.factor] += (to - from) * l.stride
			}
		}
		temperature *= fall
	}
}

// draw gives a node its next state. Between two it makes a Metropolis trial. Among
// more, most trials would fail, so it draws from their conditional distribution.
func (a *annealer) draw(node, present int32, temperature float64) int32 {
	states := a.list.of(node)
	if len(states) > 2 {
		return states[a.drawAmong(states, node, present, temperature)]
	}
	other := states[0]
	if other == present {
		other = states[1]
	}
	if change := a.change(node, present, other); change > 0 && change > temperature*a.random.ExpFloat64() {
		return present
	}
	return other
}

func (a *annealer) drawAmong(states []int32, node, present int32, temperature float64) int {
	const hopeless = 8 // temperatures above the best state; it saves the exponential of most
	a.odds = resize(a.odds, len(states))
	odds := a.odds
	for i, state := range states {
		odds[i] = a.ownCost(node, state)
	}
	for _, l := range a.linksOf(node) {
		f, first := &a.factors[l.factor], a.entries[l.factor]-present*l.stride
		for i, state := range states {
			odds[i] += f.cost(first + state*l.stride)
		}
	}
	least, total := odds[pairwise.ArgMin(odds)], 0.0
	for i, cost := range odds {
		if cost-least <= hopeless*temperature {
			total += math.Exp((least - cost) / temperature)
		}
		odds[i] = total
	}
	drawn := total * a.random.Float64()
	return slices.IndexFunc(odds, func(upTo float64) bool { return upTo > drawn })
}
