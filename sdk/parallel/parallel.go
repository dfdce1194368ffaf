// Package parallel spreads a loop over threads.
//
// Results must not depend on the thread count. So split work into pieces whose
// bounds depend on the data alone, let each piece write its own slot, and add
// the slots up in order afterwards.
package parallel

import (
	"sync"
	"sync/atomic"
)

// For calls do(worker, i) for every i in [0, n) on at most threads goroutines.
// worker is below max(threads, 1) and is never in use twice at once, so it can
// index scratch space. A panic in do reaches the caller.
func For(threads, n int, do func(worker, i int)) {
	threads = min(threads, n)
	if threads <= 1 {
		for i := range n {
			do(0, i)
		}
		return
	}
	var (
		next    atomic.Int64
		workers sync.WaitGroup
		failure atomic.Pointer[func()]
	)
	work := func(worker int) {
		defer func() {
			if cause := recover(); cause != nil {
				raise := func() { panic(cause) }
				failure.CompareAndSwap(nil, &raise)
				next.Store(int64(n))
			}
		}()
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			do(worker, i)
		}
	}
	for worker := 1; worker < threads; worker++ {
		workers.Go(func() { work(worker) })
	}
	work(0)
	workers.Wait()
	if raise := failure.Load(); raise != nil {
		(*raise)()
	}
}

// Spans is [For] over consecutive spans [from, to) of size items that cover [0, n).
func Spans(threads, n, size int, do func(worker, from, to int)) {
	For(threads, (n+size-1)/size, func(worker, i int) {
		do(worker, i*size, min((i+1)*size, n))
	})
}
