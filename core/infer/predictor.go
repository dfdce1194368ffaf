package infer

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/potts/potts/core/cache"
	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/model"
	"github.com/potts/potts/core/plan"
	"github.com/potts/potts/core/reader"
)

// A Predictor labels images with a model. A run scores through one too, so that
// it writes what the saved model will. It is safe for concurrent use.
type Predictor struct {
	*exec.Engine
	decoder   Decoder
	learned   exec.Parameters
	demands   plan.Demands
	tiling    plan.Tiling
	states    *exec.States
	unreserve func()
	surveys   surveys
}

// NewPredictor gives the plugins a model's stages. It must be closed.
func NewPredictor(ctx context.Context, engine *exec.Engine, m *model.Model) (*Predictor, error) {
	instances, err := engine.Bind(ctx, m.Pipeline, dataset.ClassNames(m.Classes))
	if err != nil {
		return nil, err
	}
	p := &Predictor{Engine: engine, learned: exec.Parameters{}, states: engine.NewStates()}
	program, err := p.restore(ctx, m, instances)
	p.unreserve = engine.Reserve(p.states.Bytes())
	if err != nil {
		p.Close()
		return nil, err
	}
	p.decoder = Decoder{Program: program, Classes: len(m.Classes), InverseTemperature: m.InverseTemperature, ClassBias: m.ClassBias, Threshold: m.Threshold, Truth: program.Reader.Mask}
	p.demands = program.Demands(p.decoder.Pass(false).Targets) // the same tiles, whatever else is asked for
	p.tiling = plan.NewTiling(p.demands).ForLabelling()
	return p, nil
}

// Close frees the stages' states. No prediction may be running.
func (p *Predictor) Close() {
	p.states.Release()
	p.unreserve()
}

// Spare is [exec.Engine.Spare] for a job that also needs the model's states.
func (p *Predictor) Spare(job string, bytes int) (int, error) {
	return p.Engine.Spare(job, p.states.Bytes()+bytes)
}

func (p *Predictor) restore(ctx context.Context, m *model.Model, instances []exec.Instance) (*exec.Program, error) {
	failures := make([]error, len(instances))
	var restoring sync.WaitGroup
	for i := range instances {
		restoring.Go(func() { instances[i], failures[i] = instances[i].Restore(ctx, p.states, m, i) })
	}
	restoring.Wait()
	if err := cmp.Or(failures...); err != nil {
		return nil, err
	}
	program := p.NewProgram(m.Pipeline, instances, reader.New(m.Bands, m.Levels, 0))
	for i, in := range instances {
		saved := m.Stages[i]
		for _, parameter := range saved.Parameters {
			p.learned[in.Step] = append(p.learned[in.Step], parameter.Final())
		}
		joint := slices.ContainsFunc(saved.Parameters, func(parameter model.Parameter) bool { return parameter.Learned != nil })
		if err := program.Add(exec.Fitted{Instance: in, Joint: joint, Shape: saved.Shape}); err != nil {
			return nil, err
		}
	}
	return program, nil
}

// Times returns where the time has gone since it was last called.
func (p *Predictor) Times() exec.Times { return p.decoder.Program.Clock.Times() }

// Parses reports whether each [Tile] has a Graph with a Painting.
func (p *Predictor) Parses() bool { return p.decoder.solves() && !p.decoder.statesAreLabels() }

// ReadsByName reports whether a step finds a file of its own for each image, by the image's name.
func (p *Predictor) ReadsByName(step string) bool {
	program := p.decoder.Program
	return slices.ContainsFunc(program.Step(program.Pipeline.Step(step)).Traits.Files, func(path string) bool { return strings.Contains(path, "{name}") })
}

// InputDigest is a hash of all that an example's labels depend on beside the
// model: its image, and the files that stages read for it.
func (p *Predictor) InputDigest(e *dataset.Example) (string, error) {
	digest, err := e.ImageDigest()
	program := p.decoder.Program
	for _, step := range program.Pipeline.Steps {
		if patterns := program.Step(step).Traits.Files; len(patterns) > 0 {
			files, unreadable := FilesDigest(patterns, e)
			digest, err = string(cache.KeyOf(digest, files)), cmp.Or(err, unreadable)
		}
	}
	return digest, err
}

// FilesDigest is a hash of the files that a stage's traits name for an example.
func FilesDigest(patterns []string, e *dataset.Example) (digests string, err error) {
	for _, pattern := range patterns {
		digest, err := cache.File(strings.ReplaceAll(pattern, "{name}", strings.TrimSuffix(e.Name, path.Ext(e.Name))))
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // the stage may never ask for it
			return "", err
		}
		digests += digest + ","
	}
	return digests, nil
}
