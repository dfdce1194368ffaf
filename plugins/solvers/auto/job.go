package auto

import (
	"math"
	"slices"

	"github.com/potts/potts/plugins/solvers/internal/message"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/plugins/solvers/qpbo"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

// Work is counted, in units of about a nanosecond, and never timed. These are the shares of an effort of 1.
const (
	relaxationWork = 150e6
	searchWork     = 700e6
)

// The iterations of trws, whatever the size of the problem, and the tolerance at which it stops sooner.
const (
	fewestIterations, mostIterations = 30, 1000
	tolerance                        = 1e-7
)

// The memory of a search, for each node of a graph with two edges a node, and for each of its states.
const searchBytes, shortlistBytes = 400, 8

// A job is a problem of tables and weights that no exact solver takes.
type job struct {
	call      *sdk.Call
	problem   *energy.Problem
	model     *pairwise.Model // of all terms but setTables
	setTables []energy.Term
	effort    float64
}

func (j job) solve() (energy.Solution, error) {
	relax := j.relaxByMessages
	switch {
	case j.setTables != nil:
	case j.model.MostStates() <= 2:
		relax = j.relaxByRoofDuality
	case j.iterationWork()*fewestIterations > relaxationWork*j.effort && hasMetricWeights(j.model):
		return j.solveLargeMetric()
	default:
		if optimum, ok := message.Prove(j.call, j.problem, j.model, fewestIterations); ok {
			return optimum, nil
		}
	}
	found, relaxation, err := relax()
	if err != nil || *found.Bound >= found.Energy {
		return found, err
	}
	pairwise.Reclaim(j.problem.Graph)
	return j.search(found, relaxation)
}

// iterationWork is that of one iteration of [message.Relax].
func (j job) iterationWork() float64 {
	const perEdge, perState, perEntry, perSetEntry = 150, 15, 0.7, 100
	m := j.model
	work := perEdge*float64(len(m.Edges)) + perState*float64(len(m.Unary))*(1+float64(len(m.Edges))/float64(m.Nodes))
	if !m.IsPotts() {
		work += perEntry * float64(m.MarginalOffset(len(m.Edges)))
	}
	for _, t := range j.setTables {
		work += perEdge*float64(len(t.Sets.Nodes)) + perSetEntry*float64(len(t.Values))
	}
	return work
}

func (j job) limits() message.Limits {
	iterations := min(max(relaxationWork*j.effort/j.iterationWork(), fewestIterations), mostIterations*max(1, j.effort))
	return message.Limits{Iterations: int(iterations), Tolerance: tolerance}
}

// solveLargeMetric is for the problems that expansion all but solves, where a search would take long to gain little.
func (j job) solveLargeMetric() (energy.Solution, error) {
	found, err := message.Minimise(j.call, j.problem, message.Reweighted, j.limits())
	if err != nil {
		return energy.Solution{}, err
	}
	return j.fuseWithExpansion(found)
}

func (j job) fuseWithExpansion(found energy.Solution) (energy.Solution, error) {
	if *found.Bound >= found.Energy {
		return found, nil
	}
	pairwise.Reclaim(j.problem.Graph)
	expanded, err := expansions.Solve(j.call, j.problem)
	if err != nil {
		return energy.Solution{}, err
	}
	pairwise.Reclaim(j.problem.Graph)
	better, worse := expanded.States, found.States
	if found.Energy < expanded.Energy {
		better, worse = worse, better
	}
	fused, err := qpbo.Fuse(j.call, j.model, better, worse)
	if err != nil {
		return energy.Solution{}, err
	}
	found.States, found.Energy, found.Converged = fused.States, j.problem.Energy(fused.States), expanded.Converged
	found.Bound = new(min(*found.Bound, found.Energy))
	return found, nil
}

// relaxByRoofDuality rules out the other state of each persistent node.
func (j job) relaxByRoofDuality() (energy.Solution, message.Relaxation, error) {
	found, err := qpbo.Solver{}.Solve(j.call, j.problem)
	if err != nil {
		return energy.Solution{}, message.Relaxation{}, err
	}
	r := message.Relaxation{Floor: *found.Bound, Excess: make([]float32, len(j.model.Unary))}
	for node, persistent := range found.Persistent {
		if persistent == 1 && j.model.States(node) == 2 {
			r.Excess[j.model.Offset(node)+int(1-found.States[node])] = float32(math.Inf(1))
		}
	}
	return found, r, nil
}

func (j job) relaxByMessages() (found energy.Solution, r message.Relaxation, err error) {
	found, err = pairwise.ThroughPairs(j.problem, func(pairs *energy.Problem) (s energy.Solution, err error) {
		s, r, err = message.Relax(j.call, pairs, j.limits())
		return s, err
	})
	if err != nil {
		return found, r, err
	}
	r.Excess = r.Excess[:len(j.model.Unary)]
	if j.setTables == nil {
		found, err = j.fuseWithExpansion(found)
	}
	return found, r, err
}

// search improves on a solution that has a bound.
func (j job) search(found energy.Solution, r message.Relaxation) (energy.Solution, error) {
	g := newFactorGraph(j.model, j.setTables)
	s := search{mover: newMover(j.call, g, 0), list: newShortlist(g.Graph, r), best: labelling{slices.Clone(found.States), g.energy(found.States)}}
	if err := s.run(int(searchWork * j.effort)); err != nil {
		return energy.Solution{}, err
	}
	if cost := j.problem.Energy(s.best.states); cost < found.Energy {
		found.States, found.Energy = s.best.states, cost
	}
	found.Bound = new(min(*found.Bound, found.Energy))
	if s.optimal {
		found.Bound = new(found.Energy)
	}
	found.Iterations, found.Converged, found.Persistent = 1+s.rounds, s.optimal || s.agreed, nil
	return found, nil
}
