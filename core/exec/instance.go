package exec

import (
	"context"
	"errors"
	"fmt"

	"github.com/potts/potts/core/cache"
	"github.com/potts/potts/core/host"
	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/schema"
)

// An Instance is a pipeline's step in its plugin, with one set of options, state and parameters.
type Instance struct {
	Step   *pipeline.Step
	Plugin *host.Provider
	Remote *remote.Stage
	Traits *protocol.Traits // set by Describe
	// Key stands for all that it computes with beside its inputs. Only fields that are stored need it.
	Key cache.Key
}

// Bind finds the stage of each of a pipeline's steps, and starts their plugins. The instances are not yet fitted.
func (e *Engine) Bind(ctx context.Context, p *pipeline.Pipeline, classes []string) ([]Instance, error) {
	var (
		instances []Instance
		plugins   []*host.Provider
	)
	for _, step := range p.Steps {
		plugin, err := e.Host.Find(step.Kind, step.Use)
		if err != nil {
			return nil, fmt.Errorf("stage %s: %w", step.Name, err)
		}
		configured := remote.NewStage(plugin.Info, step.Options, classes, schema.Start(plugin.Info.Parameters))
		instances, plugins = append(instances, Instance{Step: step, Plugin: plugin, Remote: configured}), append(plugins, plugin)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	e.Host.Start(plugins...)
	return instances, nil
}

// Call makes one call of the protocol on the instance's plugin. Its errors name the step.
func (in Instance) Call(ctx context.Context, call func(context.Context, *remote.Conn) error) error {
	err := in.Plugin.Call(ctx, call)
	if data, ok := errors.AsType[remote.DataError](err); ok {
		return data.Unwrap()
	}
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("stage %s: %w", in.Step.Name, err)
	}
	return err
}

// Describe returns the instance in another configuration, with the traits that it then has.
func (in Instance) Describe(ctx context.Context, as *remote.Stage) (Instance, error) {
	in.Remote = as
	err := in.Call(ctx, func(ctx context.Context, conn *remote.Conn) (err error) {
		in.Traits, err = conn.Traits(ctx, as)
		return err
	})
	return in, err
}

// WithValues returns the configuration with other values for its parameters, and the same bounds.
func (in Instance) WithValues(values [][]float64) *remote.Stage {
	parameters := make([]*protocol.Values, len(values))
	for i, p := range in.Remote.Parameters {
		parameters[i] = &protocol.Values{Values: values[i], Min: p.Min, Max: p.Max}
	}
	return in.Remote.With(parameters)
}

// blame puts the step and its plugin before a complaint about them.
func (in Instance) blame(complaint error) error {
	return fmt.Errorf("stage %s: plugin %s: %w", in.Step.Name, in.Plugin.Plugin.Path, complaint)
}
