// Package run trains a pipeline, scores it, and writes the run's folder.
package run

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/potts/potts/core/cache"
	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/core/model"
	"github.com/potts/potts/core/objects"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/core/plan"
	"github.com/potts/potts/core/report"
	"github.com/potts/potts/core/result"
	"github.com/potts/potts/core/train"
	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/sdk/parallel"
)

// An Env is what runs share.
type Env struct {
	*exec.Engine
	Cache *cache.Cache // nil to compute everything
}

// A Spec says what to run.
type Spec struct {
	Pipeline *pipeline.Pipeline
	Data     *dataset.Dataset
	// Split is the one to score. If empty, it is the first of test, validation and train that has labels.
	Split string
	// Out is the run's folder. If empty, it is a new one below ./runs.
	Out string
}

// A Run is a spec that has been checked and planned.
type Run struct {
	Spec
	Trainer *train.Trainer

	Env    Env
	scored []*dataset.Example
	notes  []string
	folds  *tally // of the training images where they were held out; nil if other images are scored
}

// Prepare finds every mistake that can be found without doing the work.
func Prepare(ctx context.Context, env Env, spec Spec) (*Run, error) {
	r := &Run{Spec: spec, Env: env}
	var err error
	r.Split, r.scored, err = chooseSplit(spec.Data, spec.Split)
	if err != nil {
		return nil, err
	}
	training := train.Spec{Pipeline: spec.Pipeline, Data: spec.Data}
	if env.Cache != nil {
		training.Cache = env.Cache
	}
	switch {
	case spec.Split == "" && r.Split == "train":
		r.folds = newTally(spec.Pipeline.Score, len(spec.Data.Classes))
		r.folds.objects = newObjectTally()
		training.ScoreOnFolds = func(tile infer.Tile) error { return r.folds.add(tile, tile.Labels()) }
	case spec.Split == "" && r.Split == "validation":
		r.notes = append(r.notes, "There are no labelled test images, so the validation images are scored; expect less on new ones.")
	case r.Split == "train" || r.Split == "all":
		r.notes = append(r.notes, "These scores include the pixels that the model was trained on, and say little about new images.")
	}
	if err := CheckFolder(spec.Out); err != nil {
		return nil, err
	}
	r.Trainer, err = train.New(ctx, env.Engine, training)
	if err != nil {
		return nil, err
	}
	if trained := r.Trainer.Plan.TrainedOnValidation(); r.Split == "validation" && trained != nil {
		r.notes = append(r.notes, fmt.Sprintf("The validation images also train %s, which flatters their scores.", strings.Join(trained, ", ")))
	}
	return r, nil
}

// A Runner executes runs, here or elsewhere, and calls done for each in turn as it ends.
// Its own error means that it could not go on.
type Runner func(ctx context.Context, runs []*Run, done func(i int, found *result.Result, err error)) error

// InTurn is the Runner that executes runs in this process, one after another.
func InTurn(ctx context.Context, runs []*Run, done func(int, *result.Result, error)) error {
	for i, r := range runs {
		found, err := r.Execute(ctx)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		done(i, found, err)
	}
	return nil
}

// Execute does the run, or copies it from the cache. A Run executes once.
func (r *Run) Execute(ctx context.Context) (*result.Result, error) {
	if err := checkWritable(r.Out); err != nil {
		return nil, err
	}
	key, err := r.key()
	if err != nil {
		return nil, err
	}
	if found, err := r.reuse(key); found != nil || err != nil {
		return found, err
	}

	start := time.Now()
	trained, record, err := r.Trainer.Train(ctx)
	if err != nil {
		return nil, err
	}
	training, took := record.Times, time.Since(start)+record.Saved

	out, err := ClaimFolder(r.Out, r.Pipeline.Name)
	if err != nil {
		return nil, err
	}
	defer out.Release()
	scoring := Scoring{Data: r.Data, Split: r.Split, Predictions: filepath.Join(out.Path, result.Predictions), SetThreshold: true}
	scoring.Miniatures = report.NewMiniatures(r.scored, trained.Classes)
	found, err := Score(ctx, r.Env.Engine, trained, scoring)
	if err != nil {
		return nil, err
	}
	if record.HeldOut != "" {
		r.scoreHeldOut(found, record.HeldOut, trained.Objects)
	} else if r.folds != nil {
		found.Notes = append(found.Notes, "Too few pixels are labelled to hold any out, so these scores are those of the pixels that the model "+
			"was trained on, and say nothing about others. Label each class in several places.")
	}
	found.Folder, found.Curves, found.Notes = out.Path, record.Curves, slices.Concat(r.notes, record.Notes, found.Notes)
	addTraining(&found.Metrics, training, record, took)
	found.Metrics.OverheadSeconds = seconds(found.Metrics.OverheadSeconds + training.Calls.Seconds())

	found.Metrics.Refit = r.Pipeline.Refit
	if err := r.report(ctx, trained, found, scoring.Miniatures); err != nil {
		return nil, fmt.Errorf("writing the report: %w", err)
	}

	if r.Pipeline.Refit {
		trained, err = r.Trainer.Refit(ctx, trained)
		if err != nil {
			return nil, fmt.Errorf("refitting on all labelled images: %w", err)
		}
	}
	if err := r.write(trained, found); err != nil {
		return nil, err
	}
	r.keep(key, out.Path)
	return found, out.Finish()
}

