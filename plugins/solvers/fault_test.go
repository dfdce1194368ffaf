package solvers

import (
	"fmt"
	"math"
	"slices"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

// seeds is the number of problems from each family.
const seeds = 20

// fault says what is wrong with a solver's answer to a problem, if anything.
func (e entrant) fault(f family, p *energy.Problem, want truth) string {
	if f.edges == "sets" && !slices.Contains(e.Traits(sdk.Setup{}).Accepts, energy.SetTables) {
		return ""
	}
	s, err := e.solve(1, p)
	if err != nil {
		if e.takes(f) && !math.IsInf(want.optimum, 1) {
			return fmt.Sprintf("refused: %v", err)
		}
		return ""
	}
	if len(s.States) != p.Nodes {
		return fmt.Sprintf("%d states for %d nodes", len(s.States), p.Nodes)
	}
	for node, state := range s.States {
		if state < 0 || int(state) >= p.States(node) {
			return fmt.Sprintf("node %d has state %d", node, state)
		}
	}
	ceiling := want.optimum + slack(want.optimum)
	switch actual := p.Energy(s.States); {
	case s.Energy != actual && !(math.Abs(s.Energy-actual) <= 1e-12*math.Abs(actual)):
		return fmt.Sprintf("it reports energy %v for labels of energy %v", s.Energy, actual)
	case e.optimal(f) && s.Energy > ceiling:
		return fmt.Sprintf("energy %v, but the optimum is %v", s.Energy, want.optimum)
	case e.offers(sdk.LowerBound) && s.Bound == nil:
		return "no bound"
	case s.Bound != nil && !(*s.Bound <= ceiling):
		return fmt.Sprintf("bound %v, but the optimum is %v", *s.Bound, want.optimum)
	case s.Persistent != nil && leastWithPersistent(p, s) > ceiling:
		return fmt.Sprintf("no optimum has the states %v where %v says so", s.States, s.Persistent)
	case !e.offers(sdk.EdgeMarginals) || math.IsInf(want.optimum, 1):
		return ""
	}
	return e.marginalFault(f, p, s, want)
}

// leastWithPersistent is the least energy of the labellings that keep a solution's persistent states.
func leastWithPersistent(p *energy.Problem, s energy.Solution) float64 {
	least := math.Inf(1)
	eachLabelling(p.Graph, func(states []int32) {
		for node, persistent := range s.Persistent {
			if persistent == 1 && states[node] != s.States[node] {
				return
			}
		}
		least = min(least, p.Energy(states))
	})
	return least
}

func (e entrant) marginalFault(f family, p *energy.Problem, s energy.Solution, want truth) string {
	if len(s.Marginals) != len(want.marginals) || len(s.EdgeMarginals) != len(want.edgeMarginals) {
		return fmt.Sprintf("%d node marginals and %d edge marginals", len(s.Marginals), len(s.EdgeMarginals))
	}
	got := slices.Concat(s.Marginals, s.EdgeMarginals)
	if slices.ContainsFunc(got, func(share float32) bool { return !(share >= 0 && share <= 1.00001) }) {
		return fmt.Sprintf("marginals that are not probabilities: %v", got)
	}
	for node := range p.Nodes {
		var sum float64
		for _, share := range s.Marginals[p.Offset(node):p.Offset(node+1)] {
			sum += float64(share)
		}
		if math.Abs(sum-1) > 1e-5 {
			return fmt.Sprintf("node %d's marginal sums to %v", node, sum)
		}
	}
	if e.name == "meanfield" && s.LogZ != nil && !(*s.LogZ <= want.logZ+slack(want.logZ)) {
		return fmt.Sprintf("its lower bound on log Z is %v, but log Z is %v", *s.LogZ, want.logZ)
	}
	// Beside an extreme cost that cannot be avoided, the small ones are lost to rounding.
	if !e.exact || !forests(f) || want.optimum > 1e6 {
		return ""
	}
	if s.LogZ == nil || !(math.Abs(*s.LogZ-want.logZ) <= slack(want.logZ)) {
		return fmt.Sprintf("log Z is %v, not %v", want.logZ, s.LogZ)
	}
	for i, share := range slices.Concat(want.marginals, want.edgeMarginals) {
		if math.Abs(float64(got[i])-share) > 2e-5 {
			return fmt.Sprintf("marginal %d is %v, not %v", i, share, got[i])
		}
	}
	return ""
}
