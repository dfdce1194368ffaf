package serve

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"github.com/potts/potts/sdk/protocol"
)

// idleShare is the part of the budget that a plugin may keep for its next call. The host
// counts a stage's scratch only while it computes, and then gives that room to other plugins.
const idleShare = 32

// A frugal server gives its heap back to the system when it has too much at the end of a Fit, or as it falls idle.
type frugal struct {
	protocol.StagesServer
	allowance int

	mu    sync.Mutex
	calls int // in progress
	kept  int // what was left after it last gave back, and so is in use
}

func newFrugal(server protocol.StagesServer, budget int) *frugal {
	return &frugal{StagesServer: server, allowance: budget / idleShare, kept: heapBytes()}
}

func (f *frugal) Describe(ctx context.Context, request *protocol.DescribeRequest) (*protocol.Description, error) {
	description, err := f.StagesServer.Describe(ctx, request)
	if len(request.Forget) > 0 {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.giveBack()
	}
	return description, err
}

func (f *frugal) Fit(stream protocol.Stages_FitServer) error {
	defer f.busy()()
	return f.StagesServer.Fit(fitStream{stream, f})
}

// A fitStream gives the heap back before the reply, even during other calls. What a Fit holds
// is the largest thing in a run, and the host hands that memory to the next as soon as it has the reply.
type fitStream struct {
	protocol.Stages_FitServer
	server *frugal
}

func (s fitStream) Send(message *protocol.PluginMessage) error {
	if message.GetReply() != nil {
		s.server.mu.Lock()
		s.server.giveBackExcess()
		s.server.mu.Unlock()
	}
	return s.Stages_FitServer.Send(message)
}

func (f *frugal) Forward(stream protocol.Stages_ForwardServer) error {
	defer f.busy()()
	return f.StagesServer.Forward(stream)
}

func (f *frugal) Backward(stream protocol.Stages_BackwardServer) error {
	defer f.busy()()
	return f.StagesServer.Backward(stream)
}

// busy counts a call until done is called.
func (f *frugal) busy() (done func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.calls++
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.calls--
		if f.calls == 0 {
			f.giveBackExcess()
		}
	}
}

// giveBackExcess needs f.mu to be held.
func (f *frugal) giveBackExcess() {
	if heapBytes() > f.kept+f.allowance {
		f.giveBack()
	}
}

// giveBack needs f.mu to be held.
func (f *frugal) giveBack() {
	runtime.GC() // a sync.Pool lasts for two collections
	debug.FreeOSMemory()
	if left := heapBytes(); f.calls == 0 || left < f.kept { // or it would count the scratch of running calls
		f.kept = left
	}
}

// heapBytes is what the runtime has taken from the system and not given back.
func heapBytes() int {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return int(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}
