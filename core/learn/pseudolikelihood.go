package learn

import (
	"context"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
)

const pseudolikelihoodDoc = `Maximises the probability of each node's true state, given its neighbours' true states.
It needs no solver, which makes it the fastest learner, but it trusts neighbours more than a solver can
and so tends to smooth too much. All parameters that a gradient reaches are learned together, within their
bounds, by L-BFGS. Unlabelled nodes and their edges count for nothing. It cannot learn Gaussian-kernel terms.`

type pseudolikelihood struct {
	Evaluations int     `default:"40" min:"1" doc:"most passes over the training examples"`
	Tolerance   float64 `default:"0.0005" min:"0" doc:"stop when steps lower the loss by less than this share"`
	Prior       float64 `default:"1" min:"0" doc:"strength (one over the variance) of the Gaussian prior on weights"`
	Megapixels  float64 `default:"0" min:"0" doc:"train on a random choice of images of about this size in all; 0 for all images"`
}

func (*pseudolikelihood) Needs() Needs { return Needs{Gradients: true} }

func (l *pseudolikelihood) Learn(ctx context.Context, m Model) ([]float64, error) {
	return descent{
		curve: "negative log pseudolikelihood", loss: pseudolikelihoodLoss, examples: randomSubset(l.Megapixels, m.Training(), m.Seed()),
		prior: l.Prior, evaluations: l.Evaluations, tolerance: l.Tolerance,
	}.run(ctx, m)
}

func pseudolikelihoodLoss(b *Minibatch) error {
	if err := checkForms(b, energy.SetLabels, energy.SetPotts, energy.SetTables); err != nil {
		return err
	}
	for i := range b.Problems {
		p := &b.Problems[i]
		var residuals []float32
		b.Losses[i], residuals = crossEntropy(p.Graph, Conditionals(p.Graph, p.Terms, p.Truth))
		for t := range p.Terms {
			if grad := &b.Gradients[i][t]; grad.Values != nil {
				addConditionalGradient(grad, p.Graph, &p.Terms[t], residuals)
			}
		}
	}
	return nil
}

// Conditionals returns the log-probability of each node's states, up to a constant
// for the node, given the states of its neighbours. It leaves out Kernel terms.
func Conditionals(g *energy.Graph, terms []energy.Term, states []int32) []float32 {
	given, scores := *g, make([]float32, g.Length(energy.NodeTable))
	given.Truth = states
	for t := range terms {
		switch form := terms[t].Form; form {
		case energy.NodeTable, energy.EdgeWeights, energy.EdgeTables:
			subtractConditionalCosts(scores, &given, &terms[t])
		case energy.SetLabels, energy.SetPotts, energy.SetTables:
			terms[t].SubtractSetConditionals(scores, g, states)
		case energy.Kernel:
		default:
			panic("no conditionals for " + form.String()) // the host refuses such a term when it arrives
		}
	}
	return scores
}

// subtractConditionalCosts takes from each state's score what the term charges
// for it while the node's neighbours are in their true states.
func subtractConditionalCosts(scores []float32, g *energy.Graph, term *energy.Term) {
	switch {
	case term.Form == energy.NodeTable:
		kernel.Axpy(scores, -1, term.Values)
	case term.Form == energy.EdgeTables:
		eachConditionalEntry(g, func(state, _, entry int) { scores[state] -= term.Values[entry] })
	case term.Matrix != nil:
		eachConditionalEntry(g, func(state, edge, entry int) {
			entry -= edge * len(term.Matrix)
			scores[state] -= term.PairCost(edge, g.Classes, int32(entry/g.Classes), int32(entry%g.Classes))
		})
	default:
		// To charge every label but the neighbour's is, up to a constant, to reward that one.
		for edge, e := range g.Edges {
			if from, to := g.Truth[e.From], g.Truth[e.To]; from != energy.Unknown && to != energy.Unknown {
				reward := min(term.Values[edge], largestReward)
				scores[g.Offset(int(e.From))+int(to)] += reward
				scores[g.Offset(int(e.To))+int(from)] += reward
			}
		}
	}
}

// largestReward stands in for an infinite reward, which would make differences of scores NaN.
const largestReward = 1e4

// addConditionalGradient is the backward pass of subtractConditionalCosts.
// residuals is the loss's gradient for the cost of each state.
func addConditionalGradient(grad *energy.Term, g *energy.Graph, term *energy.Term, residuals []float32) {
	switch {
	case term.Form == energy.NodeTable:
		copy(grad.Values, residuals)
	case term.Form.OverSets():
		term.AddSetConditionalGradient(grad, g, g.Truth, residuals)
	case term.Form == energy.EdgeTables:
		eachConditionalEntry(g, func(state, _, entry int) { grad.Values[entry] += residuals[state] })
	case term.Matrix != nil:
		eachConditionalEntry(g, func(state, edge, entry int) {
			addMatrixEntry(grad, term, edge, entry-edge*len(term.Matrix), residuals[state])
		})
	default:
		for edge, e := range g.Edges {
			if from, to := g.Truth[e.From], g.Truth[e.To]; from != energy.Unknown && to != energy.Unknown {
				grad.Values[edge] = -residuals[g.Offset(int(e.From))+int(to)] - residuals[g.Offset(int(e.To))+int(from)]
			}
		}
	}
}

// eachConditionalEntry visits, for each edge between labelled nodes, the states
// of either node, each with its entry in the edge tables when the other node is true.
func eachConditionalEntry(g *energy.Graph, visit func(state, edge, entry int)) {
	table := 0
	for edge, e := range g.Edges {
		rows, cols := g.States(int(e.From)), g.States(int(e.To))
		if from, to := int(g.Truth[e.From]), int(g.Truth[e.To]); from != energy.Unknown && to != energy.Unknown {
			for row := range rows {
				visit(g.Offset(int(e.From))+row, edge, table+row*cols+to)
			}
			for col := range cols {
				visit(g.Offset(int(e.To))+col, edge, table+from*cols+col)
			}
		}
		table += rows * cols
	}
}

// crossEntropy returns the weighted negative log-probability of the true states
// under a softmax of each node's scores, and its gradient for the states' costs.
// A node whose true state is forbidden counts for nothing, as no parameter can mend that.
func crossEntropy(g *energy.Graph, scores []float32) (loss float64, residuals []float32) {
	if g.First == nil {
		kernel.LogSoftmax(scores, scores, g.Classes)
	} else {
		for node := range g.Nodes {
			row := scores[g.Offset(node):g.Offset(node+1)]
			kernel.LogSoftmax(row, row, len(row))
		}
	}
	residuals = make([]float32, len(scores))
	kernel.Exp(residuals, scores)
	for node, truth := range g.Truth {
		first, weight := g.Offset(node), g.Weights[node]
		row := residuals[first:g.Offset(node+1)]
		if truth == energy.Unknown || isInfinite(-scores[first+int(truth)]) {
			clear(row)
			continue
		}
		loss -= float64(weight * scores[first+int(truth)])
		for state, probability := range row {
			row[state] = -weight * probability
		}
		row[truth] += weight
	}
	return loss, residuals
}
