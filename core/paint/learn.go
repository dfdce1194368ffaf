package paint

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/potts/potts"
)

// pause is how long the user must rest before slower work starts. The view is labelled in that time.
const pause = 1200 * time.Millisecond

// A trained model answers for the page.
type trained struct {
	*potts.Model
	id       int // it differs between any two that are shown
	revision int
	pipeline string
	isSketch bool
	values   []uint8 // of its labels

	mu     sync.Mutex
	opened *imageFile // the last file that it labelled
	pages  []*potts.Image
}

func newTrained(model *potts.Model, pipeline string, from state) *trained {
	t := &trained{Model: model, revision: from.revision, pipeline: pipeline, values: unlabelled(potts.Unlabelled + 1)}
	for label, name := range model.Classes() {
		if at := from.classes.named(name); at >= 0 {
			t.values[label] = uint8(from.classes.list[at].Value)
		}
	}
	return t
}

func (s *state) show(model *trained) {
	s.models++
	model.id, s.shown = s.models, model
}

func rest(ctx context.Context) error {
	select {
	case <-time.After(pause):
	case <-ctx.Done():
	}
	return ctx.Err()
}

// followLabels trains the sketch after each change of the labels.
func (p *Painter) followLabels() {
	p.sketcher.warmUp(p.life)
	stale := func(then, now state) bool { return then.revision != now.revision }
	p.board.follow(p.life, stale, func(ctx context.Context, then state) {
		data, err := p.sketcher.examples(ctx, then)
		var model *potts.Model
		if err == nil {
			model, err = p.sketcher.train(ctx, data)
		}
		if ctx.Err() != nil {
			return
		}
		p.board.update(func(s *state) {
			s.sketch, s.shown = attempt{revision: then.revision, err: err}, nil
			if err == nil {
				s.sketch.model = newTrained(model, "sketch", then)
				s.sketch.model.isSketch = true
				s.show(s.sketch.model)
			}
		})
	})
}

// isInterrupted reports whether the user has painted, or begun to. Slow work then makes way for the sketch.
func isInterrupted(then, now state) bool {
	return then.revision != now.revision || then.presses != now.presses
}

// followScore scores the sketch when the user rests.
func (p *Painter) followScore() {
	const mostScores = 100
	scored := 0
	p.board.follow(p.life, isInterrupted, func(ctx context.Context, then state) {
		now, err := p.board.await(ctx, state.sketchIsCurrent)
		if err != nil || now.sketch.err != nil || scored == then.revision || rest(ctx) != nil {
			return
		}
		// Too few strokes give no score, and the sketch's failures have been shown already.
		if score, err := p.sketcher.score(ctx, now); err == nil {
			scored = then.revision
			p.board.update(func(s *state) {
				s.scores = slices.Concat(s.scores[max(len(s.scores)+1-mostScores, 0):], []float64{score})
			})
		}
	})
}

// followSetup trains the user's pipeline whenever it or the labels have changed, and the user rests.
func (p *Painter) followSetup() {
	stale := func(then, now state) bool { return isInterrupted(then, now) || then.setup != now.setup }
	p.board.follow(p.life, stale, func(ctx context.Context, then state) {
		now, err := p.board.await(ctx, state.sketchIsCurrent)
		if err != nil || then.setup == nil || then.fullIsCurrent() || then.full.revision != then.revision && rest(ctx) != nil {
			return
		}
		p.board.update(func(s *state) { s.training = progress{} })
		outcome := attempt{revision: then.revision, setup: then.setup}
		outcome.model, outcome.err = p.trainFull(ctx, then, now.sketch.err)
		if ctx.Err() != nil {
			return
		}
		p.board.update(func(s *state) {
			s.full, s.training = outcome, progress{}
			if outcome.err == nil && s.revision == then.revision && s.setup == then.setup {
				s.show(outcome.model)
			}
		})
	})
}

func (p *Painter) trainFull(ctx context.Context, then state, sketchErr error) (*trained, error) {
	if err := p.labels.complete(ctx); err != nil {
		return nil, err
	}
	switch {
	case errors.Is(sketchErr, errTooFewClasses):
		return nil, sketchErr
	case then.setup.err != nil:
		return nil, then.setup.err
	}
	model, err := then.setup.engine.Train(ctx, then.setup.pipeline, potts.Files(p.labels.data()))
	if err != nil {
		return nil, err
	}
	return newTrained(model, then.setup.recipe.title(), then), nil
}
