package learn

import (
	"context"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/sdk/energy"
)

// svmObjective is margin's objective by its definition, from a list of every labelling.
// All of the parameters' sizes are 1.
func svmObjective(m *chains, prior float64) func(w [3]float64) float64 {
	type rival struct {
		errors float64
		lead   [3]float64 // of its energy over the truth's, for each parameter
	}
	rivals, labelled := make([][]rival, len(m.examples)), 0
	for i, p := range m.examples {
		features := func(states []int32) (f [3]float64) {
			for node, state := range states {
				if p.Truth[node] == energy.Unknown {
					continue
				}
				f[0] += float64(p.Terms[0].Values[2*node+int(state)])
				f[2] += float64(p.Terms[2].Values[2*node+int(state)])
				if node > 0 && p.Truth[node-1] != energy.Unknown && states[node-1] != state {
					f[1]++
				}
			}
			return f
		}
		eachLabelling(p.Graph, func(states []int32) {
			var r rival
			for j := range r.lead {
				r.lead[j] = features(states)[j] - features(p.Truth)[j]
			}
			for node, truth := range p.Truth {
				if truth != energy.Unknown && truth != states[node] {
					r.errors++
				}
			}
			rivals[i] = append(rivals[i], r)
		})
		labelled += countLabelled(p.Graph)
	}
	return func(w [3]float64) (sum float64) {
		for j, p := range m.parameters {
			sum += prior / 2 * (w[j] - p.Start) * (w[j] - p.Start)
		}
		for _, all := range rivals {
			var hinge float64
			for _, r := range all {
				if loss := r.errors - w[0]*r.lead[0] - w[1]*r.lead[1] - w[2]*r.lead[2]; loss > hinge {
					hinge = loss
				}
			}
			sum += hinge / float64(labelled)
		}
		return sum
	}
}

// lowest minimises a convex function over w[axis:] within the bounds, by one golden-section search inside another.
func lowest(f func([3]float64) float64, bounds []Parameter, w [3]float64, axis int) float64 {
	if axis == len(w) {
		return f(w)
	}
	at := func(x float64) float64 {
		w[axis] = x
		return lowest(f, bounds, w, axis+1)
	}
	near, far := max(bounds[axis].Low, -8), min(bounds[axis].High, 8)
	inner := near + (far-near)/math.Phi
	least := at(inner)
	for range 30 {
		x := near + (inner-near)/math.Phi
		if value := at(x); value < least {
			far, inner, least = inner, x, value
		} else {
			near, far = far, x
		}
	}
	return least
}

func TestMarginReachesTheOptimumThatASearchFinds(t *testing.T) {
	const prior = 0.01
	for name, change := range map[string]func(*chains){
		"free":    func(m *chains) { m.parameters[2].Low = math.Inf(-1) },
		"bounded": func(m *chains) { m.parameters[1].High = 0.2 },
		"partly labelled": func(m *chains) {
			for i, example := range m.examples {
				example.Truth[i%5] = energy.Unknown
			}
		},
	} {
		m := newChains(10, 3, 2, -1)
		change(m)
		objective := svmObjective(m, prior)
		optimum := lowest(objective, m.parameters, [3]float64{}, 0)
		values := train(t, "margin", `{"tolerance": 1e-6, "epochs": 30, "prior": 0.01}`, m)
		if got := objective([3]float64(values)); math.Abs(got/optimum-1) > 1e-4 {
			t.Errorf("%s: %v has objective %.6f, and the optimum is %.6f", name, values, got, optimum)
		}
		if strings.Contains(m.notes, "raise") || strings.Contains(m.notes, "linear") || !strings.Contains(m.notes, "duality gap") {
			t.Errorf("%s: it says %q", name, m.notes)
		}
		for epoch, recorded := range m.curves["objective"] {
			if bound := recorded * (1 - m.curves["duality gap, %"][epoch]/100); bound > optimum*(1+1e-4) || recorded < optimum*(1-1e-4) {
				t.Errorf("%s, epoch %d: the optimum %.6f is not from %.6f to %.6f", name, epoch, optimum, bound, recorded)
			}
		}
	}
}

func TestMarginSaysWhenItsGapIsNotProven(t *testing.T) {
	for _, exact := range []bool{true, false} {
		m := newChains(10, 3, 2, 0)
		m.solve = func(problems []energy.Problem) ([]energy.Solution, error) {
			solutions, err := bruteForce(problems)
			for i := range solutions {
				solutions[i].Bound = new(solutions[i].Energy)
				if !exact {
					*solutions[i].Bound--
				}
			}
			return solutions, err
		}
		train(t, "margin", "", m)
		if strings.Contains(m.notes, "may be larger") == exact {
			t.Errorf("exact is %v, and it says %q", exact, m.notes)
		}
	}
}

