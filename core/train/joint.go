package train

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/potts/potts/core/cache"
	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/core/learn"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/core/score"
	"github.com/potts/potts/sdk/energy"
)

// A jointModel is the pipeline as its learner sees it: a [learn.Model].
type jointModel struct {
	session *session
	solver  *exec.Node // on the graph that is built with the truth
	// training gives the terms, and validation the labels. A request picks some of their pieces.
	training, validation exec.Pass

	parameters []learn.Parameter
	slots      []slot
	curves     []Curve
	notes      []string
}

// A slot ties a step's parameter to a stretch of the learner's values.
type slot struct {
	step      *pipeline.Step
	parameter int
	within    int // where it starts among all of the step's values
	from, to  int
}

const learning = "learning"

// learn has the learner set the free parameters together.
func (s *session) learn(ctx context.Context) error {
	if !s.Plan.Learns() {
		return nil
	}
	m := s.newJointModel()
	found, err := s.cached(exec.Learning, []cache.Key{s.keys.Learner}, func() (found outcome, err error) {
		defer s.engine.Report(learning, 1, 1)
		values, err := s.learner.Learn(ctx, m)
		found.Parameters, found.Curves, found.Notes = [][]float64{values}, m.curves, m.notes
		return found, err
	})
	if err != nil {
		return err
	}
	values := found.Parameters[0]
	if i := slices.IndexFunc(values, notFinite); i >= 0 {
		return fmt.Errorf("the learner %s made %s %v; give that parameter bounds", s.Pipeline.Learner.Use, m.parameters[i].Name, values[i])
	}
	s.learned = m.assign(values)
	s.record.Curves = append(s.record.Curves, found.Curves...)
	s.record.Notes = append(s.record.Notes, found.Notes...)
	return nil
}

func (s *session) newJointModel() *jointModel {
	m := &jointModel{session: s, solver: s.program.Output(s.Pipeline.Output(), exec.Variant{Joint: true, Truth: true})}
	examples := examplesOf(s.data, s.Plan.LearnerSplit())
	m.training = s.passOver(examples, exec.Pass{Targets: []*exec.Node{m.solver}, KeepAll: true})
	m.training.Targets = m.solver.Sources().Nodes()
	if s.data.Validation != nil {
		examples = s.data.Validation
	}
	m.validation = s.passOver(examples, s.decoder().Pass(false))
	for _, step := range s.Pipeline.Steps {
		if fitted := s.program.Step(step); fitted.Joint {
			m.addParameters(fitted.Instance)
		}
	}
	// What no parameter changes is computed once, and kept where the changing part reads it.
	s.keep.Wanted = map[cache.Key]exec.Interest{}
	for _, n := range exec.Frontier(m.solver, s.decoder().Output()) {
		s.keep.Wanted[n.Key()] = exec.Often
	}
	return m
}

func (m *jointModel) addParameters(in exec.Instance) {
	within := 0
	for i, values := range in.Remote.Parameters {
		if declared := in.Plugin.Info.Parameters[i]; isFree(in, i) {
			m.slots = append(m.slots, slot{step: in.Step, parameter: i, within: within, from: len(m.parameters), to: len(m.parameters) + len(values.Values)})
			low, high := bounds(values)
			for _, start := range values.Values {
				m.parameters = append(m.parameters, learn.Parameter{
					Name: in.Step.Name + "." + declared.Name, Start: start, Low: low, High: high, Prior: declared.Prior, Log: declared.Log,
				})
			}
		}
		within += len(values.Values)
	}
}

// assign shares the learner's values out among the joint steps.
func (m *jointModel) assign(values []float64) exec.Parameters {
	assigned := exec.Parameters{}
	for _, step := range m.session.Pipeline.Steps {
		if fitted := m.session.program.Step(step); fitted.Joint {
			assigned[step] = valuesOf(fitted.Instance)
		}
	}
	for _, slot := range m.slots {
		assigned[slot.step][slot.parameter] = slices.Clone(values[slot.from:slot.to])
	}
	return assigned
}

func (m *jointModel) Parameters() []learn.Parameter { return m.parameters }
func (m *jointModel) Seed() uint64                  { return exec.Seed(m.session.Pipeline, exec.Learning) }
func (m *jointModel) Training() []int               { return pixelsOfEach(m.training.Pieces) }
func (m *jointModel) Validation() []int             { return pixelsOfEach(m.validation.Pieces) }

