package exec

import (
	"context"
	"slices"

	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/protocol/arena"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

// Backward carries a loss's gradient from some terms back through a batch's nodes.
// The batch must be of a pass that keeps all values.
type Backward struct {
	// Gradients has zeros for each piece and term, for the caller to fill. Those of
	// terms that no parameter reaches have no Values.
	Gradients [][]energy.Term

	batch     *Batch
	terms     []*Node
	gradients map[*Node][]wire.Value
	found     func(step *pipeline.Step, i int, gradient []float64)
}

// Backward prepares a backward pass from terms that have been evaluated. The pass
// hands found each gradient for a step's parameters on the i-th piece.
func (b *Batch) Backward(terms []*Node, found func(step *pipeline.Step, i int, gradient []float64)) (*Backward, error) {
	size := 0
	for _, n := range terms {
		for i := 0; n.varies && i < len(b.Pieces); i++ {
			term := b.Value(n, i).Term
			size += len(term.Values) + len(term.Matrix) + len(term.Points)
		}
	}
	room, err := arena.Make[float32](b.Scratch, size)
	if err != nil {
		return nil, err
	}
	clear(room)
	like := func(values []float32) (zeros []float32) {
		if values != nil {
			zeros, room = room[:len(values):len(values)], room[len(values):]
		}
		return zeros
	}
	back := &Backward{Gradients: make([][]energy.Term, len(b.Pieces)), batch: b, terms: terms, gradients: map[*Node][]wire.Value{}, found: found}
	for i := range b.Pieces {
		back.Gradients[i] = make([]energy.Term, len(terms))
		for t, n := range terms {
			term, gradient := b.Value(n, i).Term, &back.Gradients[i][t]
			gradient.Form = term.Form
			if n.varies {
				gradient.Values, gradient.Matrix = like(term.Values), like(term.Matrix)
				gradient.Points, gradient.Dims = like(term.Points), term.Dims
				back.gradients[n] = append(back.gradients[n], wire.Value{Term: gradient})
			}
		}
	}
	return back, nil
}

// BackwardScratch is the bytes for each pixel that are set aside for a solver's Backward.
// That must keep what each of its steps gave, so it gets several times the solver's own scratch.
func (n *Node) BackwardScratch() float64 {
	const steps = 8
	c, _ := n.operation.(call)
	return steps * c.scratchPerPixel()
}

// ThroughSolver adds to Gradients what comes back through a solver, given its
// solution for each piece and the loss's gradient for that solution's marginals.
func (back *Backward) ThroughSolver(ctx context.Context, solver *Node, solutions []energy.Solution, forMarginals [][]float32) error {
	b := back.batch
	c, _ := solver.operation.(call)
	examples, err := c.examples(b, b.all())
	if err != nil {
		return err
	}
	for i := range examples {
		examples[i].Output.Solution, examples[i].Gradient.Solution = &solutions[i], &energy.Solution{Marginals: forMarginals[i]}
	}
	results, err := c.invoke(ctx, b, (*remote.Conn).Backward, remote.Request{Examples: examples, Want: energy.WantNodeMarginals}, b.Scratch)
	if err != nil {
		return err
	}
	for i, result := range results {
		back.found(c.Step, i, result.ParameterGradient)
		for t, sum := range back.Gradients[i] {
			addTo(sum.Values, result.TermGradients[t].Values)
			addTo(sum.Matrix, result.TermGradients[t].Matrix)
			addTo(sum.Points, result.TermGradients[t].Points)
		}
	}
	return nil
}

// Propagate visits every varying node after all its readers.
func (back *Backward) Propagate(ctx context.Context) error {
	for _, n := range slices.Backward(inOrder(back.terms, nil)) {
		if back.gradients[n] == nil {
			continue
		}
		var err error
		if c, ok := n.operation.(call); ok {
			err = back.throughStage(ctx, n, c)
		} else {
			err = back.throughPick(n)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (back *Backward) throughStage(ctx context.Context, n *Node, c call) error {
	b := back.batch
	examples, err := c.examples(b, b.all())
	if err != nil {
		return err
	}
	for i := range examples {
		examples[i].Output, examples[i].Gradient = b.Value(n, i), back.gradients[n][i]
	}
	job := remote.Request{Examples: examples}
	for _, input := range c.sources.Fields {
		job.InputGradients = append(job.InputGradients, input.varies)
	}
	results, err := c.invoke(ctx, b, (*remote.Conn).Backward, job, b.Scratch)
	if err != nil {
		return err
	}
	for i, result := range results {
		back.found(c.Step, i, result.ParameterGradient)
		for at, input := range c.sources.Fields {
			if !input.varies {
				continue
			}
			gradient := result.InputGradients[at]
			if value := b.Value(input, i).Field; c.sources.OneSlice && value.Slices() > 1 {
				gradient, err = zerosLike(b.Scratch, *value)
				if err != nil {
					return err
				}
				copy(gradient.Slice(CoreSlice(b.Pieces[i])).Data, result.InputGradients[at].Data)
			}
			back.add(input, i, gradient.Data)
		}
	}
	return nil
}

// throughPick goes through a node that has some channels of its input.
func (back *Backward) throughPick(n *Node) error {
	b := back.batch
	for i, gradient := range back.gradients[n] {
		whole, err := zerosLike(b.Scratch, *b.Value(n.inputs[0], i).Field)
		if err != nil {
			return err
		}
		for at, channel := range n.picked {
			for cell := range whole.Cells() {
				whole.Vector(cell)[channel] = gradient.Field.Vector(cell)[at]
			}
		}
		back.add(n.inputs[0], i, whole.Data)
	}
	return nil
}

// add adds one reader's share to the gradient for a node's field.
func (back *Backward) add(n *Node, i int, share []float32) {
	if back.gradients[n] == nil {
		back.gradients[n] = make([]wire.Value, len(back.batch.Pieces))
	}
	if sum := back.gradients[n][i].Field; sum != nil {
		addTo(sum.Data, share)
		return
	}
	value := back.batch.Value(n, i).Field
	back.gradients[n][i].Field = &raster.Field{Lattice: value.Lattice, Channels: value.Channels, Data: share}
}

func zerosLike(scope *arena.Scope, like raster.Field) (raster.Field, error) {
	zeros, err := newField(scope, like.Lattice, like.Channels)
	clear(zeros.Data)
	return zeros, err
}

func addTo(sum, share []float32) { kernel.Axpy(sum, 1, share) }
