package cluster

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/predict"
)

// Predict does on the workers what [predict.Run] does here.
func (c *Cluster) Predict(ctx context.Context, engine *exec.Engine, options predict.Options, inputs []*dataset.Example) (summary predict.Summary, err error) {
	inputs, err = options.Share(inputs)
	if err != nil || len(inputs) == 0 {
		return summary, err
	}
	connection, err := c.dial(ctx)
	if err != nil {
		return summary, err
	}
	defer connection.Close()
	files, err := newFolder(options.Out)
	if err != nil {
		return summary, err
	}
	defer files.remove()
	shards := cut(inputs)
	if err := files.writeShards(engine, options, shards); err != nil {
		return summary, err
	}

	failures, ended := make([][]error, len(shards)), 0
	defer engine.Report("labelling", 1, 1)
	err = c.submit(ctx, connection, files, len(shards), func(i int, o outcome) {
		summary.Labelled, summary.Skipped, ended = summary.Labelled+o.Labelled, summary.Skipped+o.Skipped, ended+len(shards[i])
		summary.Areas = append(summary.Areas, o.Areas...)
		for _, failure := range o.Failures {
			failures[i] = append(failures[i], errors.New(failure))
		}
		engine.Report("labelling", ended, len(inputs))
	})
	summary.Failures = slices.Concat(failures...)
	if err == nil {
		err = options.AddTables(&summary, inputs)
	}
	return summary, err
}

// cut makes shards of about equal work: enough of them to keep workers evenly
// busy to the end, and small enough that little is lost with a worker.
func cut(inputs []*dataset.Example) [][]*dataset.Example {
	const leastShards, mostImages, mostPixels = 32, 1000, 200_000_000
	total := 0
	for _, e := range inputs {
		total += e.Width * e.Height
	}
	var shards [][]*dataset.Example
	first, pixels := 0, 0
	for i, e := range inputs {
		pixels += e.Width * e.Height
		if pixels >= min(total/leastShards, mostPixels) || i+1-first == mostImages || i+1 == len(inputs) {
			shards, first, pixels = append(shards, inputs[first:i+1]), i+1, 0
		}
	}
	return shards
}

func (f folder) writeShards(engine *exec.Engine, options predict.Options, shards [][]*dataset.Example) error {
	needs, err := programsOf(engine.Host, options.Model.Pipeline)
	if err != nil {
		return err
	}
	out, err := filepath.Abs(options.Out)
	if err != nil {
		return err
	}
	// Workers get a copy, so that training again meanwhile cannot mix two models.
	if err := options.Model.Save(f.model()); err != nil {
		return err
	}
	for i, examples := range shards {
		s := &shard{Out: out, Extras: options.Extras, Moved: options.Model.Moved}
		for _, e := range examples {
			listing := e.Listing()
			listing.Path, err = filepath.Abs(listing.Path)
			if err != nil {
				return err
			}
			listing.BandPaths = slices.Clone(listing.BandPaths)
			for i, path := range listing.BandPaths {
				listing.BandPaths[i], err = filepath.Abs(path)
				if err != nil {
					return err
				}
			}
			s.Images = append(s.Images, listing)
		}
		if err := save(f.task(i), task{Needs: needs, Shard: s}); err != nil {
			return err
		}
	}
	return nil
}
