package serve

import (
	"runtime/debug"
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

func (h *hoarder) Fit(stream protocol.Stages_FitServer) error {
	h.pool.Put(new(make([]byte, h.scratch)))
	return stream.Send(&protocol.PluginMessage{Message: &protocol.PluginMessage_Reply{Reply: &protocol.Reply{}}})
}

// A gauge notes the size of the heap when a message is sent.
type gauge struct {
	protocol.Stages_FitServer
	bytes int
}

func (g *gauge) Send(*protocol.PluginMessage) error {
	g.bytes = heapBytes()
	return nil
}

func TestAFitsMemoryIsBackBeforeItsReplyThoughAnotherCallRuns(t *testing.T) {
	const scratch = 200 << 20
	debug.FreeOSMemory()
	server, before, atReply := newFrugal(&hoarder{scratch: scratch}, scratch), heapBytes(), &gauge{}
	defer server.busy()()
	if err := server.Fit(atReply); err != nil {
		t.Fatal(err)
	}
	if kept := atReply.bytes - before; atReply.bytes == 0 || kept > scratch/2 {
		t.Errorf("it replied with %d MB of %d", kept>>20, scratch>>20)
	}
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
