// Package conform runs one stage without a pipeline, and holds the suite that
// checks it against the contract. Package sdktest and `potts plugin test` are its two faces.
package conform

import (
	"context"
	"fmt"
	"slices"

	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/arena"
	"github.com/potts/potts/sdk/protocol/schema"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

// A Plugin serves the stage, from this process or another.
type Plugin interface {
	Call(ctx context.Context, do func(context.Context, *remote.Conn) error) error
	// Stop makes it forget all that it can. It starts again with the next call.
	Stop()
	// Working reports whether it is still at work on a call.
	Working() bool
}

// A Driver plays the host for one stage. What it returns lies in ordinary memory.
type Driver struct {
	Plugin  Plugin
	Stage   *remote.Stage
	Traits  *protocol.Traits
	Threads int
}

// NewDriver returns a driver for a stage that is not yet fitted. options is a JSON object, or empty.
func NewDriver(ctx context.Context, plugin Plugin, info *protocol.StageInfo, options string, classes int) (*Driver, error) {
	names := make([]string, classes)
	for i := range names {
		names[i] = fmt.Sprint("class", i)
	}
	d := &Driver{Plugin: plugin, Threads: 1}
	return d.described(ctx, remote.NewStage(info, options, names, schema.Start(info.Parameters)))
}

// described returns a driver for another configuration of the stage, with its traits.
func (d *Driver) described(ctx context.Context, stage *remote.Stage) (*Driver, error) {
	changed := *d
	changed.Stage = stage
	return &changed, d.Plugin.Call(ctx, func(ctx context.Context, conn *remote.Conn) (err error) {
		changed.Traits, err = conn.Traits(ctx, stage)
		return err
	})
}

// Fit returns a driver for the stage once it knows its inputs and is fitted, if it has a Fit.
func (d *Driver) Fit(ctx context.Context, train, validation []wire.Example) (*Driver, error) {
	training, err := d.training(ctx, train, validation)
	if err != nil {
		return nil, err
	}
	return d.fit(ctx, training)
}

func (d *Driver) fit(ctx context.Context, training remote.Training) (*Driver, error) {
	d, err := d.described(ctx, d.Stage.WithSetup(training.Data.Inputs, training.Data))
	if err != nil || !d.Stage.Info.Fits {
		return d, err
	}
	var fitted *remote.Fitted
	err = d.Plugin.Call(ctx, func(ctx context.Context, conn *remote.Conn) (err error) {
		fitted, _, err = conn.Fit(ctx, d.Stage, training)
		return err
	})
	if err != nil {
		return nil, err
	}
	return d.withValues(fitted.Parameters).withState(ctx, fitted.Options, fitted.State)
}

// withValues returns a driver for the stage with other values of its parameters.
func (d *Driver) withValues(values [][]float64) *Driver {
	parameters := schema.Start(d.Stage.Info.Parameters)
	for i := range parameters {
		parameters[i].Values = values[i]
	}
	changed := *d
	changed.Stage = d.Stage.With(parameters)
	return &changed
}

// withState returns a driver for a stage that the plugin has never seen.
func (d *Driver) withState(ctx context.Context, options string, state []byte) (*Driver, error) {
	var stage *remote.Stage
	err := d.Plugin.Call(ctx, func(_ context.Context, conn *remote.Conn) (err error) {
		stage, err = d.Stage.Fitted(conn.Arena.NewScope(), options, state)
		return err
	})
	if err != nil {
		return nil, err
	}
	return d.described(ctx, stage)
}

// Forward runs the stage. As the host does, it passes only the channels that the stage says it reads.
func (d *Driver) Forward(ctx context.Context, request remote.Request) ([]wire.Result, error) {
	request.Examples = slices.Clone(request.Examples)
	for i := range request.Examples {
		narrowed, err := d.narrow(request.Examples[i].Inputs)
		if err != nil {
			return nil, err
		}
		request.Examples[i].Inputs = narrowed
	}
	return d.run(ctx, (*remote.Conn).Forward, request)
}

type call = func(*remote.Conn, context.Context, *arena.Scope, *remote.Stage, remote.Request) ([]wire.Result, remote.Timing, error)

// run makes a call whose inputs it can watch, since a host would share them with other stages.
func (d *Driver) run(ctx context.Context, call call, request remote.Request) (results []wire.Result, err error) {
	err = d.Plugin.Call(ctx, func(ctx context.Context, conn *remote.Conn) error {
		scope := conn.Arena.NewScope()
		codec := &wire.Codec{Memory: conn.Arena.Memory, Allocate: scope.Allocate}
		shared := request
		shared.Threads, shared.Examples = d.Threads, codec.ReceiveExamples(codec.SendExamples(request.Examples))
		if codec.Err != nil {
			return codec.Err
		}
		before := packExamples(shared.Examples)
		poisoning := *conn
		poisoning.Poison = true
		replied, _, err := call(&poisoning, ctx, scope, d.Stage, shared)
		if err != nil {
			return err // the plugin may still be reading, so the scope is kept
		}
		defer scope.Release()
		if !before.equal(packExamples(shared.Examples)) {
			return errWroteInputs
		}
		results = nil
		for i, result := range replied {
			results = append(results, packResult(result).result(request.Examples[i].Frame))
		}
		return nil
	})
	return results, err
}

func (d *Driver) narrow(inputs []raster.Field) ([]raster.Field, error) {
	reads := d.Traits.Reads
	if len(reads) == 0 {
		return inputs, nil
	}
	if len(reads) != len(inputs) {
		return nil, fmt.Errorf("its Traits.Reads has %d lists for %d inputs", len(reads), len(inputs))
	}
	narrowed := make([]raster.Field, len(inputs))
	for i, in := range inputs {
		if slices.ContainsFunc(reads[i].Indices, func(c int32) bool { return c < 0 || int(c) >= in.Channels }) {
			return nil, fmt.Errorf("its Traits.Reads names a channel that input %d lacks", i)
		}
		narrowed[i] = raster.NewField(in.Lattice, len(reads[i].Indices))
		for cell := range in.Cells() {
			for to, from := range reads[i].Indices {
				narrowed[i].Vector(cell)[to] = in.Vector(cell)[from]
			}
		}
	}
	return narrowed, nil
}
