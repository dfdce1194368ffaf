// Package exec computes the outputs of a pipeline's stages over pieces of images.
//
// A node is one use of a stage's output, such as a classifier as it was fitted
// alone, or without one fold. A pass takes batches of pieces through the nodes
// that it needs, several batches at once. Any number of passes may run at the same
// time, and share the engine's threads and memory. No result depends on how pieces
// are batched, and nothing here knows what a label means.
package exec

import (
	"github.com/potts/potts/core/host"
	"github.com/potts/potts/core/reader"
)

// DefaultMemory is the budget unless users set one.
const DefaultMemory = 3 << 30

// Config is what an engine runs on.
type Config struct {
	Host    *host.Host
	Threads int
	Memory  int // bytes, over all processes
	// Progress is told how far each task has come, from any goroutine. It may be nil.
	Progress func(task string, done, total int)
	// KeepFields keeps features in the store from one job to the next.
	KeepFields bool
}

// An Engine runs passes. It is safe for concurrent use.
type Engine struct {
	Config
	Store  *Store
	budget *budget
}

// A Piece is one view of an example.
type Piece = reader.Piece

// NewEngine returns an engine with an empty store.
func NewEngine(config Config) *Engine {
	store := newStore(config.Host.Arena())
	return &Engine{Config: config, Store: store, budget: newBudget(config.Threads, config.Memory, store)}
}

// Report tells [Config].Progress how far a task has come.
func (e *Engine) Report(task string, done, total int) {
	if e.Progress != nil {
		e.Progress(task, done, total)
	}
}
