package potts

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/dataset/discover"
	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/experiment"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/core/predict"
	"github.com/potts/potts/core/result"
	"github.com/potts/potts/core/run"
)

// This file has the work of the commands that read and write folders.

type (
	// A Result is a model's scores on one split.
	Result = result.Result
	// A PlannedRun is a run that has been checked, and can say what it would do.
	PlannedRun = run.Run
	// An Experiment is a table of planned runs.
	Experiment = experiment.Experiment
	// A Trial is one of an experiment's runs.
	Trial = experiment.Trial
	// A Row is a line of an experiment's table.
	Row = experiment.Row
	// Extras are what [Model.LabelFiles] writes beside the labels.
	Extras = predict.Extras
	// A Shard is one of several equal shares of a batch.
	Shard = predict.Shard
	// A Summary tells what became of a batch.
	Summary = predict.Summary
)

// A Cluster does runs and batches on other machines. Package core/cluster has one for Temporal.
type Cluster interface {
	Work(ctx context.Context, env run.Env) error
	Run(ctx context.Context, runs []*run.Run, done func(int, *result.Result, error)) error
	Predict(ctx context.Context, engine *exec.Engine, options predict.Options, inputs []*dataset.Example) (predict.Summary, error)
}

// RunOptions say what `potts run` is to do.
type RunOptions struct {
	// Data is by default the pipeline's, and else synthetic scenes.
	Data Files
	// Split is the one to score. If empty, it is test or else validation, or else the training split is cross-validated.
	Split string
	// Out is a new or empty folder. If empty, it is a new one below ./runs.
	Out string
	// Notes, if set, is given the warnings about a data set as soon as it is opened.
	Notes func([]string)
	// Cluster, if set, does the work.
	Cluster Cluster
}

func (e *Engine) env() run.Env { return run.Env{Engine: e.core, Cache: e.disk} }

func (o RunOptions) runner() run.Runner {
	if o.Cluster != nil {
		return o.Cluster.Run
	}
	return run.InTurn
}

// planner returns a function that plans runs. Those on the same data share it.
func (e *Engine) planner(ctx context.Context, options RunOptions) func(*pipeline.Pipeline) (*run.Run, error) {
	type key struct {
		spec    string
		seed    uint64
		resplit dataset.Resplit
	}
	opened, told := map[key]*dataset.Dataset{}, map[key]bool{}
	return func(p *pipeline.Pipeline) (_ *run.Run, err error) {
		whole := key{spec: cmp.Or(string(options.Data), p.Data), seed: p.SplitSeed()}
		if opened[whole] == nil {
			opened[whole], err = discover.Open(whole.spec, whole.seed)
			if err != nil {
				return nil, err
			}
		}
		k := key{whole.spec, whole.seed, p.Resplit}
		if opened[k] == nil {
			opened[k], err = p.Split(opened[whole])
			if err != nil {
				return nil, err
			}
		}
		if options.Notes != nil && !told[k] {
			told[k] = true
			options.Notes(opened[k].Notes())
		}
		if p.Resplit.Tuning && options.Split != "" && options.Split != "test" {
			return nil, fmt.Errorf("options are chosen on the training and validation images, so --split %s would flatter them; leave it out", options.Split)
		}
		p.Data, err = dataset.AbsoluteSpec(k.spec)
		if err != nil {
			return nil, err
		}
		return run.Prepare(ctx, e.env(), run.Spec{Pipeline: p, Data: opened[k], Split: options.Split, Out: options.Out})
	}
}

// PlanRun finds every mistake in a run that can be found without doing the work.
func (e *Engine) PlanRun(ctx context.Context, p *Pipeline, options RunOptions) (*PlannedRun, error) {
	return call(ctx, e, func(ctx context.Context) (*PlannedRun, error) {
		resolved, err := e.resolve(p)
		if err != nil {
			return nil, err
		}
		return e.planner(ctx, options)(resolved)
	})
}

// Run trains a pipeline, scores it, and writes the model, its predictions and a report to a folder.
func (e *Engine) Run(ctx context.Context, p *Pipeline, options RunOptions) (*Result, error) {
	planned, err := e.PlanRun(ctx, p, options)
	if err != nil {
		return nil, err
	}
	return callAlone(ctx, e, func(ctx context.Context) (found *Result, failure error) {
		err := options.runner()(ctx, []*run.Run{planned}, func(_ int, r *Result, err error) { found, failure = r, err })
		return found, cmp.Or(err, failure)
	})
}

