package exec

import (
	"context"
	"fmt"
	"sync"
)

// programBytes is what the host and its plugins take before they hold any data.
const programBytes = 140_000_000

// Overhead is the memory that computing takes for each byte of fields and declared scratch. The rest
// is garbage, gaps in the shared memory, and the scratch that idle plugins keep for their next call.
const Overhead = 1.6

// A budget lets batches start as threads and memory become free. One batch may
// always run, so nothing waits for ever; [Engine.Spare] says beforehand whether it will fit.
type budget struct {
	threads int
	store   *Store

	mu      sync.Mutex
	changed sync.Cond
	free    int // bytes that are neither reserved nor in a batch
	batches int // that hold their memory
	running int // of those, the ones that are still computing
}

func newBudget(threads, memory int, store *Store) *budget {
	b := &budget{threads: threads, store: store, free: memory - programBytes}
	b.changed.L = &b.mu
	return b
}

// admit waits until a batch of that size may start.
func (b *budget) admit(ctx context.Context, bytes int) error {
	defer context.AfterFunc(ctx, func() { b.update(func() {}) })()
	b.mu.Lock()
	defer b.mu.Unlock()
	for ctx.Err() == nil && b.batches > 0 && (b.batches >= b.threads || bytes > b.free-b.store.Size()) {
		b.changed.Wait()
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	b.free, b.batches, b.running = b.free-bytes, b.batches+1, b.running+1
	return nil
}

func (b *budget) computed() { b.update(func() { b.running-- }) }
func (b *budget) release(bytes int) {
	b.update(func() { b.free, b.batches = b.free+bytes, b.batches-1 })
}

func (b *budget) update(change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
	b.changed.Broadcast()
}

// threadsPerBatch shares out the threads that no other batch is using.
func (b *budget) threadsPerBatch() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return max(b.threads/max(b.running, 1), 1)
}

// Admit waits until work of that size, which is no batch of a program, may start beside those that are running.
func (e *Engine) Admit(ctx context.Context, bytes int) (release func(), err error) {
	if err := e.budget.admit(ctx, bytes); err != nil {
		return nil, err
	}
	e.MakeRoom(bytes)
	return func() {
		e.budget.computed()
		e.budget.release(bytes)
	}, nil
}

// Reserve sets memory aside from the batches until release is called.
func (e *Engine) Reserve(bytes int) (release func()) {
	e.budget.update(func() { e.budget.free -= bytes })
	return sync.OnceFunc(func() { e.budget.update(func() { e.budget.free += bytes }) })
}

// Spare is the memory that is left once a job has the bytes that it cannot do
// without. If they don't fit, the error says what budget would do.
func (e *Engine) Spare(job string, bytes int) (int, error) {
	if needed := programBytes + bytes; needed > e.Memory {
		return 0, &MemoryError{Job: job, Needed: needed, Budget: e.Memory}
	}
	return e.Memory - programBytes - bytes, nil
}

// A MemoryError refuses a job that would not keep to the budget.
type MemoryError struct {
	Job            string
	Needed, Budget int // bytes
}

func (e *MemoryError) Error() string {
	const megabyte, step = 1_000_000, 10
	needed := (e.Needed/megabyte/step + 1) * step
	return fmt.Sprintf("%s needs %d MB of memory, and the budget is %d MB; raise it with --memory %dMB", e.Job, needed, e.Budget/megabyte, needed)
}

// MakeRoom gives unused shared memory back to the system, if that many bytes would not fit beside it.
func (e *Engine) MakeRoom(bytes int) {
	if _, peak := e.Host.Arena().Usage(); programBytes+peak+bytes > e.Memory {
		e.Host.Arena().Trim()
	}
}
