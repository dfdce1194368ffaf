package flow

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/protocol/arena"
	"github.com/potts/potts/sdk/protocol/wire"
)

// A batch is some pieces on their way through the nodes.
type batch struct {
	flow   *Flow
	pieces []piece
	first  int // where its pieces start among those of the pass

	trial   map[*stage][][]float64 // parameters that a learner is trying
	want    energy.Want            // of the solver
	keepAll bool                   // Backward will need every value

	values  map[*node][]wire.Value // for each piece; the zero Value if not computed
	mu      sync.Mutex             // guards scopes and unsaved while nodes are computed at once
	scopes  map[*node]*arena.Scope
	unsaved map[*node]time.Duration // what a value that the memo did not keep took, with its inputs
	scratch *arena.Scope
}

func (f *Flow) newBatch(pieces []piece, first int) *batch {
	return &batch{
		flow: f, pieces: pieces, first: first,
		values: map[*node][]wire.Value{}, scopes: map[*node]*arena.Scope{}, unsaved: map[*node]time.Duration{},
		scratch: f.Host.Arena().NewScope(),
	}
}

func (b *batch) parameters(s *stage) [][]float64 {
	if values, ok := b.trial[s]; ok {
		return values
	}
	return s.learned
}

// all lists the indices of the batch's pieces.
func (b *batch) all() []int { return upTo(len(b.pieces)) }

// evaluate computes the targets' values for every piece. Other values are
// freed as soon as their last reader is done.
func (b *batch) evaluate(ctx context.Context, targets ...*node) error {
	order := inOrder(targets)
	missing := b.missing(order, targets)
	pending := slices.DeleteFunc(order, func(n *node) bool { return len(missing[n]) == 0 })
	return schedule(pending, b.workers(), func(n *node) error { return b.compute(ctx, n, missing[n]) }, func(n *node, unfinished []*node) {
		for _, input := range n.inputs {
			stillRead := slices.ContainsFunc(unfinished, func(reader *node) bool { return slices.Contains(reader.inputs, input) })
			if !b.keepAll && !stillRead && !slices.Contains(targets, input) {
				b.drop(input)
			}
		}
	})
}

// workers is how many nodes to compute at once. That is one, unless threads are
// idle and the pieces too small for one stage to keep them busy.
func (b *batch) workers() int {
	const smallPixels = 300_000
	if sum(pixelsOf(b.pieces)) > smallPixels {
		return 1
	}
	return b.flow.threadsPerBatch()
}

// missing lists the pieces for which each node must be computed, and takes
// from the memo what need not be.
func (b *batch) missing(order, targets []*node) map[*node][]int {
	needed := map[*node][]bool{}
	for _, n := range order {
		needed[n] = slices.Repeat([]bool{slices.Contains(targets, n)}, len(b.pieces))
		if b.values[n] == nil {
			b.values[n] = make([]wire.Value, len(b.pieces))
		}
	}
	missing := map[*node][]int{}
	for _, n := range slices.Backward(order) {
		folds, isFolded := n.operation.(partition)
		values := b.values[n]
		for i, need := range needed[n] {
			if need && values[i] == (wire.Value{}) {
				values[i] = b.flow.memo.get(n, b.pieces[i])
			}
			if !need || values[i] != (wire.Value{}) {
				continue
			}
			missing[n] = append(missing[n], i)
			for at, input := range n.inputs {
				if !isFolded || folds.reads(b.pieces[i], at) {
					needed[input][i] = true
				}
			}
		}
	}
	return missing
}

func (b *batch) compute(ctx context.Context, n *node, which []int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	scope, start := b.flow.Host.Arena().NewScope(), time.Now()
	values, err := n.compute(ctx, b, n, which, scope)
	if err != nil {
		scope.Release()
		return err
	}
	pieces := make([]piece, len(which))
	for at, i := range which {
		b.values[n][i], pieces[at] = values[at], b.pieces[i]
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	cost := time.Since(start)
	for _, input := range n.inputs {
		cost += b.unsaved[input]
	}
	if !b.flow.memo.offer(n, pieces, values, scope, cost) {
		b.unsaved[n] = cost
	}
	if earlier := b.scopes[n]; earlier != nil {
		scope.Adopt(earlier)
	}
	b.scopes[n] = scope
	return nil
}

func (b *batch) drop(n *node) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if scope := b.scopes[n]; scope != nil {
		scope.Release()
	}
	delete(b.scopes, n)
	clear(b.values[n])
}

func (b *batch) release() {
	for n := range b.scopes {
		b.drop(n)
	}
	b.scratch.Release()
}
