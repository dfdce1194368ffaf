package exec

import (
	"errors"
	"slices"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

func TestScheduleRunsEachNodeOnceAfterItsInputs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		nodes := []*Node{{}}
		for range rapid.IntRange(0, 12).Draw(t, "nodes") {
			nodes = append(nodes, &Node{inputs: rapid.SliceOfN(rapid.SampledFrom(nodes), 0, 3).Draw(t, "inputs")})
		}
		workers, failing := rapid.IntRange(1, 4).Draw(t, "workers"), rapid.IntRange(0, 2*len(nodes)).Draw(t, "failing")
		var mu sync.Mutex
		var computed []*Node
		failure := errors.New("failed")
		err := schedule(nodes, workers, func(n *Node) error {
			mu.Lock()
			defer mu.Unlock()
			if slices.Contains(computed, n) || slices.ContainsFunc(n.inputs, func(in *Node) bool { return !slices.Contains(computed, in) }) {
				return errors.New("a node ran twice, or before an input")
			}
			if slices.Index(nodes, n) == failing {
				return failure
			}
			computed = append(computed, n)
			return nil
		}, func(*Node, []*Node) {})
		switch {
		case failing < len(nodes):
			if !errors.Is(err, failure) {
				t.Fatalf("got %v, and not the node's error", err)
			}
		case err != nil || len(computed) != len(nodes) || workers == 1 && !slices.Equal(computed, nodes):
			t.Fatalf("%d of %d nodes ran, with %v", len(computed), len(nodes), err)
		}
	})
}
