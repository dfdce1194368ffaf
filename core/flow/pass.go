package flow

import (
	"context"
	"fmt"
	"iter"
	"runtime/debug"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/potts/potts/sdk/protocol/wire"
)

// batchBytes is about how much a batch of several pieces may compute. More would
// save little in calls, and fall out of the processor's cache.
const batchBytes = 32 << 20

// A job is the pieces [from, to) of a pass, and the memory that they need.
type job struct{ from, to, bytes int }

// jobs cuts the pieces into batches for computing the targets.
func (p pass[T]) jobs() []job {
	f, pieces, targets := p.flow, p.pieces, p.targets
	most := len(pieces)
	if f.Threads > 1 {
		most = (len(pieces) + 2*f.Threads - 1) / (2 * f.Threads)
	}
	order := inOrder(targets)
	var jobs []job
	for i, one := range pieces {
		bytes := int(f.footprint(f.unknown(order, targets, one)) * float64(one.frame.Pixels()))
		if p.extra != nil {
			bytes += p.extra[i]
		}
		if last := len(jobs) - 1; last >= 0 && i-jobs[last].from < most && jobs[last].bytes+bytes <= batchBytes {
			jobs[last].to, jobs[last].bytes = i+1, jobs[last].bytes+bytes
		} else {
			jobs = append(jobs, job{i, i + 1, bytes})
		}
	}
	return jobs
}

// unknown keeps those of the nodes that the memo does not spare computing for a piece.
func (f *Flow) unknown(order, targets []*node, p piece) []*node {
	if f.memo == nil {
		return order
	}
	var found []*node
	var visit func([]*node)
	visit = func(nodes []*node) {
		for _, n := range nodes {
			if !slices.Contains(found, n) && f.memo.get(n, p) == (wire.Value{}) {
				visit(n.inputs)
				found = append(found, n)
			}
		}
	}
	visit(targets)
	return found
}

// threadsPerBatch shares out the threads that no other batch is using.
func (f *Flow) threadsPerBatch() int { return max(f.Threads/max(int(f.active.Load()), 1), 1) }

// A pass takes pieces through the targets, and makes a T of each batch.
type pass[T any] struct {
	flow    *Flow
	pieces  []piece
	targets []*node
	do      func(context.Context, *batch) (T, error)
	// lend keeps a batch's values until its T has been consumed.
	lend  bool
	extra []int  // bytes that do needs for each piece, beyond the nodes' values
	task  string // if set, the progress bar to move
}

// outcome is what became of one batch.
type outcome[T any] struct {
	value T
	err   error
	done  func()
}

// results yields each batch's T in order, while working ahead on the next.
func (p pass[T]) results(ctx context.Context) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		starting, stop := context.WithCancel(ctx)
		jobs := p.jobs()
		outcomes := make(chan chan outcome[T], len(jobs))
		// Stopping only starts no more batches: a call that was cancelled would forfeit its memory.
		go p.dispatch(starting, ctx, jobs, outcomes)
		defer func() {
			stop()
			for pending := range outcomes {
				(<-pending).done()
			}
		}()
		for _, j := range jobs {
			pending, started := <-outcomes
			if !started {
				yield(*new(T), context.Cause(ctx))
				return
			}
			o := <-pending
			if p.task != "" {
				p.flow.progress(p.task, j.to-1, len(p.pieces))
			}
			more := yield(o.value, o.err)
			if o.done(); !more || o.err != nil {
				return
			}
		}
	}
}

// dispatch starts each job once a thread and its memory are free.
func (p pass[T]) dispatch(starting, running context.Context, jobs []job, outcomes chan<- chan outcome[T]) {
	defer close(outcomes)
	f := p.flow
	threads, memory := semaphore.NewWeighted(int64(f.Threads)), semaphore.NewWeighted(int64(f.working))
	for _, j := range jobs {
		bytes := int64(min(j.bytes, f.working))
		if threads.Acquire(starting, 1) != nil || memory.Acquire(starting, bytes) != nil {
			return
		}
		pending, b := make(chan outcome[T], 1), f.newBatch(p.pieces[j.from:j.to], j.from)
		outcomes <- pending
		f.active.Add(1)
		done := sync.OnceFunc(func() {
			b.release()
			memory.Release(bytes)
			threads.Release(1)
		})
		go func() {
			value, err := p.guarded(running, b)
			if f.active.Add(-1); !p.lend {
				done()
			}
			pending <- outcome[T]{value, err, done}
		}()
	}
}

// guarded turns a panic into an error, so that the host still shuts its plugins down.
func (p pass[T]) guarded(ctx context.Context, b *batch) (value T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error on %s: %v\n\n%s", b.pieces[0].example.Name, cause, debug.Stack())
		}
	}()
	return p.do(ctx, b)
}

// each runs do on every batch, several at once, and returns the first error in the pieces' order.
func (f *Flow) each(ctx context.Context, pieces []piece, targets []*node, do func(context.Context, *batch) error) error {
	all := pass[struct{}]{flow: f, pieces: pieces, targets: targets, do: func(ctx context.Context, b *batch) (struct{}, error) {
		return struct{}{}, do(ctx, b)
	}}
	for _, err := range all.results(ctx) {
		if err != nil {
			return err
		}
	}
	return nil
}
