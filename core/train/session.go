package train

import (
	"context"
	"slices"

	"github.com/potts/potts/core/cache"
	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/feed"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/core/intensity"
	"github.com/potts/potts/core/model"
	"github.com/potts/potts/core/plan"
	"github.com/potts/potts/core/reader"
)

// A session is one training in progress.
type session struct {
	*Trainer
	data   *dataset.Dataset // with huge images as their labelled windows
	hidden hider            // the labels that no part of this training may see
	keys   plan.Keys
	levels intensity.Levels
	// imagesKey covers the images of the training and validation splits, and not their masks.
	imagesKey cache.Key

	program   *exec.Program
	keep      exec.Keeping
	held      int // bytes that the hungriest Fit and the largest image take
	probed    int // bytes that the probe of the steps' shapes takes
	unreserve func()
	foretold  int // bytes that the stages say their states will take
	states    *exec.States
	counts    feed.Counts[*dataset.Example]
	learned   exec.Parameters
	record    Record
}

// Train chooses a branch, fits each step in turn, runs the learner, and calibrates.
func (t *Trainer) Train(ctx context.Context) (*model.Model, Record, error) {
	data, err := t.dataFor(t.Pipeline.Effort)
	if err != nil {
		return nil, Record{}, err
	}
	s := &session{Trainer: t, data: data}
	chosen, err := s.chooseBranch(ctx)
	if err != nil {
		return nil, Record{}, s.coverAllBranches(ctx, err)
	}
	s.Trainer = chosen
	if chosen.Pipeline.Effort != t.Pipeline.Effort {
		s.data, err = t.dataFor(chosen.Pipeline.Effort)
	}
	if err != nil {
		return nil, Record{}, err
	}
	return s.train(ctx)
}

func (s *session) train(ctx context.Context) (*model.Model, Record, error) {
	t := s.Trainer // pruning gives the session a narrower one
	var trained *model.Model
	err := s.run(ctx, func() error {
		calibrated, matches, err := s.calibrate(ctx)
		if err != nil {
			return err
		}
		trained = s.model(calibrated)
		trained.Objects = objectRule(matches, s.data.Classes)
		if t.ScoreOnFolds == nil || t.Plan.LearnsClassifier() {
			return nil
		}
		return s.scoreOnFolds(ctx)
	})
	if err == nil && t.ScoreOnFolds != nil && t.Plan.LearnsClassifier() {
		s.record.HeldOut, err = t.crossValidate(ctx, s.data)
	}
	if err != nil {
		return nil, Record{}, err
	}
	trained.TrainingImages, err = model.ImagesKey(t.Data.Train)
	return trained, s.record, err
}

// Refit trains a trained model's pipeline, with the options that it derived, on every labelled image.
func (t *Trainer) Refit(ctx context.Context, first *model.Model) (*model.Model, error) {
	again, err := New(ctx, t.engine, Spec{Pipeline: first.Pipeline, Data: t.Data.AllForTraining(), Cache: t.Cache, Earlier: t.Earlier})
	if err != nil {
		return nil, err
	}
	final, _, err := again.Train(ctx)
	if err == nil {
		// Nothing is held out now, so the first model's calibration is the better guide.
		final.Threshold, final.InverseTemperature, final.ClassBias = first.Threshold, first.InverseTemperature, first.ClassBias
		final.Objects = first.Objects
	}
	return final, err
}

// run fits and learns, and calls finish while the program can still be used.
func (s *session) run(ctx context.Context, finish func() error) error {
	release, err := s.start(ctx)
	if err != nil {
		return err
	}
	defer release()
	if err := s.fitAndLearn(ctx); err != nil {
		return err
	}
	err = finish()
	s.record.Times = s.program.Clock.Times()
	return err
}

func (s *session) fitAndLearn(ctx context.Context) error {
	if err := s.fitAll(ctx); err != nil {
		return err
	}
	return s.learnAndPrune(ctx)
}