func pixelsOfEach(pieces []exec.Piece) []int {
	pixels := make([]int, len(pieces))
	for i, p := range pieces {
		pixels[i] = p.Frame.Pixels()
	}
	return pixels
}

func (m *jointModel) Progress(done, total int) {
	if done < total {
		m.session.engine.Report(learning, done, total)
	}
}

func (m *jointModel) Record(curve string, value float64) {
	m.curves = addPoint(m.curves, exec.Learning, curve, value)
}

func (m *jointModel) Note(text string) { m.notes = append(m.notes, text) }

// trial returns a pass over the listed pieces of another, with the given values.
func (m *jointModel) trial(all exec.Pass, values []float64, indices []int) exec.Pass {
	pass := all
	pass.Parameters, pass.Pieces = m.assign(values), make([]exec.Piece, len(indices))
	for at, i := range indices {
		pass.Pieces[at] = all.Pieces[i]
	}
	return pass
}

func (m *jointModel) Confusion(ctx context.Context, values []float64, examples []int) ([][]int64, error) {
	counts, decoder := make([][]int64, len(examples)), m.session.decoder()
	return counts, m.session.eachTile(ctx, decoder, m.trial(m.validation, values, examples), func(i int, tile infer.Tile) error {
		truth, err := tile.Truth()
		if err == nil {
			counts[i] = score.Count(tile.CoreOf(truth), tile.Labels(), decoder.Classes)
		}
		return err
	})
}

func (m *jointModel) Gradients(ctx context.Context, values []float64, examples []int, loss func(*learn.Minibatch) error) iter.Seq2[[]learn.Loss, error] {
	pass := m.trial(m.training, values, examples)
	if m.session.throughSolver() {
		for _, pixels := range pixelsOfEach(pass.Pieces) {
			pass.Extra = append(pass.Extra, int(m.solver.BackwardScratch()*float64(pixels)))
		}
	}
	return exec.Results(ctx, m.session.program, pass, func(ctx context.Context, b *exec.Batch) ([]learn.Loss, error) {
		return m.differentiate(ctx, b, loss)
	})
}

// differentiate takes a batch forward to its terms, through the loss, and back.
func (m *jointModel) differentiate(ctx context.Context, b *exec.Batch, loss func(*learn.Minibatch) error) ([]learn.Loss, error) {
	if err := b.Evaluate(ctx); err != nil {
		return nil, err
	}
	losses := make([]learn.Loss, len(b.Pieces))
	for i := range losses {
		losses[i].Gradient = make([]float64, len(m.parameters))
	}
	back, err := b.Backward(m.solver.Sources().Terms, func(step *pipeline.Step, i int, gradient []float64) {
		for _, slot := range m.slots {
			for at := slot.from; slot.step == step && at < slot.to; at++ {
				losses[i].Gradient[at] += gradient[slot.within+at-slot.from]
			}
		}
	})
	if err != nil {
		return nil, err
	}
	given := &learn.Minibatch{Losses: make([]float64, len(b.Pieces)), Gradients: back.Gradients}
	for i := range b.Pieces {
		e, err := b.Example(m.session.Pipeline.Output(), m.solver.Sources(), i)
		if err != nil {
			return nil, err
		}
		given.Problems = append(given.Problems, energy.Problem{Graph: e.Graph, Terms: e.Terms, Start: e.Start})
	}
	clock := m.session.program.Clock
	stop := clock.Start(exec.Learning)
	pause := func() (resume func()) { // the solver's time is its own
		stop()
		return func() { stop = clock.Start(exec.Learning) }
	}
	given.Solve = func(problems []energy.Problem) ([]energy.Solution, error) {
		defer pause()()
		return b.Solve(ctx, m.solver, problems)
	}
	if m.session.throughSolver() {
		given.ThroughSolver = func(solutions []energy.Solution, forMarginals [][]float32) error {
			defer pause()()
			return back.ThroughSolver(ctx, m.solver, solutions, forMarginals)
		}
	}
	err = loss(given)
	stop()
	if err != nil {
		return nil, err
	}
	for i := range losses {
		losses[i].Value = given.Losses[i]
	}
	return losses, back.Propagate(ctx)
}
