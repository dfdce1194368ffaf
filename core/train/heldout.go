package train

import (
	"context"
	"fmt"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/core/intensity"
	"github.com/potts/potts/core/plan"
	"github.com/potts/potts/core/reader"
)

// With no images to test on, the training images are scored where they were held out.

// scoreOnFolds labels the training images through the classifiers' folds, which every classifier then has.
func (s *session) scoreOnFolds(ctx context.Context) error {
	dealt, err := deal(s.data.Train, plan.DefaultFolds, len(s.data.Classes), s.masks())
	if err != nil || dealt.folds.Undivided {
		return err
	}
	s.record.HeldOut = dealt.folds.Unit
	return s.score(ctx, s.data.Train, s.decoder())
}

func (s *session) score(ctx context.Context, examples []*dataset.Example, decoder *infer.Decoder) error {
	pass := s.passOver(examples, decoder.Pass(decoder.Classes == 2))
	pass.Task = "scoring held-out labels"
	defer s.engine.Report(pass.Task, 1, 1)
	return s.eachTile(ctx, decoder, pass, func(_ int, tile infer.Tile) error { return s.ScoreOnFolds(tile) })
}

// crossValidate trains the whole pipeline again without each fold. It is for a
// pipeline whose learner changes a classifier, which so has no folds of its own.
func (t *Trainer) crossValidate(ctx context.Context, data *dataset.Dataset) (plan.Unit, error) {
	dealt, err := deal(data.Train, plan.DefaultFolds, len(data.Classes), reader.New(data.Bands, intensity.Levels{}, 0).Mask)
	if err != nil || dealt.folds.Undivided {
		return "", err
	}
	uncached := *t // the keys know nothing of hidden labels
	uncached.Cache = nil
	for fold := range plan.DefaultFolds {
		s := &session{Trainer: &uncached, data: new(*data)}
		s.data.Train, s.hidden = dealt.without(data.Train, fold)
		err := s.run(ctx, func() error {
			decoder := s.decoder()
			examples, others := dealt.within(data.Train, fold)
			decoder.Truth = s.masks(others)
			return s.score(ctx, examples, decoder)
		})
		if err != nil {
			return "", fmt.Errorf("with fold %d of %d held out: %w", fold+1, plan.DefaultFolds, err)
		}
	}
	return dealt.folds.Unit, nil
}
