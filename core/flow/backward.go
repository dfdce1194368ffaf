package flow

import (
	"context"
	"slices"

	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/protocol/arena"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

// backward carries a loss's gradient from the terms back through a batch's nodes.
type backward struct {
	*batch
	gradients map[*node][]wire.Value
}

func newBackward(b *batch) backward { return backward{b, map[*node][]wire.Value{}} }

// zeros makes a gradient for each piece and term, for the learner to fill.
// Those for terms that no parameter reaches have no Values.
func (b backward) zeros(terms []*node) ([][]energy.Term, error) {
	size := 0
	for _, n := range terms {
		for i := 0; n.varies && i < len(b.pieces); i++ {
			size += len(b.values[n][i].Term.Values) + len(b.values[n][i].Term.Matrix)
		}
	}
	room, err := arena.Make[float32](b.scratch, size)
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
	gradients := make([][]energy.Term, len(b.pieces))
	for i := range gradients {
		gradients[i] = make([]energy.Term, len(terms))
		for t, n := range terms {
			term, gradient := b.values[n][i].Term, &gradients[i][t]
			if gradient.Form = term.Form; n.varies {
				gradient.Values, gradient.Matrix = like(term.Values), like(term.Matrix)
				b.gradients[n] = append(b.gradients[n], wire.Value{Term: gradient})
			}
		}
	}
	return gradients, nil
}

// propagate visits every varying node after all its readers, and hands found the
// gradient for a stage's parameters on the i-th piece.
func (b backward) propagate(ctx context.Context, terms []*node, found func(of *stage, i int, gradient []float64)) error {
	for _, n := range slices.Backward(inOrder(terms)) {
		if b.gradients[n] == nil {
			continue
		}
		var err error
		switch op := n.operation.(type) {
		case callStage:
			err = b.throughStage(ctx, n, op, found)
		case pickChannels:
			err = b.throughPick(n, op)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b backward) throughStage(ctx context.Context, n *node, call callStage, found func(*stage, int, []float64)) error {
	examples, err := call.examples(b.batch, n, b.all())
	if err != nil {
		return err
	}
	for i := range examples {
		examples[i].Output, examples[i].Gradient = b.values[n][i], b.gradients[n][i]
	}
	job := remote.Job{Examples: examples}
	for _, input := range n.inputs[:len(n.stage.In)] {
		job.InputGradients = append(job.InputGradients, input.varies)
	}
	results, err := call.invoke(ctx, b.batch, n, (*remote.Conn).Backward, job, b.scratch)
	for i, result := range results {
		found(n.stage, i, result.ParameterGradient)
		for at, wanted := range job.InputGradients {
			if wanted {
				b.add(n.inputs[at], i, result.InputGradients[at].Data)
			}
		}
	}
	return err
}

func (b backward) throughPick(n *node, picked pickChannels) error {
	for i, gradient := range b.gradients[n] {
		in := b.values[n.inputs[0]][i].Field
		whole, err := newField(b.scratch, in.Lattice, in.Channels)
		if err != nil {
			return err
		}
		clear(whole.Data)
		for cell := range in.Cells() {
			for at, channel := range picked {
				whole.Vector(cell)[channel] = gradient.Field.Vector(cell)[at]
			}
		}
		b.add(n.inputs[0], i, whole.Data)
	}
	return nil
}

// add adds one reader's share to the gradient for a node's field.
func (b backward) add(n *node, i int, share []float32) {
	if b.gradients[n] == nil {
		b.gradients[n] = make([]wire.Value, len(b.pieces))
	}
	if sum := b.gradients[n][i].Field; sum != nil {
		kernel.Axpy(sum.Data, 1, share)
		return
	}
	value := b.values[n][i].Field
	b.gradients[n][i].Field = &raster.Field{Lattice: value.Lattice, Channels: value.Channels, Data: share}
}
