package problem

import (
	"context"
	"strconv"
	"sync"

	"github.com/potts/potts/core/host"
	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/schema"
)

// Stages keeps the solvers that have been set up, so that a further problem of the same
// size takes one message to the plugin, and not three. The zero value works, and is safe for concurrent use.
type Stages struct {
	mu    sync.Mutex
	known map[stageKey]described
}

// A stageKey has the size, since a stage remembers how much room its answers take.
type stageKey struct {
	plugin              *host.Provider
	options             string
	axes, nodes, labels int
}

type described struct {
	stage  *remote.Stage
	traits *protocol.Traits
}

// mostStages bounds the memory of a program that tries ever new options.
const mostStages = 256

func (s *Stages) describe(ctx context.Context, plugin *host.Provider, t task) (*remote.Stage, *protocol.Traits, error) {
	key := stageKey{plugin, t.Solver.Options, len(t.shape), t.size.nodes, t.size.labels}
	s.mu.Lock()
	d, ok := s.known[key]
	s.mu.Unlock()
	if ok {
		return d.stage, d.traits, nil
	}
	classes := make([]string, t.size.labels)
	for i := range classes {
		classes[i] = strconv.Itoa(i)
	}
	d.stage = remote.NewStage(plugin.Info, t.Solver.Options, classes, schema.Start(plugin.Info.Parameters))
	err := plugin.Call(ctx, func(ctx context.Context, conn *remote.Conn) (err error) {
		d.traits, err = conn.Traits(ctx, d.stage)
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known == nil || len(s.known) >= mostStages {
		s.known = map[stageKey]described{}
	}
	s.known[key] = d
	return d.stage, d.traits, nil
}
