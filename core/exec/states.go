package exec

import (
	"context"
	"sync"
	"time"

	"github.com/potts/potts/core/host"
	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/sdk/protocol/arena"
)

// HeapOverhead is the memory that a process takes for each byte that it holds. The rest is garbage,
// of which the collector allows a quarter, and freed pages that the system has not yet taken back.
const HeapOverhead = 1.4

// OrdinaryStates is the part of [programBytes] that is meant for the states of fitted stages. Most pipelines need no more.
const OrdinaryStates = 16_000_000

// States are the fitted stages of one job, and the memory that they take from call to call. It is safe for concurrent use.
type States struct {
	scope *arena.Scope

	mu      sync.Mutex
	plugins map[*host.Plugin]loaded
}

// loaded is the stages that one plugin has been given.
type loaded struct {
	stages []*remote.Stage
	bytes  int
}

// NewStates returns States that hold nothing yet. They must be released.
func (e *Engine) NewStates() *States {
	return &States{scope: e.Host.Arena().NewScope(), plugins: map[*host.Plugin]loaded{}}
}

// Load returns the instance with the options and the state that a Fit found, and the traits that it then has.
func (s *States) Load(ctx context.Context, in Instance, options string, state []byte) (Instance, error) {
	fitted, err := in.Remote.Fitted(s.scope, options, state)
	if err != nil {
		return in, err
	}
	in.Remote = fitted
	return s.Add(ctx, in)
}

// Add is [States.Load] for an instance that needs no Fit. It may still keep the files that its options name.
func (s *States) Add(ctx context.Context, in Instance) (Instance, error) {
	in, err := in.Describe(ctx, in.Remote)
	if err != nil {
		return in, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.plugins[in.Plugin.Plugin]
	s.plugins[in.Plugin.Plugin] = loaded{append(before.stages, in.Remote), before.bytes + in.ResidentBytes()}
	return in, nil
}

// Bytes is the memory that they take beyond [OrdinaryStates].
func (s *States) Bytes() (bytes int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, in := range s.plugins {
		bytes += in.bytes
	}
	return max(bytes-OrdinaryStates, 0)
}

// Release frees the states, and has each plugin that keeps much for them let it go.
func (s *States) Release() {
	const patience = 5 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	s.mu.Lock()
	defer s.mu.Unlock()
	for plugin, in := range s.plugins {
		// A plugin that has ended holds nothing, and a call would start it again.
		if in.bytes > OrdinaryStates && plugin.Running() {
			_ = plugin.Call(ctx, func(ctx context.Context, conn *remote.Conn) error { return conn.Forget(ctx, in.stages) })
		}
	}
	clear(s.plugins)
	s.scope.Release()
}

// ResidentBytes is the memory that the instance takes from call to call once it is fitted: its state in the
// model and in shared memory, and what its plugin makes of that. Before Fit, it is what the traits foretell.
func (in Instance) ResidentBytes() int {
	state := len(in.Remote.State)
	if in.Remote.State == nil {
		state = int(in.Traits.StateSize)
	}
	state += len(in.Remote.Options) // which hold the content of the files that they name
	inPlugin := int(in.Traits.Resident)
	if inPlugin == 0 {
		inPlugin = state
	}
	return state + int(HeapOverhead*float64(state+inPlugin))
}
