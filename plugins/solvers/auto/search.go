package auto

import (
	"math"
	"slices"

	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk/parallel"
)

// walkers is the number of independent searches. It is fixed, so that threads change nothing.
const walkers = 4

// An annealing is as long as the work allows for so many rounds, within limits. Beyond those, fusing more proposals gains more.
const plannedRounds, fewestSweeps, mostSweeps = 12, 64, 1000

// An annealing starts at a random temperature between these multiples of the stiffness. A colder
// one would keep the labelling's large regions as they are, and a hotter one would spend its sweeps on noise.
const coldestStart, hottestStart = 0.45, 0.9

// The room for the attempt to solve the whole problem, and for one of many moves.
var (
	proofRoom = room{table: 1 << 19, total: 1 << 20, orNothing: true}
	moveRoom  = room{table: 1 << 9, total: 1 << 17}
)

// A labelling is a state for each node, and their energy by [factorGraph.energy].
type labelling struct {
	states []int32
	energy float64
}

// A search improves a labelling in rounds. In each, every walker anneals a copy of its own best labelling, improves
// that by moves, and fuses the two. Then the walkers' labellings are fused with the best of all.
type search struct {
	*mover
	list    *shortlist
	best    labelling
	rounds  int
	optimal bool // that is proved
	agreed  bool // all walkers have found it by themselves
}

// run searches until it has done about so much work, and for one round at least.
func (s *search) run(work int) error {
	s.prove()
	if s.optimal {
		return nil
	}
	team := make([]walker, walkers)
	for i := range team {
		team[i].annealer = annealer{mover: newMover(s.call, s.factorGraph, uint64(1+i)), list: s.list}
	}
	stiffness := team[0].stiffness(s.best.states)
	sweeps := min(max(work/walkers/plannedRounds/team[0].sweepWork(), fewestSweeps), mostSweeps)
	for spent := 0; spent < work && !s.optimal; s.rounds++ {
		parallel.For(s.call.Threads, walkers, func(_, i int) { team[i].step(s.best.states, stiffness, sweeps) })
		if err := s.call.Err(); err != nil {
			return err
		}
		pairwise.Reclaim(s.Graph)
		before := s.best.energy
		for i := range team {
			s.fuse(&s.best, team[i].best)
		}
		if s.best.energy < before {
			s.polish(&s.best, s.list)
			s.prove()
		}
		spent, s.agreed = s.work, true
		for i := range team {
			spent += team[i].work
			s.agreed = s.agreed && team[i].best.energy <= s.best.energy && s.best.energy < forbidden
		}
	}
	return nil
}

// prove shortens the lists by the best energy so far, and solves the problem exactly if what is left allows it.
func (s *search) prove() {
	// Costs are float32, and the relaxation sums terms that the search keeps apart.
	const rounding = 1e-6
	s.list.prune(s.best.energy + rounding*(math.Abs(s.best.energy)+math.Abs(s.list.Floor)+float64(s.Largest)))
	s.optimal = s.improve(&s.best, s.list.all, proofRoom) || len(s.list.open) == 0
}

// improve makes a move, and reports whether it was exact.
func (v *mover) improve(l *labelling, others offer, limits room) (exact bool) {
	exact = v.move(l.states, others, limits)
	l.energy = v.energy(l.states)
	v.work += linkWork * len(v.links)
	return exact
}

// fuse makes l the best mixture of itself and another labelling, and no worse than either.
func (v *mover) fuse(l *labelling, other labelling) {
	states := other.states
	if other.energy < l.energy {
		l.states, states = slices.Clone(other.states), l.states
	}
	offering := func(state func(node int32) int32) offer {
		return func(choices []int32, node int32) []int32 {
			if state(node) == choices[len(choices)-1] {
				return choices
			}
			return append(choices, state(node))
		}
	}
	v.improve(l, offering(func(node int32) int32 { return states[node] }), moveRoom)
	if v.First == nil && v.Classes == 2 {
		// Under weak node costs, two good labellings are often nearly opposite, and then differ too widely to be fused as they are.
		v.improve(l, offering(func(node int32) int32 { return 1 - states[node] }), moveRoom)
	}
}

// polish makes a move in which each node is offered a few of its shortlisted states, more often the promising ones.
func (v *mover) polish(l *labelling, list *shortlist) {
	const mostDraws = 6
	draws := 1 + v.random.IntN(mostDraws)
	v.improve(l, func(choices []int32, node int32) []int32 {
		first, states := len(choices)-1, list.of(node)
		if len(states) <= 1+draws {
			return list.all(choices, node)
		}
		for range draws {
			rank := v.random.IntN(1 + v.random.IntN(len(states)))
			if !slices.Contains(choices[first:], states[rank]) {
				choices = append(choices, states[rank])
			}
		}
		return choices
	}, moveRoom)
}

// A walker is one of the independent searches.
type walker struct {
	annealer
	best labelling
}

func (w *walker) step(start []int32, stiffness float64, sweeps int) {
	if w.best.states != nil {
		start = w.best.states
	}
	proposal := labelling{states: slices.Clone(start)}
	w.anneal(proposal.states, stiffness*(coldestStart+(hottestStart-coldestStart)*w.random.Float64()), sweeps)
	w.polish(&proposal, w.list)
	if w.best.states == nil {
		w.best = proposal
		return
	}
	w.fuse(&w.best, proposal)
}