// start measures the data, and sets memory aside.
func (s *session) start(ctx context.Context) (release func(), err error) {
	s.keys, err = s.Trainer.keys()
	if err != nil {
		return nil, err
	}
	// Fields are stored under their images' hashes, which are found here on every core.
	s.imagesKey, err = s.keyOfSplits(s.data, imageAlone)
	if err != nil {
		return nil, err
	}
	s.levels, err = s.measureLevels()
	if err != nil {
		return nil, err
	}
	images := reader.New(s.data.Bands, s.levels, int(float64(s.keptDecoded())/exec.HeapOverhead))
	s.program = s.engine.NewProgram(s.Pipeline, s.instances, images)
	s.states, s.unreserve = s.engine.NewStates(), func() {}
	if err := s.reserveMemory(ctx); err != nil {
		return nil, err
	}
	release = func() {
		var lasting []cache.Key
		if s.engine.KeepFields {
			lasting = s.program.FeatureKeys()
		}
		s.engine.Store.KeepOnly(lasting)
		s.states.Release()
		s.unreserve()
	}
	return release, nil
}

func (s *session) fitAll(ctx context.Context) error {
	var keep *exec.Keeping
	if s.engine.KeepFields {
		keep = &exec.Keeping{Limit: s.keep.Limit, Features: true, Since: s.keep.Since}
	}
	// A validation image, if there is one, needs no folds.
	probe := s.program.NewProbe(slices.Concat(s.data.Validation, s.data.Train)[0], keep)
	defer probe.Release()
	for i, in := range s.instances {
		fitted, err := s.fit(ctx, in, s.instances[i:])
		if err != nil {
			return err
		}
		if err := s.program.Add(fitted); err != nil {
			return err
		}
		if err := s.holdStates(); err != nil {
			return err
		}
		if err := probe.Measure(ctx, in.Step); err != nil {
			return err
		}
		s.probed = max(s.probed, probe.Bytes())
	}
	return nil
}

// decoder reads the answers of the whole pipeline.
func (s *session) decoder() *infer.Decoder {
	return &infer.Decoder{Program: s.program, Classes: len(s.data.Classes), InverseTemperature: 1, Truth: s.masks(s.hidden)}
}

// passOver completes a pass with the tiles of some examples, the right way up.
func (s *session) passOver(examples []*dataset.Example, pass exec.Pass) exec.Pass {
	tiling := plan.NewTiling(s.program.Demands(pass.Targets))
	for _, e := range examples {
		pass.Pieces = append(pass.Pieces, reader.Pieces(e, tiling.Cut(reader.Whole(e).View))...)
	}
	pass.Parameters, pass.Keep, pass.Allow = s.learned, &s.keep, s.allow
	return pass
}

// eachTile visits the answer for each piece of a pass, and says which piece it is.
func (s *session) eachTile(ctx context.Context, decoder *infer.Decoder, pass exec.Pass, visit func(piece int, tile infer.Tile) error) error {
	return s.program.Each(ctx, pass, func(ctx context.Context, b *exec.Batch) error {
		if err := b.Evaluate(ctx); err != nil {
			return err
		}
		for i := range b.Pieces {
			tile, err := decoder.Tile(b, i)
			if err != nil {
				return err
			}
			if err := visit(b.First+i, tile); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *session) model(c calibration) *model.Model {
	resolved := *s.Pipeline
	resolved.Steps, resolved.Branches = nil, nil
	m := &model.Model{Pipeline: &resolved, Classes: s.data.Classes, Bands: s.data.Bands, Levels: s.levels, InverseTemperature: c.inverseTemperature}
	m.ClassBias, m.Validity = c.bias, s.data.Validity
	m.Axes, m.Volumes, m.BandFiles, m.SplitRule = s.data.Axes, s.data.Volumes, s.data.BandFiles, dataset.SplitRule
	for _, step := range s.Pipeline.Steps {
		fitted, derived := s.program.Step(step), *step
		derived.Options, derived.Optional = fitted.Remote.Options, false
		saved := model.Trained{State: slices.Clone(fitted.Remote.State), StateVersion: fitted.Plugin.Info.StateVersion, Shape: fitted.Shape, Key: fitted.Key}
		for i, declared := range fitted.Plugin.Info.Parameters {
			parameter := model.Parameter{Name: declared.Name, Alone: fitted.Remote.Parameters[i].Values}
			if fitted.Joint {
				parameter.Learned = s.learned[step][i]
			}
			saved.Parameters = append(saved.Parameters, parameter)
		}
		resolved.Steps, m.Stages = append(resolved.Steps, &derived), append(m.Stages, saved)
	}
	return m
}
