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
		for _, t := range line.Trials {
			var err error
			t.Run, err = prepare(t.Pipeline)
			found.add(line.Row, err)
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
	all := e.Trials()
	matched := func(t *Trial) bool { return t.Match != nil }
	first := slices.DeleteFunc(slices.Clone(all), matched)
	then := slices.DeleteFunc(slices.Clone(all), func(t *Trial) bool { return !matched(t) })

	failed := 0
	finish := func(t *Trial, found *result.Result, err error) {
		t.Result, t.Err, t.Run = found, err, nil // its plan holds the fitted stages
		done(t)
		if err != nil {
			failed++
		}
	}
	for _, wave := range [][]*Trial{first, then} {
		var (
			ready []*Trial
			runs  []*run.Run
		)
		for _, t := range wave {
			if err := t.ready(out.Path); err != nil {
				finish(t, nil, err)
			} else {
				ready, runs = append(ready, t), append(runs, t.Run)
			}
		}
		if err := runner(ctx, runs, func(i int, found *result.Result, err error) { finish(ready[i], found, err) }); err != nil {
			return err
		}
	}
	if err := e.write(out.Path); err != nil {
		return err
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d runs %w", failed, len(all), ErrFailed)
	}
	return out.Finish()
}

// ErrFailed says that the table was written, but lacks some of its runs.
var ErrFailed = errors.New("failed")

// ready gives a trial its folder, and the false positives that it is to match.
func (t *Trial) ready(parent string) error {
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
