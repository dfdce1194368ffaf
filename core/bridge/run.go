package bridge

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/potts/potts"
	"github.com/potts/potts/core/experiment"
	"github.com/potts/potts/core/result"
)

type runCall struct {
	Pipeline   pipelineChoice
	Data       potts.Files
	Split, Out string
}

type experimentCall struct{ runCall }

// notes are the warnings of a call, each once.
type notes []string

func (n *notes) add(more []string) {
	for _, note := range more {
		if !slices.Contains(*n, note) {
			*n = append(*n, note)
		}
	}
}

func (r runCall) options(told *notes) potts.RunOptions {
	return potts.RunOptions{Data: r.Data, Split: r.Split, Out: r.Out, Notes: told.add}
}

type runAnswer struct {
	Folder  string         `json:"folder"`
	Metrics result.Metrics `json:"metrics"`
	Notes   notes          `json:"notes,omitempty"`
}

func (s *server) run(ctx context.Context, c *call, r *runCall) (*runAnswer, error) {
	_, stop := s.watch.add(c)
	defer stop()
	p, err := s.engines.load(r.Pipeline)
	if err != nil {
		return nil, err
	}
	if p.IsExperiment() {
		return nil, fmt.Errorf("%s is an experiment or has folds; give it to potts.experiment", r.Pipeline.Name)
	}
	answer := &runAnswer{}
	found, err := p.engine.Run(ctx, p.Pipeline, r.options(&answer.Notes))
	if err != nil {
		return nil, err
	}
	answer.Notes.add(found.Notes)
	answer.Metrics = found.Metrics
	answer.Folder, err = filepath.Abs(found.Folder)
	return answer, err
}

type experimentAnswer struct {
	Rows  []potts.Row `json:"rows"`
	Notes notes       `json:"notes,omitempty"`
}

// experiment gives the rows of the runs that succeed, and a note for each that fails.
func (s *server) experiment(ctx context.Context, c *call, r *experimentCall) (*experimentAnswer, error) {
	setPrefix, stop := s.watch.add(c)
	defer stop()
	p, err := s.engines.load(r.Pipeline)
	if err != nil {
		return nil, err
	}
	if !p.IsExperiment() {
		return nil, fmt.Errorf("%s is one pipeline, with no base or rows; give it to potts.run", r.Pipeline.Name)
	}
	answer := &experimentAnswer{}
	options := r.options(&answer.Notes)
	table, err := p.engine.PlanExperiment(ctx, p.Pipeline, options)
	if err != nil {
		return nil, err
	}
	done, total := 0, len(table.Trials())
	announce := func() { setPrefix(fmt.Sprintf("run %d of %d, ", min(done+1, total), total)) }
	announce()
	_, err = p.engine.RunExperiment(ctx, table, options, func(t *potts.Trial) {
		if t.Err != nil {
			answer.Notes.add([]string{fmt.Sprintf("%s failed: %v", t.Name, t.Err)})
		} else {
			answer.Notes.add(t.Result.Notes)
		}
		done++
		announce()
	})
	if err != nil && !errors.Is(err, experiment.ErrFailed) {
		return nil, err
	}
	answer.Rows = table.Rows()
	return answer, nil
}
