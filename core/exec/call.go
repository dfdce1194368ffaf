package exec

import (
	"context"
	"fmt"
	"time"

	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/core/model"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/arena"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

// A call runs a stage in its plugin.
type call struct {
	Instance
	sources Sources
	joint   bool                             // with the pass's parameters
	truth   func(Piece) (raster.Mask, error) // for a graph that is built with the mask
}

func (c call) node(shape *model.Shape) *Node {
	n := newNode(c, shape, fmt.Sprint(c.Key, c.truth != nil), c.sources.Nodes()...)
	n.varies = n.varies || c.joint
	n.feature = n.feature && c.Step.Kind == protocol.Kind_KIND_FEATURES
	n.deep = n.deep || c.Traits.Volumes && !c.sources.OneSlice
	return n
}

func (c call) compute(ctx context.Context, b *Batch, n *Node, which []int, scope *arena.Scope) ([]wire.Value, error) {
	examples, err := c.examples(b, which)
	if err != nil {
		return nil, err
	}
	return c.forward(ctx, b, n, remote.Request{Examples: examples, Want: b.pass.Want}, scope)
}

// examples gathers what the stage is sent for the listed pieces.
func (c call) examples(b *Batch, which []int) ([]wire.Example, error) {
	examples := make([]wire.Example, len(which))
	for at, i := range which {
		e, err := b.Example(c.Step, c.sources, i)
		if err != nil {
			return nil, err
		}
		if c.truth != nil {
			mask, err := c.truth(b.Pieces[i])
			if err != nil {
				return nil, err
			}
			if c.sources.OneSlice {
				mask = mask.Slice(CoreSlice(b.Pieces[i]))
			}
			e.Mask = mask.Labels
		}
		e.Graph = withoutTruth(e.Graph)
		examples[at] = e
	}
	return examples, nil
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

func (c call) forward(ctx context.Context, b *Batch, n *Node, job remote.Request, scope *arena.Scope) ([]wire.Value, error) {
	job.Channels = n.picked
	results, err := c.invoke(ctx, b, (*remote.Conn).Forward, job, scope)
	if err != nil {
		return nil, err
	}
	values := make([]wire.Value, len(results))
	for i, result := range results {
		if err := c.checkShape(n.Shape(), result.Output); err != nil {
			return nil, c.blame(fmt.Errorf("on %s: %w", job.Examples[i].Name, err))
		}
		values[i] = result.Output
	}
	return values, nil
}

// checkShape holds a stage to the shape and form that it showed at first.
func (c call) checkShape(shape model.Shape, value wire.Value) error {
	if term, declared := value.Term, energy.Form(c.Traits.Form); term != nil && term.Form != declared {
		return fmt.Errorf("its term is %v, but its traits say %v", term.Form, declared)
	}
	if field := value.Field; field != nil && shape.Cell != 0 && (!field.SameCells(shape.Field().Lattice) || field.Channels != shape.Channels) {
		return fmt.Errorf("its field has the wrong shape: %d channels on cells of %d pixels, where it had %d on %d before",
			field.Channels, field.Cell, shape.Channels, shape.Cell)
	}
	return nil
}

// A direction is Forward or Backward.
type direction func(*remote.Conn, context.Context, *arena.Scope, *remote.Stage, remote.Request) ([]wire.Result, remote.Timing, error)

// invoke calls the stage: on each slice of a volume, unless it takes volumes.
func (c call) invoke(ctx context.Context, b *Batch, send direction, job remote.Request, scope *arena.Scope) ([]wire.Result, error) {
	if c.Traits.Volumes || !anyVolume(job.Examples) {
		return c.send(ctx, b, send, job, scope)
	}
	volumes, temporary := job.Examples, b.program.Host.Arena().NewScope()
	defer temporary.Release()
	job.Examples = slicesOf(volumes)
	results, err := c.send(ctx, b, send, job, temporary)
	if err != nil {
		return nil, err
	}
	return restack(volumes, results, scope)
}

func (c call) send(ctx context.Context, b *Batch, send direction, job remote.Request, scope *arena.Scope) (results []wire.Result, err error) {
	configured := c.Remote
	if c.joint {
		configured = c.WithValues(b.pass.Parameters[c.Step])
	}
	job.Threads = b.program.budget.threadsPerBatch()
	ctx, done := withGrace(ctx)
	defer done()
	err = c.Call(ctx, func(ctx context.Context, conn *remote.Conn) error {
		var timing remote.Timing
		results, timing, err = send(conn, ctx, scope, configured, job)
		b.program.Clock.Add(c.Step.Name, timing)
		return err
	})
	return results, err
}

// withGrace returns a context that ends a little after another. A plugin may go on writing
// after a call is cancelled, so that call's memory is lost; most calls end sooner than this.
func withGrace(parent context.Context) (ctx context.Context, done func()) {
	const grace = 500 * time.Millisecond
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	stop := context.AfterFunc(parent, func() { time.AfterFunc(grace, cancel) })
	return ctx, func() {
		stop()
		cancel()
	}
}

// Likeliest gives each node of a graph the channel that a field favours there.
func Likeliest(g *energy.Graph, scores raster.Field) []int32 {
	states := make([]int32, g.Nodes)
	if g.Cell == 0 || scores.SameCells(g.Lattice()) {
		kernel.ArgMaxRows(states, kernel.View(g.Pool(scores), g.Nodes, g.Classes))
		return states
	}
	// A row at a time, which stays in the cache.
	across, down := scores.ResamplerOn(g.Lattice()).Axes()
	line, row := kernel.NewMatrix(scores.Cols(), g.Classes), kernel.NewMatrix(across.Rows(), g.Classes)
	for y := range down.Rows() {
		down.MulRow(line.Data, y, scores.Grid().Lines())
		across.Mul(row, line)
		kernel.ArgMaxRows(states[y*row.Rows:], row)
	}
	return states
}

// Solve runs a solver's node on problems of the caller's own, whose graphs are the batch's.
func (b *Batch) Solve(ctx context.Context, solver *Node, problems []energy.Problem) ([]energy.Solution, error) {
	if len(problems) == 0 {
		return nil, nil
	}
	c, _ := solver.operation.(call)
	job := remote.Request{Want: problems[0].Want}
	for _, problem := range problems {
		i := b.indexOf(c.sources.Graph, problem.Graph)
		if i < 0 {
			return nil, fmt.Errorf("%s was asked to solve a graph that is not of its batch", c.Step.Use)
		}
		e, err := b.Example(c.Step, Sources{OneSlice: c.sources.OneSlice}, i)
		if err != nil {
			return nil, err
		}
		e.Graph, e.Terms, e.Start = withoutTruth(problem.Graph), problem.Terms, problem.Start
		job.Examples = append(job.Examples, e)
	}
	values, err := c.forward(ctx, b, solver, job, b.Scratch)
	solutions := make([]energy.Solution, len(values))
	for i, value := range values {
		solutions[i] = *value.Solution
	}
	return solutions, err
}

func (b *Batch) indexOf(graph *Node, g *energy.Graph) int {
	for i := range b.Pieces {
		if b.Value(graph, i).Graph == g {
			return i
		}
	}
	return -1
}