// PlanExperiment finds the mistakes in every row of an experiment, and plans them all.
func (e *Engine) PlanExperiment(ctx context.Context, p *Pipeline, options RunOptions) (*Experiment, error) {
	return call(ctx, e, func(ctx context.Context) (*Experiment, error) {
		table, err := experiment.Read(p.source, e.catalog())
		if err != nil {
			return nil, err
		}
		if err := run.CheckFolder(options.Out); err != nil {
			return nil, err
		}
		return table, table.Prepare(e.planner(ctx, options))
	})
}

// RunExperiment does an experiment's runs, tells done of each, and returns the folder of its table and report.
// If some runs failed, the table has the others, and the error is [experiment.ErrFailed].
func (e *Engine) RunExperiment(ctx context.Context, table *Experiment, options RunOptions, done func(*Trial)) (folder string, err error) {
	return callAlone(ctx, e, func(ctx context.Context) (string, error) {
		out, err := run.ClaimFolder(options.Out, table.Name)
		if err != nil {
			return "", err
		}
		defer out.Release()
		return out.Path, table.Execute(ctx, out, options.runner(), done)
	})
}

// Work does a cluster's tasks until ctx ends.
func (e *Engine) Work(ctx context.Context, cluster Cluster) error {
	_, err := callAlone(ctx, e, func(ctx context.Context) (struct{}, error) { return struct{}{}, cluster.Work(ctx, e.env()) })
	return err
}

// Evaluate scores the model on a split of some data: by default on test, or else on the most held out.
func (m *Model) Evaluate(ctx context.Context, data Data, split string) (*Result, error) {
	return call(ctx, m.engine, func(ctx context.Context) (*Result, error) {
		if data == nil {
			return nil, errNoData
		}
		// The model's seed and rule give automatic splits as they were in training.
		opened, err := data.open(m.saved.Pipeline.SplitSeed())
		if err != nil {
			return nil, err
		}
		opened = opened.SplitBy(m.saved.SplitRule)
		opened = m.ownFold(opened)
		heldOut := dataset.AnyLabelled(opened.Test) || dataset.AnyLabelled(opened.Validation)
		if split == "" && !heldOut && m.saved.WasTrainedOn(opened.Train) {
			return nil, fmt.Errorf("the model was trained on every labelled image of %s, so a score there would say nothing about new images. "+
				"The run's metrics.json has its score on held-out pixels. To score the training pixels all the same, give --split train", opened.Name)
		}
		found, err := run.Score(ctx, m.engine.core, m.copy(), run.Scoring{Data: opened, Split: split})
		switch {
		case err != nil:
		case m.saved.Pipeline.Refit:
			found.Notes = append(found.Notes, "This model was refitted on all labelled images of its data set, so no split of that set is new to it.")
		case found.Metrics.Split == "train" || found.Metrics.Split == "all":
			found.Notes = append(found.Notes, "If the model was trained on this data set, these scores include its training pixels, and say little about new images.")
		}
		return found, err
	})
}

// ownFold gives a model that was trained on a fold of this data set the splits of that fold.
func (m *Model) ownFold(data *dataset.Dataset) *dataset.Dataset {
	fold, err := m.saved.Pipeline.Split(data)
	if fold == data || err == nil && m.saved.WasTrainedOn(fold.Train) {
		return fold
	}
	data.Note("warning: this model was trained on a fold of some other set of images. If any of them are among those scored here, the scores flatter it")
	return data
}

// LabelOptions say what `potts predict` is to write.
type LabelOptions struct {
	Out string // the folder
	Extras
	Shard Shard
	// Cluster, if set, does the work.
	Cluster Cluster
}

// LabelFiles labels the images in some files and folders, and writes the labels to a folder. It
// streams a tiled TIFF of any size, skips what it has done before, and goes on past a bad file.
func (m *Model) LabelFiles(ctx context.Context, paths []string, options LabelOptions) (Summary, error) {
	return call(ctx, m.engine, func(ctx context.Context) (Summary, error) {
		label := predict.Run
		if options.Cluster != nil {
			label = options.Cluster.Predict
		}
		inputs, unreadable := predict.Inputs(m.saved, paths)
		summary, err := label(ctx, m.engine.core, predict.Options{Model: m.copy(), Out: options.Out, Extras: options.Extras, Shard: options.Shard}, inputs)
		summary.Failures = slices.Concat(unreadable, summary.Failures)
		return summary, err
	})
}
