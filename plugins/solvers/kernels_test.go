package solvers

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/plugins/solvers/meanfield"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

// addKernels gives a problem a Potts kernel and one with a label matrix.
func addKernels(p *energy.Problem, r *rand.Rand) {
	plain := family{costs: "plain"}
	matrix := plain.values(r, p.Classes*p.Classes, -1)
	for i := range matrix {
		matrix[i] = matrix[i%p.Classes*p.Classes+i/p.Classes]
	}
	p.Terms = append(p.Terms,
		energy.Term{Form: energy.Kernel, Values: []float32{1.5}, Dims: 2, Points: plain.values(r, 2*p.Nodes, 0)},
		energy.Term{Form: energy.Kernel, Values: []float32{0.5}, Dims: 3, Points: plain.values(r, 3*p.Nodes, 0), Matrix: matrix})
}

// wholeEnergy is the energy with its Kernel terms, pair by pair.
func wholeEnergy(p *energy.Problem) func(states []int32) float64 {
	pairs := &energy.Problem{Graph: &energy.Graph{Nodes: p.Nodes, Classes: p.Classes}}
	for i := range int32(p.Nodes) {
		for j := range i {
			pairs.Edges = append(pairs.Edges, energy.Edge{From: j, To: i})
		}
	}
	for _, t := range p.Terms {
		if t.Form != energy.Kernel {
			continue
		}
		bell := func(i, j int32) (k float64) {
			for d := range t.Dims {
				k -= math.Pow(float64(t.Points[int(i)*t.Dims+d]-t.Points[int(j)*t.Dims+d]), 2) / 2
			}
			return math.Exp(k)
		}
		degrees := slices.Repeat([]float64{1}, p.Nodes)
		for _, e := range pairs.Edges {
			degrees[e.From] += bell(e.From, e.To)
			degrees[e.To] += bell(e.From, e.To)
		}
		weights := energy.Term{Form: energy.EdgeWeights, Matrix: t.Matrix}
		for _, e := range pairs.Edges {
			weights.Values = append(weights.Values, t.Values[0]*float32(bell(e.From, e.To)/math.Sqrt(degrees[e.From]*degrees[e.To])))
		}
		pairs.Terms = append(pairs.Terms, weights)
	}
	return func(states []int32) float64 { return p.Energy(states) + pairs.Energy(states) }
}

// expectations returns, under independent marginals, each label's expected
// energy at each node, and the entropy less the expected energy.
func expectations(p *energy.Problem, energyOf func([]int32) float64, q []float32) (costs []float64, logZ float64) {
	costs = make([]float64, len(q))
	eachLabelling(p.Graph, func(states []int32) {
		chance, cost := 1.0, energyOf(states)
		for node, state := range states {
			chance *= float64(q[p.Offset(node)+int(state)])
		}
		for node, state := range states {
			costs[p.Offset(node)+int(state)] += chance / float64(q[p.Offset(node)+int(state)]) * cost
		}
		logZ -= chance * (cost + math.Log(chance))
	})
	return costs, logZ
}

func TestMeanFieldSolvesItsEquations(t *testing.T) {
	const temperature = 2
	for seed, f := range families() {
		if f.costs != "plain" || f.states == "ragged" {
			continue
		}
		p := f.problem(uint64(seed))
		if f.shape == "forest" {
			p.Terms = p.Terms[:1] // kernels alone
		}
		addKernels(p, rand.New(rand.NewPCG(uint64(seed), 1)))
		p.Want = energy.WantNodeMarginals
		s, err := meanfield.Solver{Iterations: 300, Temperature: temperature}.Solve(&sdk.Call{}, p)
		if err != nil {
			t.Fatal(err)
		}
		energyOf := wholeEnergy(p)
		costs, logZ := expectations(p, func(states []int32) float64 { return energyOf(states) / temperature }, s.Marginals)
		if want := energyOf(s.States); math.Abs(s.Energy-want) > slack(want) || math.Abs(*s.LogZ-logZ) > slack(logZ) {
			t.Errorf("%v: energy %v and log Z %v, want %v and %v", f, s.Energy, *s.LogZ, want, logZ)
		}
		for i, cost := range costs {
			first := i - i%p.Classes
			if odds := math.Log(float64(s.Marginals[first] / s.Marginals[i])); !(math.Abs(odds-(cost-costs[first])) < 1e-3) {
				t.Errorf("%v: marginal %d has log-odds %v, but its expected cost is %v", f, i, odds, cost-costs[first])
			}
		}
	}
}

func TestMeanFieldRefusesKernelsThatNoFilterCanSum(t *testing.T) {
	for want, term := range map[string]energy.Term{
		"symmetric": {Values: []float32{1}, Matrix: []float32{0, 1, 2, 0}},
		"limit":     {Values: []float32{inf}},
	} {
		term.Form, term.Dims, term.Points = energy.Kernel, 1, []float32{0, 1}
		p := &energy.Problem{Graph: &energy.Graph{Nodes: 2, Classes: 2}, Terms: []energy.Term{term}}
		if _, err := (meanfield.Solver{Iterations: 1, Temperature: 1}).Solve(&sdk.Call{}, p); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
