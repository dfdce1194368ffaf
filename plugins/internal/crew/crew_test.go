package crew

import (
	"sync"
	"sync/atomic"
	"testing"
)

func TestLoopsAtOnceVisitEachItemOnceAndKeepWorkersApart(t *testing.T) {
	var callers sync.WaitGroup
	for threads := 1; threads <= 4; threads++ {
		callers.Go(func() {
			for n := range 200 {
				visits, busy := make([]int, n), make([]atomic.Bool, threads)
				Spans(threads, n, 3, func(worker, from, to int) {
					if busy[worker].Swap(true) {
						t.Errorf("worker %d is in use twice", worker)
					}
					for i := from; i < to; i++ {
						visits[i]++
					}
					busy[worker].Store(false)
				})
				for i, count := range visits {
					if count != 1 {
						t.Errorf("item %d of %d had %d visits", i, n, count)
					}
				}
			}
		})
	}
	callers.Wait()
}

func TestAPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "fault" {
			t.Errorf("recovered %v", cause)
		}
	}()
	For(3, 50, func(_, i int) {
		if i == 40 {
			panic("fault")
		}
	})
}
