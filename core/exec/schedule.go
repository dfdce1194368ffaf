package exec

import (
	"cmp"
	"slices"
	"sync"

	"github.com/potts/potts/sdk/parallel"
)

// schedule computes nodes that are listed after their inputs. Each worker takes
// the first whose inputs are finished, so a single one goes through them in order.
// finish is called for one node at a time. Of several errors, the earliest node's is returned.
func schedule(nodes []*Node, workers int, compute func(*Node) error, finish func(n *Node, unfinished []*Node)) error {
	var (
		mu                  sync.Mutex
		changed             = sync.NewCond(&mu)
		waiting, unfinished = slices.Clone(nodes), slices.Clone(nodes)
		failures            = make([]error, len(nodes))
	)
	ready := func(n *Node) bool {
		return !slices.ContainsFunc(n.inputs, func(input *Node) bool { return slices.Contains(unfinished, input) })
	}
	take := func() *Node {
		mu.Lock()
		defer mu.Unlock()
		for ; len(waiting) > 0; changed.Wait() {
			if i := slices.IndexFunc(waiting, ready); i >= 0 {
				n := waiting[i]
				waiting = slices.Delete(waiting, i, i+1)
				return n
			}
		}
		return nil
	}
	run := func(n *Node) {
		succeeded := false
		defer func() { // also on a panic, which would leave the others waiting
			mu.Lock()
			defer mu.Unlock()
			defer changed.Broadcast()
			if !succeeded {
				waiting = nil
				return
			}
			unfinished = slices.DeleteFunc(unfinished, func(other *Node) bool { return other == n })
			finish(n, unfinished)
		}()
		err := compute(n)
		failures[slices.Index(nodes, n)], succeeded = err, err == nil
	}
	parallel.For(workers, min(workers, len(nodes)), func(_, _ int) {
		for n := take(); n != nil; n = take() {
			run(n)
		}
	})
	return cmp.Or(failures...)
}
