// Package crew is package parallel for work that comes as a quick run of short loops.
//
// Waking a thread can take longer than such a loop. So after a loop, its helpers stay awake for a moment and look for the next.
package crew

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// linger is how long a thread waits without sleeping: a few times what waking it would take.
const linger = 200 * time.Microsecond

// A loop is one call of [For].
type loop struct {
	do         func(worker, i int)
	n, threads int64

	seats, next, done atomic.Int64 // count the workers, the items begun and those finished
	finished          sync.WaitGroup
	failure           atomic.Pointer[func()]
}

var (
	latest  atomic.Pointer[loop]
	waiting atomic.Int64 // helpers that look at latest
)

// For calls do(worker, i) for every i in [0, n) on at most threads goroutines.
// worker is below max(threads, 1) and is never in use twice at once. A panic in do reaches the caller.
func For(threads, n int, do func(worker, i int)) {
	threads = min(threads, n)
	if threads <= 1 {
		for i := range n {
			do(0, i)
		}
		return
	}
	l := &loop{do: do, n: int64(n), threads: int64(threads)}
	l.finished.Add(n)
	latest.Store(l)
	for range l.threads - 1 - waiting.Load() {
		go help(l)
	}
	l.work(0)
	latest.CompareAndSwap(l, nil)
	await(func() bool { return l.done.Load() == l.n })
	l.finished.Wait()
	if raise := l.failure.Load(); raise != nil {
		(*raise)()
	}
}

// Spans is [For] over consecutive spans [from, to) of size items that cover [0, n).
func Spans(threads, n, size int, do func(worker, from, to int)) {
	For(threads, (n+size-1)/size, func(worker, i int) { do(worker, i*size, min((i+1)*size, n)) })
}

// help works on one loop after another, until none comes.
func help(l *loop) {
	for found := true; found; {
		if seat := l.seats.Add(1); seat < l.threads {
			l.work(int(seat))
		}
		last := l
		waiting.Add(1)
		found = await(func() bool {
			l = latest.Load()
			return l != nil && l != last
		})
		waiting.Add(-1)
	}
}

// await reports whether something became true within [linger].
func await(ready func() bool) bool {
	const looksPerYield = 256
	for start := time.Now(); time.Since(start) < linger; runtime.Gosched() {
		for range looksPerYield {
			if ready() {
				return true
			}
		}
	}
	return false
}

func (l *loop) work(worker int) {
	for i := l.next.Add(1) - 1; i < l.n; i = l.next.Add(1) - 1 {
		l.run(worker, int(i))
	}
}

func (l *loop) run(worker, i int) {
	defer func() {
		if cause := recover(); cause != nil {
			raise := func() { panic(cause) }
			l.failure.CompareAndSwap(nil, &raise)
		}
		l.finished.Done()
		l.done.Add(1)
	}()
	l.do(worker, i)
}
