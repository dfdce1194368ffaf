package exec

import (
	"context"
	"fmt"
	"iter"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
)

// A Pass takes pieces through the targets.
type Pass struct {
	Pieces  []Piece
	Targets []*Node

	Parameters Parameters  // of the joint steps
	Want       energy.Want // of the solver
	// Given has fields that are the same for every piece, and are not computed.
	Given map[*Node]raster.Field
	// Keep says what to put in the store. If it is nil, the store is not read either.
	Keep *Keeping
	// KeepAll keeps every value for as long as its batch, as a backward pass needs.
	KeepAll bool

	// Allow, if set, is asked before the pass starts whether its largest batch may take so many bytes.
	Allow func(bytes int) error

	Extra []int  // bytes that each piece needs beyond the nodes' values
	Task  string // if set, the progress bar to move
}

// BatchBytes is about how much a batch of several pieces may compute. More would
// save little in calls, and fall out of the processor's cache.
const BatchBytes = 50 << 20

// A span is the pieces [from, to) of a pass, and the memory that they need.
type span struct{ from, to, bytes int }

// spans cuts a pass into batches.
func (p *Program) spans(pass *Pass) []span {
	most := len(pass.Pieces)
	if p.Threads > 1 {
		most = (len(pass.Pieces) + 2*p.Threads - 1) / (2 * p.Threads)
	}
	var spans []span
	for i, piece := range pass.Pieces {
		bytes := int(Overhead * footprint(p.unknown(pass, piece)) * float64(piece.Frame.Pixels()))
		if pass.Extra != nil {
			bytes += pass.Extra[i]
		}
		if last := len(spans) - 1; last >= 0 && i-spans[last].from < most && spans[last].bytes+bytes <= BatchBytes {
			spans[last].to, spans[last].bytes = i+1, spans[last].bytes+bytes
		} else {
			spans = append(spans, span{i, i + 1, bytes})
		}
	}
	return spans
}

// unknown lists the nodes that a pass will have to compute for a piece.
func (p *Program) unknown(pass *Pass, piece Piece) []*Node {
	var stored pieceKey
	if pass.Keep != nil {
		stored = keyOf(piece)
	}
	return inOrder(pass.Targets, func(n *Node) bool {
		_, given := pass.Given[n]
		return given || pass.Keep != nil && p.Store.has(n, stored)
	})
}

// An outcome is what became of one batch.
type outcome[T any] struct {
	value   T
	err     error
	release func()
}

// Each runs do on every batch, several at once, and returns the first error in the pieces' order.
func (p *Program) Each(ctx context.Context, pass Pass, do func(context.Context, *Batch) error) error {
	for _, err := range Results(ctx, p, pass, func(ctx context.Context, b *Batch) (struct{}, error) { return struct{}{}, do(ctx, b) }) {
		if err != nil {
			return err
		}
	}
	return nil
}

// Results yields what do makes of each batch, in order, while working ahead on the next.
// A batch is released as soon as do returns.
func Results[T any](ctx context.Context, p *Program, pass Pass, do func(context.Context, *Batch) (T, error)) iter.Seq2[T, error] {
	return worker[T]{p, &pass, do, false}.results(ctx)
}

// Borrow is [Results] for values that point into their batch, which lasts until the next is asked for.
func Borrow[T any](ctx context.Context, p *Program, pass Pass, do func(context.Context, *Batch) (T, error)) iter.Seq2[T, error] {
	return worker[T]{p, &pass, do, true}.results(ctx)
}

type worker[T any] struct {
	program *Program
	pass    *Pass
	do      func(context.Context, *Batch) (T, error)
	lends   bool
}

func (w worker[T]) results(ctx context.Context) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		spans := w.program.spans(w.pass)
		if w.pass.Allow != nil && spans != nil {
			if err := w.pass.Allow(slices.MaxFunc(spans, func(a, b span) int { return a.bytes - b.bytes }).bytes); err != nil {
				yield(*new(T), err)
				return
			}
		}
		starting, stop := context.WithCancel(ctx)
		outcomes := make(chan chan outcome[T], len(spans))
		// Stopping only starts no more batches: a call that was cancelled would forfeit its memory.
		go w.dispatch(starting, ctx, spans, outcomes)
		defer func() {
			stop()
			for pending := range outcomes {
				(<-pending).release()
			}
		}()
		for _, s := range spans {
			pending, started := <-outcomes
			if !started {
				yield(*new(T), context.Cause(ctx))
				return
			}
			o := <-pending
			if w.pass.Task != "" {
				w.program.Report(w.pass.Task, s.to-1, len(w.pass.Pieces))
			}
			more := yield(o.value, o.err)
			o.release()
			if !more || o.err != nil {
				return
			}
		}
	}
}

// dispatch starts each batch once a thread and its memory are free.
func (w worker[T]) dispatch(starting, running context.Context, spans []span, outcomes chan<- chan outcome[T]) {
	defer close(outcomes)
	budget := w.program.budget
	for _, s := range spans {
		if budget.admit(starting, s.bytes) != nil {
			return
		}
		pending, b := make(chan outcome[T], 1), w.program.newBatch(w.pass, s.from, s.to)
		outcomes <- pending
		release := sync.OnceFunc(func() {
			b.release()
			budget.release(s.bytes)
		})
		go func() {
			value, err := w.guarded(running, b)
			budget.computed()
			if !w.lends {
				release()
			}
			pending <- outcome[T]{value, err, release}
		}()
	}
}

// guarded turns a panic into an error, so that the host still shuts its plugins down.
func (w worker[T]) guarded(ctx context.Context, b *Batch) (value T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error on %s: %v\n\n%s", b.Pieces[0].Example.Name, cause, debug.Stack())
		}
	}()
	return w.do(ctx, b)
}
