package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/potts/potts/core/catalog"
	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/experiment"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/core/run"
	"github.com/potts/potts/internal/table"
)

// prepareExperiment finds the mistakes of every row, and plans them all.
func (f *runFlags) prepareExperiment(ctx context.Context, env run.Env, source *pipeline.Source) (*experiment.Experiment, error) {
	e, err := experiment.Read(source, catalog.Installed{Host: env.Host})
	if err != nil {
		return nil, err
	}
	if err := run.CheckFolder(f.out); err != nil {
		return nil, err
	}
	return e, e.Prepare(func(p *pipeline.Pipeline) (*run.Run, error) { return f.plan(ctx, env, p) })
}

func (f *runFlags) runExperiment(ctx context.Context, env run.Env, source *pipeline.Source, runner run.Runner) error {
	e, err := f.prepareExperiment(ctx, env, source)
	if err != nil {
		return err
	}
	out, err := run.ClaimFolder(f.out, e.Name)
	if err != nil {
		return err
	}
	defer out.Release()
	done, total := 0, len(e.Trials())
	err = e.Execute(ctx, out, runner, func(t *experiment.Trial) {
		outcome := "done"
		if t.Err != nil {
			outcome = "failed: " + t.Err.Error()
		} else if f.tell(t.Result.Notes); t.Result.Reused {
			outcome = "from the cache"
		}
		done++
		fmt.Fprintf(os.Stderr, "[%d/%d] %s: %s\n", done, total, table.Printable(t.Name), outcome)
	})
	if err == nil || errors.Is(err, experiment.ErrFailed) {
		fmt.Printf("%s\nThe table, the report and each row's run are in %s\n", e.Text(), out.Path)
	}
	return err
}

func (f *runFlags) checkExperiment(ctx context.Context, env run.Env, source *pipeline.Source) error {
	e, err := f.prepareExperiment(ctx, env, source)
	if err != nil {
		return err
	}
	var checked []*dataset.Dataset
	plan := table.Table{Header: []string{"run", "trains", "cached"}, Labels: 3}
	for _, t := range e.Trials() {
		if !slices.Contains(checked, t.Run.Data) {
			if err := t.Run.CheckMasks(); err != nil {
				return err
			}
			checked = append(checked, t.Run.Data)
		}
		trains, cached, err := t.Work()
		if err != nil {
			return err
		}
		plan.Add(t.Name, strings.Join(trains, ", "), strings.Join(cached, ", "))
	}
	fmt.Printf("%s has %d runs, which all fit their data\n\n%s", e.Name, len(plan.Rows), plan.Text())
	return nil
}
