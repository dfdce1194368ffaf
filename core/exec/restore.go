package exec

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/potts/potts/core/cache"
	"github.com/potts/potts/core/model"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

// Restore returns the instance as a model's i-th step was saved. It lasts as long as the states.
func (in Instance) Restore(ctx context.Context, states *States, m *model.Model, i int) (Instance, error) {
	const remedy = "train the model again, or use the version of the plugin that trained it"
	saved, step, info := m.Stages[i], in.Step, in.Plugin.Info
	if saved.StateVersion != info.StateVersion {
		return in, fmt.Errorf("stage %s: the model has version %d of %s's state, and %s reads version %d; %s",
			step.Name, saved.StateVersion, step.Use, in.Plugin.Plugin.Path, info.StateVersion, remedy)
	}
	if !slices.EqualFunc(saved.Parameters, info.Parameters, func(a model.Parameter, b *protocol.Parameter) bool { return a.Name == b.Name }) {
		return in, fmt.Errorf("stage %s: %s in %s has other parameters than the model; %s", step.Name, step.Use, in.Plugin.Plugin.Path, remedy)
	}
	var alone [][]float64
	for _, parameter := range saved.Parameters {
		alone = append(alone, parameter.Alone)
	}
	in.Remote = in.WithValues(alone).WithSetup(wire.SendShapes(inputShapes(m, step.In)), nil)
	in.Key = cmp.Or(saved.Key, cache.KeyOf(m.Checksum, step.Name, step.Options))
	if !info.Fits && len(saved.State) == 0 {
		return states.Add(ctx, in)
	}
	return states.Load(ctx, in, step.Options, saved.State)
}

// inputShapes has the cells and channels of the named fields of a model.
func inputShapes(m *model.Model, names []string) []raster.Field {
	shapes := make([]raster.Field, len(names))
	for at, name := range names {
		shapes[at] = model.Shape{Cell: 1, Channels: m.Bands}.Field()
		if i := slices.Index(m.Pipeline.Steps, m.Pipeline.Step(name)); i >= 0 {
			shapes[at] = m.Stages[i].Shape.Field()
		}
	}
	return shapes
}
