package exec

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/potts/potts/core/reader"
	"github.com/potts/potts/sdk/protocol/arena"
	"github.com/potts/potts/sdk/protocol/wire"
)

// A Batch is some pieces of a pass on their way through the nodes.
type Batch struct {
	Pieces []Piece
	First  int // where its pieces start among those of the pass
	// Scratch is for memory that is to last as long as the batch.
	Scratch *arena.Scope

	program *Program
	pass    *Pass
	values  map[*Node][]wire.Value // for each piece; the zero Value if not computed
	images  []func() (*reader.Image, error)
	valid   []func() ([]uint8, error)
	loan    *loan // of the store; nil if the pass does not use it

	mu      sync.Mutex // guards the rest, while nodes are computed at once
	scopes  map[*Node]*arena.Scope
	unsaved map[*Node]time.Duration // what a value that the store did not keep took, with its inputs
}

func (p *Program) newBatch(pass *Pass, from, to int) *Batch {
	b := &Batch{
		Pieces: pass.Pieces[from:to], First: from, Scratch: p.Host.Arena().NewScope(), program: p, pass: pass,
		values: map[*Node][]wire.Value{}, scopes: map[*Node]*arena.Scope{}, unsaved: map[*Node]time.Duration{},
	}
	for _, piece := range b.Pieces {
		b.images = append(b.images, sync.OnceValues(func() (*reader.Image, error) { return p.Reader.Open(piece.Example) }))
		b.valid = append(b.valid, sync.OnceValues(func() ([]uint8, error) { return p.Reader.Valid(piece) }))
	}
	if pass.Keep != nil {
		b.loan = p.Store.lend(b.Pieces)
	}
	return b
}

// Alone runs do on a new batch with only the i-th piece.
func (b *Batch) Alone(i int, do func(*Batch) error) error {
	single := b.program.newBatch(b.pass, b.First+i, b.First+i+1)
	defer single.release()
	return do(single)
}

// Value is a node's value for the i-th piece, once it has been evaluated.
func (b *Batch) Value(n *Node, i int) wire.Value { return b.values[n][i] }

// Image is the image that the i-th piece is of.
func (b *Batch) Image(i int) (*reader.Image, error) { return b.images[i]() }

// Valid has a byte for each pixel of the i-th piece, 0 where there is no data. It is nil if all have data.
func (b *Batch) Valid(i int) ([]uint8, error) { return b.valid[i]() }

// all lists the indices of the batch's pieces.
func (b *Batch) all() []int {
	indices := make([]int, len(b.Pieces))
	for i := range indices {
		indices[i] = i
	}
	return indices
}

// Evaluate computes the pass's targets for every piece. Other values are freed
// as soon as their last reader is done, unless the pass keeps all.
func (b *Batch) Evaluate(ctx context.Context) error { return b.evaluate(ctx, b.pass.Targets) }

func (b *Batch) evaluate(ctx context.Context, targets []*Node) error {
	order := inOrder(targets, nil)
	missing := b.missing(order, targets)
	pending := slices.DeleteFunc(order, func(n *Node) bool { return len(missing[n]) == 0 })
	compute := func(n *Node) error { return b.compute(ctx, n, missing[n]) }
	return schedule(pending, b.workers(), compute, func(n *Node, unfinished []*Node) {
		for _, input := range n.inputs {
			stillRead := slices.ContainsFunc(unfinished, func(reader *Node) bool { return slices.Contains(reader.inputs, input) })
			if !b.pass.KeepAll && !stillRead && !slices.Contains(targets, input) {
				b.drop(input)
			}
		}
	})
}

// workers is how many nodes to compute at once. That is one, unless threads are
// idle and the pieces too small for one stage to keep them busy.
func (b *Batch) workers() int {
	const smallPixels = 300_000
	if Pixels(b.Pieces) > smallPixels {
		return 1
	}
	return b.program.budget.threadsPerBatch()
}

// Pixels is the number of pixels in the pieces' frames.
func Pixels(pieces []Piece) (pixels int) {
	for _, p := range pieces {
		pixels += p.Frame.Pixels()
	}
	return pixels
}

// missing lists the pieces for which each node must be computed, and fills in the values that are known.
func (b *Batch) missing(order, targets []*Node) map[*Node][]int {
	needed := map[*Node][]bool{}
	for _, n := range order {
		needed[n] = slices.Repeat([]bool{slices.Contains(targets, n)}, len(b.Pieces))
		if b.values[n] == nil {
			b.values[n] = make([]wire.Value, len(b.Pieces))
		}
	}
	missing := map[*Node][]int{}
	for _, n := range slices.Backward(order) {
		folds, isFolded := n.operation.(heldOut)
		for i, need := range needed[n] {
			if !need || b.fillIn(n, i) {
				continue
			}
			missing[n] = append(missing[n], i)
			for at, input := range n.inputs {
				if !isFolded || folds.reads(b.Pieces[i], at) {
					needed[input][i] = true
				}
			}
		}
	}
	return missing
}

// fillIn reports whether a value is there already, or could be taken from the pass or the store.
func (b *Batch) fillIn(n *Node, i int) bool {
	value := &b.values[n][i]
	if field, given := b.pass.Given[n]; given {
		field.Frame = b.Pieces[i].Frame
		value.Field = &field
	}
	if *value == (wire.Value{}) && b.loan != nil {
		*value = b.loan.get(n, i)
	}
	return *value != wire.Value{}
}

func (b *Batch) compute(ctx context.Context, n *Node, which []int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	scope, start := b.program.Host.Arena().NewScope(), time.Now()
	values, err := n.operation.compute(ctx, b, n, which, scope)
	if err != nil {
		scope.Release()
		return err
	}
	for at, i := range which {
		b.values[n][i] = values[at]
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	cost := time.Since(start)
	for _, input := range n.inputs {
		cost += b.unsaved[input]
	}
	if b.loan == nil || !b.loan.offer(b.pass.Keep, n, computed{which, values, scope, cost}) {
		b.unsaved[n] = cost
	}
	if earlier := b.scopes[n]; earlier != nil {
		scope.Adopt(earlier)
	}
	b.scopes[n] = scope
	return nil
}

func (b *Batch) drop(n *Node) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if scope := b.scopes[n]; scope != nil {
		scope.Release()
	}
	delete(b.scopes, n)
	clear(b.values[n])
}

func (b *Batch) release() {
	for n := range b.scopes {
		b.drop(n)
	}
	b.Scratch.Release()
	if b.loan != nil {
		b.loan.end()
	}
}
