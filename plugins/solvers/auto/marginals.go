package auto

import (
	"math"
	"slices"

	"github.com/potts/potts/plugins/solvers/internal/message"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

// marginals are exact if variable elimination can afford them, or if the graph has no cycle. Otherwise they are those of belief
// propagation, started from the best labelling: from uniform messages it can settle around a far less likely one.
func (s Solver) marginals(c *sdk.Call, p *energy.Problem, best []int32) (energy.Solution, error) {
	if has(p, energy.SetLabels, energy.SetPotts) {
		return s.meanfield().Solve(c, p)
	}
	tempered := *pairwise.Tempered(p, s.Temperature)
	tempered.Start = best
	if exact, ok := exactMarginals(c, &tempered); ok {
		return exact, nil
	}
	pairwise.Reclaim(p.Graph)
	return pairwise.ThroughPairs(&tempered, func(pairs *energy.Problem) (energy.Solution, error) {
		if exact, ok := onForest(c, pairs); ok {
			return exact, nil
		}
		return message.Marginalise(c, pairs, pairs.Start, 0, message.Limits{Iterations: 50, Tolerance: 1e-4})
	})
}

// exactMarginals needs a problem whose Start is a likely labelling. ok is false if the tables would be too large.
func exactMarginals(c *sdk.Call, p *energy.Problem) (s energy.Solution, ok bool) {
	pairs, setTables := pairwise.SplitSetTables(p)
	v := newMover(c, newFactorGraph(pairwise.Gather(pairs), setTables), 0)
	// ln Z is −E(x) − ln P(x) for any labelling x.
	logZ, marginals := -p.Energy(p.Start), make([]float32, len(v.Unary))
	for node, state := range p.Start {
		marginals[p.Offset(node)+int(state)] = 1 // which stands for a node that has no other
	}
	everyState := func(choices []int32, node int32) []int32 {
		for state := range int32(p.States(int(node))) {
			if state != p.Start[node] {
				choices = append(choices, state)
			}
		}
		return choices
	}
	ok = !math.IsInf(logZ, 0) && v.eachRegion(p.Start, everyState, proofRoom, func(order []int32) {
		v.eliminate(order, p.Start, v.soften)
		logZ -= v.distribute(order, p.Start, marginals)
	})
	return energy.Solution{Marginals: marginals, LogZ: &logZ, Converged: true}, ok
}

// soften is [mover.minimise] with −ln Σ exp(−cost) in place of the least cost.
func (v *mover) soften(x *variable) {
	v.minimise(x)
	for i, least := range x.least {
		var sum float64
		for choice := range x.choices {
			sum += math.Exp(least - v.joint[choice*len(x.least)+i])
		}
		x.least[i] -= math.Log(sum)
	}
}

// distribute writes the marginals of variables that [mover.soften] has eliminated, and returns ln P of their present states.
// Going backward, each variable knows the distribution of its scope, and so can tell its inputs theirs.
func (v *mover) distribute(order, states []int32, marginals []float32) (logP float64) {
	scopes := make([][]float64, len(v.variables))
	for _, place := range slices.Backward(order) {
		x := &v.variables[place]
		if len(x.scope) == 0 {
			scopes[place] = []float64{1}
		}
		v.sum(place, states)
		logP += x.least[0] - v.joint[0]
		v.weigh(x, scopes[place])
		scopes[place] = nil
		for choice, state := range x.choices {
			var sum float64
			for _, probability := range v.joint[choice*len(x.least):][:len(x.least)] {
				sum += probability
			}
			marginals[v.Offset(int(x.node))+int(state)] = float32(sum)
		}
		for _, input := range x.inputs {
			from := &v.variables[input]
			scopes[input] = make([]float64, len(from.least))
			for i, entry := range v.locate(place, 0, func(y int32) { v.resultSteps(from, y) }) {
				scopes[input][entry] += v.joint[i]
			}
		}
	}
	return logP
}

// weigh turns a variable's joint table from costs into probabilities, given those of its scope.
func (v *mover) weigh(x *variable, scope []float64) {
	for i, probability := range scope {
		var sum float64 // it is 1, unless the costs are so large that rounding has lost their logarithm
		for at := i; at < len(v.joint); at += len(scope) {
			v.joint[at] = math.Exp(x.least[i] - v.joint[at])
			sum += v.joint[at]
		}
		for at := i; at < len(v.joint); at += len(scope) {
			v.joint[at] *= probability / sum
		}
	}
}
