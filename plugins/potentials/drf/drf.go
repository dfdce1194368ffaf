// Package drf is the interaction potential of Kumar and Hebert's Discriminative
// Random Fields (ICCV 2003). Their equation 6 is
//
//	I(xᵢ, xⱼ, y) = β{K·xᵢxⱼ + (1−K)(2σ(xᵢxⱼ·vᵀμᵢⱼ(y)) − 1)}
//
// where xᵢxⱼ is +1 for equal labels and −1 for others, and μᵢⱼ describes the two
// nodes' features. As 2σ(t) − 1 = tanh(t/2) is odd, I is xᵢxⱼ times [coupling].
// The energy is −I, once for each edge, so a label change costs twice the coupling.
package drf

import (
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// coupling is equation 6 for equal labels. alike is 2σ(vᵀμ) − 1, from −1 for
// nodes that look to differ in label to +1 for nodes that look to share one.
func coupling(beta, k, alike float64) float64 { return beta * (k + (1-k)*alike) }

// Stage is the potential "drf".
var Stage = sdk.Potential[drf]("drf").Doc(`The interaction of a Discriminative Random Field, which smooths where two nodes' features suggest one label.
A label change costs 2β{K + (1−K)·tanh(vᵀμ/2)}, where μ holds a 1 and the pair's standardised features.
With K below ½ that can be negative, which mincut does not take. v starts from a logistic regression on
whether neighbours' labels agree.`)

type drf struct {
	Pair        string `default:"difference" choices:"difference,concatenation" doc:"whether μ is [1, |fᵢ−fⱼ|] or [1, fᵢ, fⱼ]"`
	Anisotropic bool   `doc:"give each direction of a grid's edges its own beta, k and v"`

	// Each has an entry, or a vector, for each direction.
	Beta []float64 `learn:"init=0,min=0" doc:"strength of the smoothing"`
	K    []float64 `learn:"init=0.5,min=0,max=1" doc:"share of the smoothing that does not depend on the data"`
	V    []float64 `learn:"prior" doc:"weights of the pair's features, and last of the constant"`

	Scaler fit.Scaler `state:""`
}

func (s *drf) Traits(setup sdk.Setup) sdk.Traits {
	traits := sdk.Traits{Form: energy.EdgeWeights, Needs: []sdk.Property{sdk.LabelStates}}
	if s.Anisotropic {
		traits.Needs = append(traits.Needs, sdk.Grid)
	}
	leastBeta, mostBeta := setup.Bounds("beta")
	switch leastK, _ := setup.Bounds("k"); {
	case leastBeta < 0:
		traits.Repels = "set params: {beta: {min: 0}, k: {min: 0.5}}"
	case leastK < 0.5 && mostBeta > 0:
		traits.Repels = "set params: {k: {min: 0.5}}"
	}
	return traits
}

func (s *drf) Term(c *sdk.Call, g *energy.Graph, in []raster.Field) (energy.Term, error) {
	term := c.NewTerm(g, energy.EdgeWeights)
	pairs := s.pairsOf(g, in)
	for _, run := range s.runs(g) {
		beta, k, costs := s.Beta[run.direction], s.K[run.direction], term.Values[run.from:run.to]
		s.alike(costs, pairs, run)
		for edge, alike := range costs {
			costs[edge] = float32(2 * coupling(beta, k, float64(alike)))
		}
	}
	return term, nil
}

// alike writes 2σ(vᵀμ) − 1 for a run of edges.
func (s *drf) alike(dst []float32, pairs pairs, run run) {
	pairs.dots(dst, run, s.vector(run.direction))
	kernel.Scale(dst, 0.5, dst)
	kernel.Tanh(dst, dst)
	kernel.Clamp(dst, dst, -1, 1) // rounding must not make a cost negative at K = ½
}

// vector is one direction's v.
func (s *drf) vector(direction int) []float32 {
	v := make([]float32, len(s.V)/len(s.Beta))
	for i := range v {
		v[i] = float32(s.V[direction*len(v)+i])
	}
	return v
}

func (s *drf) Backward(_ *sdk.Call, g *energy.Graph, in []raster.Field, _, grad energy.Term, into sdk.Gradient[drf]) error {
	pairs, size := s.pairsOf(g, in), len(s.V)/len(s.Beta)
	for _, run := range s.runs(g) {
		beta, k := s.Beta[run.direction], s.K[run.direction]
		alikes, forDots := make([]float32, run.to-run.from), make([]float32, run.to-run.from)
		s.alike(alikes, pairs, run)
		var forBeta, forK float64
		for edge, forCost := range grad.Values[run.from:run.to] {
			forCoupling, alike := 2*float64(forCost), float64(alikes[edge])
			forBeta += forCoupling * coupling(1, k, alike)
			forK += forCoupling * beta * (1 - alike)
			forDots[edge] = float32(forCoupling * beta * (1 - k) * (1 - alike*alike) / 2)
		}
		into.Parameters.Beta[run.direction] += forBeta
		into.Parameters.K[run.direction] += forK
		for i, slope := range pairs.weightedSum(run, forDots) {
			into.Parameters.V[run.direction*size+i] += float64(slope)
		}
		pairs.addInputGradients(into.Inputs, run, forDots, s.vector(run.direction))
	}
	return nil
}
