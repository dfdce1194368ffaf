package flow

import (
	"context"
	"fmt"

	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/arena"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

// newField returns a field in shared memory, not cleared.
func newField(scope *arena.Scope, on raster.Lattice, channels int) (raster.Field, error) {
	data, err := arena.Make[float32](scope, on.Cells()*channels)
	return raster.Field{Lattice: on, Channels: channels, Data: data}, err
}

// eachField computes a field for each of the listed pieces.
func eachField(which []int, compute func(i int) (raster.Field, error)) ([]wire.Value, error) {
	values := make([]wire.Value, len(which))
	for at, i := range which {
		field, err := compute(i)
		if err != nil {
			return nil, err
		}
		values[at].Field = &field
	}
	return values, nil
}

// readImage gives each piece's pixels.
type readImage struct{}

func (readImage) compute(_ context.Context, b *batch, _ *node, which []int, scope *arena.Scope) ([]wire.Value, error) {
	defer b.flow.clock.start(ReadingImages)()
	return eachField(which, func(i int) (raster.Field, error) {
		field, err := newField(scope, raster.Lattice{Frame: b.pieces[i].frame, Cell: 1}, b.flow.pictures.bands)
		if err != nil {
			return field, err
		}
		return field, b.flow.pictures.fill(field, b.pieces[i])
	})
}

// pickChannels copies some channels of its input.
type pickChannels []int32

func (picked pickChannels) compute(_ context.Context, b *batch, n *node, which []int, scope *arena.Scope) ([]wire.Value, error) {
	return eachField(which, func(i int) (raster.Field, error) {
		if len(picked) == 0 {
			return newField(scope, raster.Lattice{Frame: b.pieces[i].frame, Cell: b.flow.shape(n).Cell}, 0)
		}
		in := b.values[n.inputs[0]][i].Field
		out, err := newField(scope, in.Lattice, len(picked))
		if err != nil {
			return out, err
		}
		for cell := range in.Cells() {
			from, to := in.Vector(cell), out.Vector(cell)
			for at, channel := range picked {
				to[at] = from[channel]
			}
		}
		return out, nil
	})
}

// callStage runs a stage in its plugin.
type callStage struct {
	as       *remote.Stage
	joint    bool    // with the learner's parameters
	truth    bool    // a graph that is given the mask
	channels []int32 // nil for all
}

func (c callStage) compute(ctx context.Context, b *batch, n *node, which []int, scope *arena.Scope) ([]wire.Value, error) {
	examples, err := c.examples(b, n, which)
	if err != nil {
		return nil, err
	}
	return c.forward(ctx, b, n, remote.Job{Examples: examples, Want: b.want}, scope)
}

func (c callStage) forward(ctx context.Context, b *batch, n *node, job remote.Job, scope *arena.Scope) ([]wire.Value, error) {
	job.Channels = c.channels
	results, err := c.invoke(ctx, b, n, (*remote.Conn).Forward, job, scope)
	if err != nil {
		return nil, err
	}
	values := make([]wire.Value, len(results))
	for i, result := range results {
		values[i] = result.Output
		if err := b.flow.checkShape(n, result.Output); err != nil {
			return nil, fmt.Errorf("stage %s: plugin %s: on %s: %w", n.stage.Name, n.stage.plugin.Plugin.Path, job.Examples[i].Name, err)
		}
	}
	return values, nil
}

// A direction is Forward or Backward.
type direction func(*remote.Conn, context.Context, *arena.Scope, *remote.Stage, remote.Job) ([]wire.Result, remote.Timing, error)

func (c callStage) invoke(ctx context.Context, b *batch, n *node, call direction, job remote.Job, scope *arena.Scope) (results []wire.Result, err error) {
	as := c.as
	if c.joint {
		as = withValues(as, b.parameters(n.stage))
	}
	job.Threads = b.flow.threadsPerBatch()
	err = n.stage.call(ctx, func(ctx context.Context, conn *remote.Conn) error {
		var timing remote.Timing
		results, timing, err = call(conn, ctx, scope, as, job)
		b.flow.clock.add(n.stage.Name, timing)
		return err
	})
	return results, err
}

// examples gathers what the stage is sent for the listed pieces.
func (c callStage) examples(b *batch, n *node, which []int) ([]wire.Example, error) {
	examples := make([]wire.Example, len(which))
	for at, i := range which {
		e, err := b.example(n.stage, n.inputs, i)
		if err == nil && c.truth {
			var mask raster.Mask
			mask, err = b.flow.pictures.mask(b.pieces[i])
			e.Mask = mask.Labels
		}
		if err != nil {
			return nil, err
		}
		e.Graph = withoutTruth(e.Graph)
		examples[at] = e
	}
	return examples, nil
}

// example is the i-th piece as a stage with the given inputs sees it.
func (b *batch) example(s *stage, inputs []*node, i int) (wire.Example, error) {
	p := b.pieces[i]
	seed, err := b.flow.seedFor(s, p)
	e := wire.Example{Name: p.example.Name, Path: p.example.Path, Seed: seed, Frame: p.frame}
	for _, input := range inputs {
		switch value := b.values[input][i]; {
		case value.Graph != nil:
			e.Graph = value.Graph
		case value.Term != nil:
			e.Terms = append(e.Terms, *value.Term)
		case s.Kind == protocol.Kind_KIND_SOLVER:
			e.Start = likeliest(e.Graph, *value.Field)
		default:
			e.Inputs = append(e.Inputs, *value.Field)
		}
	}
	return e, err
}

// withoutTruth keeps the truth from stages whose outputs are scored.
func withoutTruth(g *energy.Graph) *energy.Graph {
	if g == nil || g.Truth == nil {
		return g
	}
	bare := *g
	bare.Truth, bare.Weights, bare.Loss = nil, nil, nil
	return &bare
}

// likeliest gives each node the class that a classifier favours there, or is nil if states are not classes.
func likeliest(g *energy.Graph, logProbabilities raster.Field) []int32 {
	if g.Painting != nil {
		return nil
	}
	means, states := g.Pool(logProbabilities), make([]int32, g.Nodes)
	for node := range states {
		states[node] = int32(kernel.ArgMax(means[node*g.Classes:][:g.Classes]))
	}
	return states
}

// checkShape holds a stage to the shape and form that it showed at first.
func (f *Flow) checkShape(n *node, value wire.Value) error {
	if term, declared := value.Term, energy.Form(n.stage.traits.Form); term != nil && term.Form != declared {
		return fmt.Errorf("its term is %v, but its traits say %v", term.Form, declared)
	}
	if field, shape := value.Field, f.shape(n); field != nil && shape.Cell != 0 && (field.Cell != shape.Cell || field.Channels != shape.Channels) {
		return fmt.Errorf("its field has the wrong shape: %d channels on cells of %d pixels, where it had %d on %d before",
			field.Channels, field.Cell, shape.Channels, shape.Cell)
	}
	return nil
}