// scoreHeldOut puts the held-out figures in place of those that the model has on its own training pixels.
func (r *Run) scoreHeldOut(found *result.Result, heldOut plan.Unit, rule objects.Rule) {
	for _, e := range r.scored {
		r.folds.countObjects(e, rule)
	}
	r.folds.fill(found, r.scored)
	found.Metrics.HeldOut = string(heldOut)
	found.Notes = append(found.Notes, fmt.Sprintf("There are no labelled test images, so each labelled pixel is scored by a model that was "+
		"trained without it: whole %s were held out in turn. Expect less on new images. The predictions are the final model's.", heldOut))
	if r.Trainer.SeesOnlyPart() {
		found.Notes = append(found.Notes, "With quick effort only a part of the training images is trained on, and only that part is scored.")
	}
}

func seconds(s float64) float64 { return math.Round(s*1000) / 1000 }

func addTraining(m *result.Metrics, times exec.Times, record train.Record, took time.Duration) {
	m.TrainSeconds, m.Choices = seconds(took.Seconds()), record.Choices
	if _, learned := times.Stages["learner"]; learned || slices.Contains(record.Cached, "learner") {
		m.Stages = slices.Insert(m.Stages, len(m.Stages)-1, result.StageTime{Name: "learner"})
	}
	for i := range m.Stages {
		s := &m.Stages[i]
		s.TrainSeconds, s.Cached = seconds(times.Stages[s.Name].Seconds()), slices.Contains(record.Cached, s.Name)
	}
	if record.Trial > 0 {
		m.Stages = slices.Insert(m.Stages, 0, result.StageTime{Name: "trial of branches (elapsed)", TrainSeconds: seconds(record.Trial.Seconds())})
	}
}

// write fills the run's folder, apart from the predictions.
func (r *Run) write(trained *model.Model, found *result.Result) error {
	in := func(name string) string { return filepath.Join(found.Folder, name) }
	resolved, err := trained.Pipeline.YAML()
	if err != nil {
		return err
	}
	if err := cmp.Or(trained.Save(in(result.ModelFile)), atomicfile.WriteBytes(in(result.PipelineFile), resolved)); err != nil {
		return err
	}
	if found.Metrics.Objects != nil {
		if err := found.WriteVerdicts(in(result.VerdictsFile)); err != nil {
			return err
		}
	}
	results, err := json.Marshal(found)
	if err != nil {
		return err
	}
	metrics, err := json.MarshalIndent(found.Metrics, "", "  ")
	if err != nil {
		return err
	}
	if err := atomicfile.WriteBytes(in(result.ResultsFile), results); err != nil {
		return err
	}
	return atomicfile.WriteBytes(in(result.MetricsFile), append(metrics, '\n'))
}

// CheckMasks decodes every mask that the run will read, and reports the first few that are wrong.
func (r *Run) CheckMasks() error {
	const mostReported = 10
	examples := slices.Concat(r.Data.Train, r.Data.Validation)
	if r.Split == "test" || r.Split == "all" || r.Pipeline.Refit {
		examples = append(examples, r.Data.Test...)
	}
	failures := make([]error, len(examples))
	parallel.For(r.Env.Threads, len(examples), func(_, i int) { failures[i] = checkMask(examples[i]) })
	failures = slices.DeleteFunc(failures, func(err error) bool { return err == nil })
	if more := len(failures) - mostReported; more > 0 {
		failures = append(failures[:mostReported], fmt.Errorf("and %d more masks", more))
	}
	return errors.Join(failures...)
}

func checkMask(e *dataset.Example) error {
	for _, block := range e.Blocks(imageio.BlockPixels) {
		if _, err := e.ReadMask(block); err != nil {
			return err
		}
	}
	return nil
}
