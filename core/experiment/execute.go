package experiment

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/core/result"
	"github.com/potts/potts/core/run"
	"github.com/potts/potts/core/score"
)

// Prepare plans every trial with the given function, and reports the mistakes of all the rows.
func (e *Experiment) Prepare(prepare func(*pipeline.Pipeline) (*run.Run, error)) error {
	var found findings
	for _, line := range e.Lines {
		plan := func(p *pipeline.Pipeline) *run.Run {
			planned, err := prepare(p)
			found.add(line.Row, err)
			return planned
		}
		for _, t := range slices.Concat(line.candidates(), line.Trials()) {
			if t.search == nil {
				t.Run = plan(t.Pipeline)
				continue
			}
			for _, c := range t.search.Candidates {
				t.variants[c].run = plan(t.variants[c].pipeline)
			}
			t.Run = t.variants[t.search.Candidates[0]].run
		}
		if first := line.Splits[0].Trials[0].Run; first != nil && len(line.Splits) > 1 && first.Pipeline.Resplit.Folds == 0 && !first.Data.HasAutomaticSplits() {
			found.add(line.Row, fmt.Errorf("split_seed changes nothing, because %s has its own splits; remove it, or add folds: 5", first.Data.Name))
		}
	}
	for _, t := range e.Trials() {
		if t.Match != nil && t.Match.Run != nil && len(t.Match.Run.Data.Classes) != 2 {
			found.add(t.Name, fmt.Errorf("%q has no false positives to match, as its data does not have two classes", t.Match.Name))
		}
	}
	return found.err()
}

// Execute runs the prepared trials, each in a folder below out, and writes the table there. It
// calls done after each trial. A trial that fails does not stop the others; the folder then stays
// unfinished, so that the same command can complete it.
func (e *Experiment) Execute(ctx context.Context, out *run.Folder, runner run.Runner, done func(*Trial)) error {
	x := execution{out.Path, runner, done}
	var candidates []*Trial
	for _, line := range e.Lines {
		candidates = append(candidates, line.candidates()...)
	}
	if err := x.run(ctx, candidates); err != nil {
		return err
	}
	for _, search := range e.searches() {
		search.choose(e.Metric)
	}
	for _, matched := range []bool{false, true} {
		lines := slices.DeleteFunc(slices.Clone(e.Lines), func(l *Line) bool { return (l.probes()[0].Match != nil) != matched })
		if err := x.lines(ctx, lines); err != nil {
			return err
		}
	}
	e.compare()
	if err := e.write(out.Path); err != nil {
		return err
	}
	all := e.Trials()
	if failed := slices.DeleteFunc(slices.Clone(all), func(t *Trial) bool { return t.Err == nil }); len(failed) > 0 {
		return fmt.Errorf("%d of %d runs %w", len(failed), len(all), ErrFailed)
	}
	return out.Finish()
}

// An execution runs trials below one folder.
type execution struct {
	folder string
	runner run.Runner
	done   func(*Trial)
}

// lines runs the lines' probes, and then those of their other trials that can differ.
func (x execution) lines(ctx context.Context, lines []*Line) error {
	var probes, rest, skipped []*Trial
	for _, line := range lines {
		probes = append(probes, line.probes()...)
		if len(line.probes()) == 1 { // there is nothing to wait for
			probes = append(probes, line.Trials()[1:]...)
		}
	}
	if err := x.run(ctx, probes); err != nil {
		return err
	}
	for _, line := range lines {
		line.skipIdleSeeds()
		for _, t := range line.Trials() {
			if t.Same != nil {
				skipped = append(skipped, t)
			} else if !slices.Contains(probes, t) {
				rest = append(rest, t)
			}
		}
	}
	if err := x.run(ctx, rest); err != nil {
		return err
	}
	for _, t := range skipped {
		x.finish(t, t.Same.Result, t.Same.Err)
	}
	return nil
}

func (x execution) run(ctx context.Context, trials []*Trial) error {
	var (
		ready []*Trial
		runs  []*run.Run
	)
	for _, t := range trials {
		if err := t.ready(x.folder); err != nil {
			x.finish(t, nil, err)
		} else {
			ready, runs = append(ready, t), append(runs, t.Run)
		}
	}
	if len(runs) == 0 {
		return nil
	}
	return x.runner(ctx, runs, func(i int, found *result.Result, err error) { x.finish(ready[i], found, err) })
}

func (x execution) finish(t *Trial, found *result.Result, err error) {
	t.Result, t.Err, t.Run = found, err, nil // its plan holds the fitted stages
	x.done(t)
}

// ErrFailed says that the table was written, but lacks some of its runs.
var ErrFailed = errors.New("failed")

// ready gives a trial its folder, its chosen options, and the false positives that it is to match.
func (t *Trial) ready(parent string) error {
	if err := t.takeChoice(); err != nil {
		return err
	}
	if t.Match != nil {
		if t.Match.Result == nil {
			return fmt.Errorf("it needs the false positives of %q, which failed", t.Match.Name)
		}
		// The summary's figure is rounded, and could allow one more or one fewer.
		images := t.Match.Result.Images
		_, cells := score.Total(images, 2)
		t.Pipeline.Score.FalsePositives = new(float64(cells[1]) / float64(len(images)))
	}
	t.Run.Out = filepath.Join(parent, t.Folder)
	return run.Reopen(t.Run.Out)
}

// Work names the stages that a prepared trial has to train, and those that the cache has.
func (t *Trial) Work() (trains, cached []string, err error) {
	tasks, err := t.Run.Trainer.Tasks()
	if err != nil {
		return nil, nil, err
	}
	for _, task := range tasks {
		if task.Cached {
			cached = append(cached, task.Name)
		} else if step := t.Pipeline.Step(task.Name); step == nil || step.Info.Fits {
			trains = append(trains, task.Name)
		}
	}
	return trains, cached, nil
}
