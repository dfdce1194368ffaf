package train

import (
	"context"
	"errors"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/potts/potts/core/learn"
)

// squares is half the sum of the squares of every term's values: a loss that
// owes nothing to any learner.
func squares(b *learn.Minibatch) error {
	for i, problem := range b.Problems {
		for t, term := range problem.Terms {
			copy(b.Gradients[i][t].Values, term.Values)
			copy(b.Gradients[i][t].Matrix, term.Matrix)
			for _, v := range slices.Concat(term.Values, term.Matrix) {
				b.Losses[i] += float64(v) * float64(v) / 2
			}
		}
	}
	return nil
}

// inspector stands in for a learner, to get at the model that one sees.
type inspector struct {
	learn.Learner
	inspect func(learn.Model)
}

func (l inspector) Learn(_ context.Context, m learn.Model) ([]float64, error) {
	l.inspect(m)
	var values []float64
	for _, parameter := range m.Parameters() {
		values = append(values, parameter.Start)
	}
	return values, nil
}

// The gradient passes from the host through three plugins' processes, through a
// classifier stacked on another, across lattices, and sums over two readers.
func TestGradientMatchesEndToEndDifferences(t *testing.T) {
	p := prepare(t, newEngine(t, 2), `
features:
  structure: {use: orientation, cell: 16, windows: [16, 32]}
classifiers:
  first: {use: logistic, in: structure}
  second: {use: logistic, in: [first, structure]}
graph: {use: grid, cell: 8, neighbours: 8}
potentials:
  one: {use: evidence, in: first}
  two: {use: evidence, in: second}
  smooth: {use: drf, in: structure}
  matrix: {use: compatibility}
  edges: {use: contrast}
solver: {use: icm, start: first}
learner: {use: pseudolikelihood}
`, scenes("count=6,width=72,height=56,classes=3"))
	var checked map[string]bool
	p.learner = inspector{p.learner, func(m learn.Model) { checked = checkGradients(t, m, squares) }}
	train(t, p)
	for _, name := range []string{"first.w", "second.w", "one.weight", "smooth.beta", "smooth.k", "smooth.v"} {
		if !checked[name] {
			t.Errorf("%s was not learned; only %v were", name, checked)
		}
	}
}

// checkGradients compares a loss's gradient with its differences, and returns the parameters' names.
func checkGradients(t *testing.T, m learn.Model, loss func(*learn.Minibatch) error) map[string]bool {
	checked := map[string]bool{}
	random, all := rand.New(rand.NewPCG(1, 2)), make([]int, len(m.Training()))
	for i := range all {
		all[i] = i
	}
	var at []float64
	for _, parameter := range m.Parameters() {
		at = append(at, max(0.2+0.4*random.Float64(), parameter.Low+0.1))
		if parameter.Log {
			at[len(at)-1] = parameter.Start
		}
		if parameter.Prior {
			at[len(at)-1] = 0.2 * random.NormFloat64()
		}
	}
	_, gradient, err := learn.TotalLoss(t.Context(), m, at, all, loss)
	if err != nil {
		t.Fatal(err)
	}
	for _, named := range m.Parameters() {
		if checked[named.Name] {
			continue
		}
		checked[named.Name] = true
		// Move all of one parameter's elements at once, along a random direction.
		const step = 4e-3 // under this, the rounding of the losses shows
		above, below, want := slices.Clone(at), slices.Clone(at), 0.0
		for i, parameter := range m.Parameters() {
			if direction := (0.5 + random.Float64()) * max(1, at[i]); parameter.Name == named.Name {
				above[i], below[i], want = at[i]+step*direction, at[i]-step*direction, want+gradient[i]*direction
			}
		}
		high, _, _ := learn.TotalLoss(t.Context(), m, above, all, loss)
		low, _, _ := learn.TotalLoss(t.Context(), m, below, all, loss)
		if got := (high - low) / (2 * step); want == 0 || math.Abs(got-want) > 5e-3*math.Abs(want) {
			t.Errorf("%s: differences give %g, and the backward pass %g", named.Name, got, want)
		}
	}
	return checked
}

// lossCatcher is a model that stops its learner at the first gradient, and keeps the learner's loss.
type lossCatcher struct {
	learn.Model
	loss func(*learn.Minibatch) error
}

func (m *lossCatcher) Gradients(_ context.Context, _ []float64, _ []int, loss func(*learn.Minibatch) error) iter.Seq2[[]learn.Loss, error] {
	m.loss = loss
	return func(yield func([]learn.Loss, error) bool) { yield(nil, errors.New("caught")) }
}

// The gradient passes from likelihood through the solver's process, to kernels and
// edges, and on to the classifier both as evidence and as a kernel's input.
func TestGradientThroughMeanFieldMatchesDifferences(t *testing.T) {
	p := prepare(t, newEngine(t, 2), `
features:
  structure: {use: orientation, cell: 16, windows: [16]}
classifiers:
  site: {use: logistic, in: structure}
graph: {use: grid, cell: 8}
potentials:
  association: {use: evidence, in: site}
  smooth: {use: drf, in: structure}
  matrix: {use: compatibility}
  appearance: {use: dense}
  alike: {use: dense-compatibility, in: site, params: {difference: 1}}
solver: {use: meanfield}
learner: {use: likelihood}
`, scenes("count=6,width=72,height=56,classes=3"))
	var checked map[string]bool
	likelihood := p.learner
	p.learner = inspector{likelihood, func(m learn.Model) {
		catcher := &lossCatcher{Model: m}
		if _, err := likelihood.Learn(t.Context(), catcher); catcher.loss == nil {
			t.Fatal(err)
		}
		checked = checkGradients(t, m, catcher.loss)
	}}
	train(t, p)
	if len(checked) != 13 {
		t.Errorf("checked only %v", checked)
	}
}
