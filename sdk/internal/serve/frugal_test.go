package serve

import (
	"sync"
	"testing"

	"github.com/potts/potts/sdk/protocol"
)

// A hoarder keeps its scratch in a pool, as stages do.
type hoarder struct {
	protocol.UnimplementedStagesServer
	scratch int
	pool    sync.Pool
}

func (h *hoarder) Forward(protocol.Stages_ForwardServer) error {
	h.pool.Put(new(make([]byte, h.scratch)))
	return nil
}

func TestAnIdlePluginKeepsOnlyItsShareOfTheBudget(t *testing.T) {
	const scratch = 200 << 20
	for _, c := range []struct {
		budget int
		keeps  bool
	}{{scratch * idleShare / 2, false}, {scratch * idleShare * 2, true}} {
		server, before := newFrugal(&hoarder{scratch: scratch}, c.budget), heapBytes()
		if err := server.Forward(nil); err != nil {
			t.Fatal(err)
		}
		if kept := heapBytes() - before; kept > scratch/2 != c.keeps {
			t.Errorf("with a budget of %d MB it kept %d MB of %d", c.budget>>20, kept>>20, scratch>>20)
		}
	}
}
