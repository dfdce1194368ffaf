package flow

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/core/learn"
	"github.com/potts/potts/core/score"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/wire"
)

// A student is the pipeline as its learner sees it: a [learn.Model].
type student struct {
	*Plan
	training, validation []piece
	taught, tested       *node // the solver, on the graph with and without the truth

	parameters []learn.Parameter
	slots      []slot
	curves     []Curve
}

// A slot ties a stage's parameter to a stretch of the learner's values.
type slot struct {
	stage     *stage
	parameter int
	within    int // where it starts among all of the stage's values
	from, to  int
}

func (p *Plan) learn(ctx context.Context) error {
	if p.learner == nil {
		return nil
	}
	s := p.newStudent()
	r, err := p.cached(learning, p.keys.learner, func(r *result) error {
		defer p.progress("learning", 1, 1)
		values, err := p.learner.Learn(ctx, s)
		r.Parameters, r.Curves = [][]float64{values}, s.curves
		return err
	})
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(r.Parameters[0], notFinite); i >= 0 {
		return fmt.Errorf("the learner %s made %s %v; give that parameter bounds", p.pipeline.Learner.Use, s.parameters[i].Name, r.Parameters[0][i])
	}
	for stage, values := range s.assign(r.Parameters[0]) {
		stage.learned = values
	}
	p.record.Curves = append(p.record.Curves, r.Curves...)
	return nil
}

func (p *Plan) newStudent() *student {
	s := &student{Plan: p, taught: p.node(p.output(), view{joint: true, truth: true}), tested: p.node(p.output(), view{joint: true})}
	tiles := p.tiling([]*node{s.taught})
	s.training = tiles.cutAll(p.examples(p.learnerPool))
	if s.validation = tiles.cutAll(p.data.Validation); s.validation == nil {
		s.validation = s.training
	}
	for _, stage := range p.stages {
		within := 0
		for i, values := range stage.remote.Parameters {
			if declared := stage.plugin.Info.Parameters[i]; stage.joint && stage.free(i) {
				s.slots = append(s.slots, slot{stage, i, within, len(s.parameters), len(s.parameters) + len(values.Values)})
				low, high := bounds(values)
				for _, start := range values.Values {
					s.parameters = append(s.parameters, learn.Parameter{
						Name: stage.Name + "." + declared.Name, Start: start, Low: low, High: high, Prior: declared.Prior, Log: declared.Log,
					})
				}
			}
			within += len(values.Values)
		}
	}
	// What no parameter changes is computed once, and kept where the changing part reads it.
	wanted := map[*node]interest{}
	for _, n := range inOrder([]*node{s.taught, s.tested}) {
		for _, input := range n.inputs {
			if n.varies && !input.varies {
				wanted[input] = often
			}
		}
	}
	p.memo.expect(wanted, often, 0.6)
	return s
}

// assign shares the learner's values out among the stages.
func (s *student) assign(values []float64) map[*stage][][]float64 {
	assigned := map[*stage][][]float64{}
	for _, slot := range s.slots {
		if assigned[slot.stage] == nil {
			assigned[slot.stage] = valuesOf(slot.stage.remote)
		}
		assigned[slot.stage][slot.parameter] = slices.Clone(values[slot.from:slot.to])
	}
	return assigned
}

func (s *student) Parameters() []learn.Parameter { return s.parameters }
func (s *student) Seed() uint64                  { return s.seed(learning) }
func (s *student) Training() []int               { return pixelsOf(s.training) }
func (s *student) Validation() []int             { return pixelsOf(s.validation) }

func (s *student) Progress(done, total int) {
	if done < total {
		s.progress("learning", done, total)
	}
}

func (s *student) Record(curve string, value float64) {
	s.curves = addPoint(s.curves, learning, curve, value)
}

func pick(pieces []piece, indices []int) []piece {
	picked := make([]piece, len(indices))
	for at, i := range indices {
		picked[at] = pieces[i]
	}
	return picked
}

