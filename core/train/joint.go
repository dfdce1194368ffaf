package train

import (
	"context"
	"fmt"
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
		found.Parameters, found.Curves = [][]float64{values}, m.curves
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

// An exampleLoss is one example's loss, and its gradient for the learner's values.
type exampleLoss struct {
	loss     float64
	gradient []float64
}

func (m *jointModel) Gradient(ctx context.Context, values []float64, examples []int, loss func(*learn.Minibatch) error) (float64, []float64, error) {
	batches := exec.Results(ctx, m.session.program, m.trial(m.training, values, examples), func(ctx context.Context, b *exec.Batch) ([]exampleLoss, error) {
		return m.differentiate(ctx, b, loss)
	})
	// Adding up example by example makes the sum independent of where batches end.
	total, gradient := 0.0, make([]float64, len(values))
	for losses, err := range batches {
		if err != nil {
			return 0, nil, err
		}
		for _, one := range losses {
			total += one.loss
			for i, g := range one.gradient {
				gradient[i] += g
			}
		}
	}
	return total, gradient, nil
}

// differentiate takes a batch forward to its terms, through the loss, and back.
func (m *jointModel) differentiate(ctx context.Context, b *exec.Batch, loss func(*learn.Minibatch) error) ([]exampleLoss, error) {
	if err := b.Evaluate(ctx); err != nil {
		return nil, err
	}
	sources := m.solver.Sources()
	back, err := b.Backward(sources.Terms)
	if err != nil {
		return nil, err
	}
	given := &learn.Minibatch{Losses: make([]float64, len(b.Pieces)), Gradients: back.Gradients}
	for i := range b.Pieces {
		e, err := b.Example(m.session.Pipeline.Output(), sources, i)
		if err != nil {
			return nil, err
		}
		given.Problems = append(given.Problems, energy.Problem{Graph: e.Graph, Terms: e.Terms, Start: e.Start})
	}
	clock := &m.session.program.Clock
	stop := clock.Start(exec.Learning)
	given.Solve = func(problems []energy.Problem) ([]energy.Solution, error) {
		stop() // the solver's time is its own
		defer func() { stop = clock.Start(exec.Learning) }()
		return b.Solve(ctx, m.solver, problems)
	}
	err = loss(given)
	stop()
	if err != nil {
		return nil, err
	}
	losses := make([]exampleLoss, len(b.Pieces))
	for i := range losses {
		losses[i] = exampleLoss{given.Losses[i], make([]float64, len(m.parameters))}
	}
	return losses, back.Propagate(ctx, func(step *pipeline.Step, i int, gradient []float64) {
		for _, slot := range m.slots {
			for at := slot.from; slot.step == step && at < slot.to; at++ {
				losses[i].gradient[at] += gradient[slot.within+at-slot.from]
			}
		}
	})
}
