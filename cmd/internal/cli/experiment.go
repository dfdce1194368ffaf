package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/potts/potts"
	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/experiment"
	"github.com/potts/potts/internal/table"
)

func (f *runFlags) runExperiment(ctx context.Context, engine *potts.Engine, p *potts.Pipeline) error {
	e, err := engine.PlanExperiment(ctx, p, f.options())
	if err != nil {
		return err
	}
	done, total := 0, len(e.Trials())
	folder, err := engine.RunExperiment(ctx, e, f.options(), func(t *potts.Trial) {
		outcome := "done"
		if t.Err != nil {
			outcome = "failed: " + t.Err.Error()
		} else if t.Same != nil {
			outcome = "not run, since the seed changes nothing"
		} else {
			f.tell(t.Result.Notes)
			if t.Result.Reused {
				outcome = "from the cache"
			}
		}
		done++
		fmt.Fprintf(os.Stderr, "[%d/%d] %s: %s\n", done, total, table.Printable(t.Name), outcome)
	})
	if err != nil && !errors.Is(err, experiment.ErrFailed) {
		return err
	}
	if !f.json {
		fmt.Printf("%s\nThe table, the report and each row's run are in %s\n", e.Text(terminalWidth()), folder)
		return err
	}
	text, unwritable := e.JSON()
	return cmp.Or(unwritable, printWithFolder(text, folder), err)
}

func (f *runFlags) checkExperiment(ctx context.Context, engine *potts.Engine, p *potts.Pipeline) error {
	e, err := engine.PlanExperiment(ctx, p, f.options())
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