func (s *student) Confusion(ctx context.Context, values []float64, examples []int) ([][]int64, error) {
	trial, counts := s.assign(values), make([][]int64, len(examples))
	targets := labelNodes(s.tested)
	return counts, s.each(ctx, pick(s.validation, examples), targets, func(ctx context.Context, b *batch) error {
		b.trial = trial
		if err := b.evaluate(ctx, targets...); err != nil {
			return err
		}
		for i, p := range b.pieces {
			truth, err := s.pictures.mask(p)
			if err != nil {
				return err
			}
			counts[b.first+i] = score.Count(truth, b.tile(s.tested, i).labels(), len(s.classes))
		}
		return nil
	})
}

// A slope is one example's loss and its gradient for the learner's values.
type slope struct {
	loss     float64
	gradient []float64
}

func (s *student) Gradient(ctx context.Context, values []float64, examples []int, loss func(*learn.Batch) error) (float64, []float64, error) {
	trial := s.assign(values)
	all := pass[[]slope]{flow: s.Flow, pieces: pick(s.training, examples), targets: s.taught.inputs}
	all.do = func(ctx context.Context, b *batch) ([]slope, error) {
		b.trial, b.keepAll = trial, true
		return s.slopes(ctx, b, loss)
	}
	// Adding up example by example makes the sum independent of where batches end.
	total, gradient := 0.0, make([]float64, len(values))
	for slopes, err := range all.results(ctx) {
		if err != nil {
			return 0, nil, err
		}
		for _, one := range slopes {
			total += one.loss
			for i, g := range one.gradient {
				gradient[i] += g
			}
		}
	}
	return total, gradient, nil
}

// slopes takes a batch forward to its terms, through the loss, and back.
func (s *student) slopes(ctx context.Context, b *batch, loss func(*learn.Batch) error) ([]slope, error) {
	if err := b.evaluate(ctx, s.taught.inputs...); err != nil {
		return nil, err
	}
	var terms []*node
	for _, input := range s.taught.inputs {
		if input.stage.Kind == protocol.Kind_KIND_POTENTIAL {
			terms = append(terms, input)
		}
	}
	back := newBackward(b)
	given := &learn.Batch{Losses: make([]float64, len(b.pieces))}
	for i := range b.pieces {
		e, err := b.example(s.taught.stage, s.taught.inputs, i)
		if err != nil {
			return nil, err
		}
		given.Problems = append(given.Problems, energy.Problem{Graph: e.Graph, Terms: e.Terms, Start: e.Start})
	}
	var err error
	if given.Gradients, err = back.zeros(terms); err != nil {
		return nil, err
	}
	stop := s.clock.start(learning)
	given.Solve = func(problems []energy.Problem) ([]energy.Solution, error) {
		stop()
		defer func() { stop = s.clock.start(learning) }()
		return s.solve(ctx, b, problems)
	}
	err = loss(given)
	if stop(); err != nil {
		return nil, err
	}
	slopes := make([]slope, len(b.pieces))
	for i := range slopes {
		slopes[i] = slope{given.Losses[i], make([]float64, len(s.parameters))}
	}
	return slopes, back.propagate(ctx, terms, func(of *stage, i int, gradient []float64) {
		for _, slot := range s.slots {
			for at := slot.from; slot.stage == of && at < slot.to; at++ {
				slopes[i].gradient[at] += gradient[slot.within+at-slot.from]
			}
		}
	})
}

// solve runs the solver on problems that a learner made from the batch's own.
func (s *student) solve(ctx context.Context, b *batch, problems []energy.Problem) ([]energy.Solution, error) {
	if len(problems) == 0 {
		return nil, nil
	}
	call, _ := s.taught.operation.(callStage)
	job := remote.Job{Want: problems[0].Want}
	for _, problem := range problems {
		i := slices.IndexFunc(b.values[graphOf(s.taught)], func(v wire.Value) bool { return v.Graph == problem.Graph })
		if i < 0 {
			return nil, errors.New("the learner asked to solve a graph that is not of its batch")
		}
		e, err := b.example(s.taught.stage, nil, i)
		if err != nil {
			return nil, err
		}
		e.Frame, e.Graph, e.Terms, e.Start = problem.Frame, withoutTruth(problem.Graph), problem.Terms, problem.Start
		job.Examples = append(job.Examples, e)
	}
	values, err := call.forward(ctx, b, s.taught, job, b.scratch)
	solutions := make([]energy.Solution, len(values))
	for i, value := range values {
		solutions[i] = *value.Solution
	}
	return solutions, err
}
