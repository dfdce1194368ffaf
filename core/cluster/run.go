package cluster

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/potts/potts/core/result"
	"github.com/potts/potts/core/run"
	"github.com/potts/potts/internal/atomicfile"
)

// Run is a [run.Runner] that gives each run to a worker.
func (c *Cluster) Run(ctx context.Context, runs []*run.Run, done func(int, *result.Result, error)) error {
	if len(runs) == 0 {
		return nil
	}
	connection, err := c.dial(ctx)
	if err != nil {
		return err
	}
	defer connection.Close()
	for _, r := range runs {
		if r.Out == "" {
			r.Out, err = run.NewFolder(r.Pipeline.Name)
			if err != nil {
				return err
			}
		}
	}
	files, err := newFolder(filepath.Dir(filepath.Clean(runs[0].Out)))
	if err != nil {
		return err
	}
	defer files.remove()
	for i, r := range runs {
		if err := files.writeRow(i, r); err != nil {
			return err
		}
	}
	return c.submit(ctx, connection, files, len(runs), func(i int, o outcome) {
		if len(o.Failures) > 0 {
			done(i, nil, errors.New(o.Failures[0]))
			return
		}
		found, err := result.Read(runs[i].Out)
		if err == nil {
			found.Reused = o.Reused
		}
		done(i, found, err)
	})
}

func (f folder) writeRow(i int, r *run.Run) error {
	needs, err := programsOf(r.Env.Host, r.Pipeline)
	if err != nil {
		return err
	}
	out, err := filepath.Abs(r.Out)
	if err != nil {
		return err
	}
	resolved, err := r.Pipeline.YAML()
	if err != nil {
		return err
	}
	if err := atomicfile.WriteBytes(f.pipeline(i), resolved); err != nil {
		return err
	}
	return save(f.task(i), task{Needs: needs, Row: &row{
		Name: r.Pipeline.Name, DataName: r.Data.Name, Split: r.Split, Out: out, Cache: r.Env.Cache != nil,
	}})
}
