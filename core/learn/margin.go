package learn

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/potts/potts/sdk/energy"
)

const marginDoc = `A structured support vector machine: the truth should beat every other labelling by a margin that grows with its errors.
It is solved by block-coordinate Frank-Wolfe, which needs no step size, and its duality gap says how far the result can be from the optimum.
It works with any solver, but only an exact one proves that gap. It learns the parameters in which the energy is linear, within their bounds,
and names the others, which keep their starting values. Unlabelled nodes and their edges count for nothing. It cannot learn Gaussian-kernel terms.`

type margin struct {
	Epochs     int     `default:"20" min:"1" doc:"most epochs; each solves every training example twice"`
	Tolerance  float64 `default:"0.01" min:"0" doc:"stop when the duality gap is this share of the objective"`
	Margin     float64 `default:"1" min:"0" doc:"energy by which the truth should win for each wrong node"`
	Prior      float64 `default:"0.01" min:"1e-9" doc:"how strongly the parameters are pulled toward their starting values; a weak pull needs more epochs"`
	Megapixels float64 `default:"0" min:"0" doc:"train on a random choice of images of about this size in all; 0 for all images"`
}

func (*margin) Needs() Needs { return Needs{Gradients: true} }

// marginBatch examples are solved at once, under the same values, so that several threads have work.
const marginBatch = 4

// Learn minimises prior/2·|(w − start)/size|² + Σ hinge / labelled nodes, within the bounds.
func (l *margin) Learn(ctx context.Context, m Model) ([]float64, error) {
	if len(m.Parameters()) == 0 {
		return nil, nil
	}
	s := &svm{margin: l, model: m, examples: randomSubset(l.Megapixels, m.Training(), m.Seed())}
	parameters, held, err := holdNonlinear(ctx, m, s.examples)
	if err != nil {
		return nil, err
	}
	if held != nil {
		m.Note("The learner margin needs an energy that is linear in its parameters, so these keep their starting values: " +
			strings.Join(held, ", ") + ". The learner perceptron can learn them.")
	}
	s.dual = newDual(parameters, len(s.examples))
	best := slices.Clone(s.x)
	if err := s.visit(ctx, s.all()); err != nil {
		return nil, err
	}
	nodes := float64(max(s.labelled.Load(), 1))
	s.regularisation = l.Prior * nodes
	least, gap, epochs := s.primal(best), 1.0, 0
	for least > 0 && gap > l.Tolerance && epochs < l.Epochs {
		if err := s.epoch(ctx, epochs); err != nil {
			return nil, err
		}
		// An approximate solver may since have found rivals that it missed at the best point.
		least = max(least, s.primal(best))
		if primal := s.primal(s.x); primal < least {
			best, least = slices.Clone(s.x), primal
		}
		epochs++
		gap = max(0, 1-s.bound()/least)
		m.Record("objective", least/nodes)
		m.Record("duality gap, %", 100*gap)
		m.Progress(epochs, l.Epochs)
	}
	if least > 0 {
		m.Note(s.describeGap(gap, epochs))
	}
	return s.values(best), nil
}

// An svm is one run of margin.
type svm struct {
	*margin
	*dual
	model    Model
	examples []int // the model's number for each of the dual's blocks

	labelled atomic.Int64 // nodes in the examples visited so far
	unproven atomic.Bool  // the solver has given an answer with no bound that shows it to be the best
}

func (s *svm) all() []int { return randomSubset(0, s.examples, 0) }

// epoch steps on each example in turn, and then solves them all under the values that it has reached.
func (s *svm) epoch(ctx context.Context, number int) error {
	random := rand.New(rand.NewPCG(s.model.Seed(), uint64(number)))
	for blocks := range slices.Chunk(random.Perm(len(s.examples)), marginBatch) {
		slices.Sort(blocks)
		if err := s.visit(ctx, blocks); err != nil {
			return err
		}
		for _, block := range blocks {
			s.step(block)
		}
	}
	s.revisit(random)
	return s.visit(ctx, s.all())
}

// visit gives each block the plane of its strongest rival under the present values.
func (s *svm) visit(ctx context.Context, blocks []int) error {
	examples := make([]int, len(blocks))
	for i, block := range blocks {
		examples[i] = s.examples[block]
	}
	for losses, err := range s.model.Gradients(ctx, s.values(s.x), examples, s.hingeLoss) {
		if err != nil {
			return err
		}
		for i, loss := range losses {
			s.add(blocks[i], loss)
		}
		blocks = blocks[len(losses):]
	}
	return nil
}

// hingeLoss is the most by which a labelling's margin exceeds its energy's lead over the truth's.
// Filling in unlabelled nodes, as the perceptron does, would cost the convexity on which the gap rests.
func (s *svm) hingeLoss(b *Minibatch) error {
	if err := checkForms(b, energy.SetLabels, energy.SetPotts, energy.SetTables); err != nil {
		return err
	}
	rivals := withErrors(b.Problems, -s.Margin)
	for i, p := range rivals {
		rivals[i] = withoutUnlabelled(p)
	}
	solutions, err := b.Solve(rivals)
	if err != nil {
		return err
	}
	for i, rival := range solutions {
		p, truth := &rivals[i], slices.Clone(rival.States)
		for node, state := range p.Truth {
			if state != energy.Unknown {
				truth[node] = state
			}
		}
		s.labelled.Add(int64(countLabelled(p.Graph)))
		if !isProven(rival) {
			s.unproven.Store(true)
		}
		// An approximate solver may miss the truth's energy, and no parameters can allow a forbidden truth.
		if loss := p.Energy(truth) - p.Energy(rival.States); loss > 0 && !math.IsInf(loss, 0) {
			b.Losses[i] = loss
			addLabelling(b.Gradients[i], p, truth, 1)
			addLabelling(b.Gradients[i], p, rival.States, -1)
			for t, grad := range b.Gradients[i] {
				clearUnlabelled(grad.Values, p.Graph, &p.Terms[t])
			}
		}
	}
	return nil
}

// isProven reports whether a solution's bound meets its energy, but for rounding.
func isProven(s energy.Solution) bool {
	const rounding = 1e-6
	return s.Bound != nil && s.Energy-*s.Bound <= rounding*(1+math.Abs(s.Energy))
}

func (s *svm) describeGap(gap float64, epochs int) string {
	text := fmt.Sprintf("The learner margin ended at epoch %d with a duality gap of %.3g%% of its objective.", epochs, 100*gap)
	if s.unproven.Load() {
		text += " The solver did not prove its answers to be the best, so the true gap may be larger."
	}
	if gap > s.Tolerance {
		text += " To come nearer the optimum, raise learner.epochs."
	}
	return text
}