func TestMarginIsNotMisledByRivalsThatTheSolverMissedAtFirst(t *testing.T) {
	m, solved := newChains(10, 3, 2, -1), 0
	m.solve = func(problems []energy.Problem) ([]energy.Solution, error) {
		solutions, err := bruteForce(problems)
		for i := range solutions {
			if 0 < solved && solved < len(m.examples) { // so the starting values look far better than they are
				solutions[i].States = problems[i].Truth
			}
			solved++
		}
		return solutions, err
	}
	objective := svmObjective(m, 0.01)
	values := train(t, "margin", `{"tolerance": 1e-6, "epochs": 30, "prior": 0.01}`, m)
	if got, optimum := objective([3]float64(values)), lowest(objective, m.parameters, [3]float64{}, 0); math.Abs(got/optimum-1) > 1e-4 {
		t.Errorf("%v has objective %.6f, and the optimum is %.6f", values, got, optimum)
	}
}

func TestTheProbeForLinearityFeelsTheLimitOfARobustPottsTerm(t *testing.T) {
	const nodes, limit = 40, 15
	g, sets := &energy.Graph{Nodes: nodes, Classes: 3, Truth: make([]int32, nodes)}, &energy.Sets{First: []int32{0, nodes}}
	for node := range int32(nodes) {
		sets.Nodes = append(sets.Nodes, node)
	}
	copy(g.Truth, []int32{1, 1, 1, 1, 1, energy.Unknown})
	gradient := func(slope float32) []float32 {
		b := batchOf(energy.Problem{Graph: g, Terms: []energy.Term{{Form: energy.SetPotts, Sets: sets, Values: []float32{0, 0, 0, slope, limit}}}})
		if err := arbitraryDifference(b); err != nil {
			t.Fatal(err)
		}
		return b.Gradients[0][0].Values
	}
	if under, over := gradient(2), gradient(4); slices.Equal(under, over) {
		t.Errorf("the gradient is %v whether or not the truth reaches the limit", under)
	}
}

// factored is chains whose third parameter is not a weight, but a factor on the second.
type factored struct{ *chains }

func (m factored) Gradients(ctx context.Context, w []float64, examples []int, loss func(*Minibatch) error) iter.Seq2[[]Loss, error] {
	return func(yield func([]Loss, error) bool) {
		for losses, err := range m.chains.Gradients(ctx, []float64{w[0], w[1] * w[2], 0}, examples, loss) {
			g := losses[0].Gradient
			g[1], g[2] = g[1]*w[2], g[1]*w[1]
			if !yield(losses, err) {
				return
			}
		}
	}
}

func TestMarginHoldsOneOfTwoFactorsAndNamesIt(t *testing.T) {
	m := factored{newChains(40, 3, 3, 0)}
	if values := train(t, "margin", "", m); values[1] <= 0 || values[2] != 1 || !strings.Contains(m.notes, "values: second.") {
		t.Errorf("found %v, and says %q", values, m.notes)
	}
	m = factored{newChains(40, 3, 3, 0)}
	m.parameters[1].Start, m.parameters[2].Start = 1, 0 // the first factor does nothing until the second moves
	if values := train(t, "margin", "", m); values[1] != 1 || values[2] <= 0 || !strings.Contains(m.notes, "values: smooth.") {
		t.Errorf("found %v, and says %q", values, m.notes)
	}
}

func TestNoTermLetsAnUnlabelledNodeMatter(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for trial := range 30 {
		p := randomProblem(random, trial%3)
		sets := &energy.Sets{Weights: []float32{1, 2, 3, 4}}
		sets.Add(0, 1)
		sets.Add(1, 2)
		for _, form := range []energy.Form{energy.SetTables, energy.SetLabels, energy.SetPotts} {
			if p.First == nil || !form.NeedsLabels() {
				p.Terms = append(p.Terms, energy.Term{Form: form, Sets: sets, Values: noise(random, sets.Length(p.Graph, form))})
			}
		}
		p.Terms, p.Truth = p.Terms[1:], make([]int32, p.Nodes) // without the node table
		p.Truth[0] = energy.Unknown
		cut, matters := withoutUnlabelled(p), false
		eachLabelling(p.Graph, func(states []int32) {
			other := slices.Clone(states)
			other[0] = 0
			if cut.Energy(other) != cut.Energy(states) {
				t.Fatalf("trial %d: %v and %v differ in energy", trial, states, other)
			}
			matters = matters || cut.Energy(states) != cut.Energy(make([]int32, p.Nodes))
		})
		if !matters {
			t.Errorf("trial %d: the labelled nodes lost their terms too", trial)
		}
	}
}
