package auto

import (
	"math"
	"slices"
)

// An annealer makes proposals by simulated annealing, among the shortlisted states.
type annealer struct {
	*mover
	list    *shortlist
	entries []int32 // of each factor, for the states that are being annealed
}

const (
	trialWork, linkWork = 20, 4 // of a trial, and of each factor that it reads
	// cooling is the ratio of the first temperature to the last.
	cooling = 6
)

// sweepWork is the work of one trial at every open node.
func (a *annealer) sweepWork() (work int) {
	for _, node := range a.list.open {
		work += trialWork + linkWork*len(a.linksOf(node))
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

// anneal makes sweeps of Metropolis trials, at temperatures that fall geometrically from the one given.
func (a *annealer) anneal(states []int32, temperature float64, sweeps int) {
	a.begin(states)
	a.work += sweeps * a.sweepWork()
	fall := math.Pow(cooling, -1/float64(sweeps))
	for range sweeps {
		if a.call.Err() != nil {
			return
		}
		for _, node := range a.list.open {
			from, to := states[node], a.other(node, states[node])
			if change := a.change(node, from, to); change > 0 && change > temperature*a.random.ExpFloat64() {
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

// other draws another of an open node's states.
func (a *annealer) other(node, state int32) int32 {
	states, drawn := a.list.of(node), 0
	if len(states) > 2 {
		drawn = a.random.IntN(len(states) - 1)
	}
	if states[drawn] == state {
		drawn = len(states) - 1
	}
	return states[drawn]
}
