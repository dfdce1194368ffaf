package learn

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/potts/potts/sdk/energy"
)

// randomSetProblem has every node labelled, and one term over two sets that overlap.
func randomSetProblem(random *rand.Rand, form energy.Form) energy.Problem {
	p := randomProblem(random, 0)
	for node, truth := range p.Truth {
		p.Truth[node] = max(truth, 0)
	}
	term := energy.Term{Form: form, Sets: &energy.Sets{First: []int32{0, 3, 6}, Nodes: []int32{0, 1, 2, 3, 1, 0}, Weights: []float32{1, 1, 0.5, 1, 2, 1}}}
	term.Values = noise(random, term.Sets.Length(p.Graph, form))
	if form == energy.SetLabels {
		term.Matrix = noise(random, p.Classes*p.Classes)
	}
	p.Terms = append(p.Terms, term)
	return p
}

func TestLossesOverSetsMatchTheirDefinitions(t *testing.T) {
	for _, name := range []string{"pseudolikelihood", "perceptron"} {
		random, loss := rand.New(rand.NewPCG(7, 8)), losses[name]
		for trial := range 30 {
			form := []energy.Form{energy.SetLabels, energy.SetPotts, energy.SetTables}[trial%3]
			b := batchOf(randomSetProblem(random, form))
			if err := loss.computed(b); err != nil {
				t.Fatal(err)
			}
			defined := func() float64 { return loss.defined(&b.Problems[0]) }
			if want := defined(); !(math.Abs(b.Losses[0]-want) < 1e-4) {
				t.Fatalf("%s on %v: loss %g, want %g", name, form, b.Losses[0], want)
			}
			for i, term := range b.Problems[0].Terms {
				got := slices.Concat(b.Gradients[0][i].Values, b.Gradients[0][i].Matrix)
				for k, want := range slices.Concat(slopes(term.Values, defined), slopes(term.Matrix, defined)) {
					if !(math.Abs(float64(got[k])-want) < 5e-3) {
						t.Fatalf("%s on %v, term %d, entry %d: gradient %g, want %g", name, form, i, k, got[k], want)
					}
				}
			}
		}
	}
}

func TestUnlabelledNodesAreLeftOutOfTheirSets(t *testing.T) {
	g := &energy.Graph{Nodes: 3, Classes: 3}
	term := energy.Term{Form: energy.SetLabels, Values: []float32{1, 2, 4}, Sets: &energy.Sets{First: []int32{0, 3}, Nodes: []int32{0, 1, 2}}}
	got := Conditionals(g, []energy.Term{term}, []int32{0, energy.Unknown, 1})
	if want := []float32{-1, 0, -4, 0, 0, 0, 0, -2, -4}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
