package potts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/potts/potts/core/cache"
	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/host"
	"github.com/potts/potts/core/problem"
)

// DefaultMemory is the memory budget unless [Options] has another.
const DefaultMemory = exec.DefaultMemory

// Options configure an engine. The zero value works. No result depends on any of them but Plugins.
type Options struct {
	// Plugins are folders of further potts-plugin-* programs.
	Plugins []string
	// Threads is how many processors to use; 0 for all.
	Threads int
	// Memory is the budget in bytes, over the engine and its plugins; 0 for [DefaultMemory].
	// Work that would not keep to it is refused with a [MemoryError].
	Memory int
	Cache  Caching
	// Progress is told how far each task has come, from any goroutine. It may be nil.
	Progress func(task string, done, total int)
}

// Caching says where the results of one training are kept for the next.
type Caching int

const (
	// CacheInMemory keeps fitted stages and computed features in the engine. Training
	// again with other labels then recomputes no feature that ignores them.
	CacheInMemory Caching = iota
	// CacheOnDisk keeps fitted stages and whole runs in the user's cache folder, as the potts command does.
	CacheOnDisk
	// NoCache keeps nothing.
	NoCache
)

// A MemoryError refuses work that would not keep to the budget, and says what it needs.
type MemoryError = exec.MemoryError

// ErrClosed is the error of calls on an engine that has been closed.
var ErrClosed = errors.New("the potts engine is closed")

// An Engine is a set of running plugins, with the threads and memory that they share.
type Engine struct {
	core     *exec.Engine
	disk     *cache.Cache  // nil unless results are kept on disk
	memory   *cache.Memory // nil unless they are kept in memory
	training chan struct{} // held by the one training that may run, since it uses every thread
	solvers  problem.Stages

	life  context.Context
	end   context.CancelFunc
	mu    sync.Mutex // orders the start of a call and the end of life
	calls sync.WaitGroup
}

// Start finds the plugins. Each is started when it is first needed, and runs until [Engine.Close].
func Start(ctx context.Context, options Options) (*Engine, error) {
	if options.Threads < 0 || options.Memory < 0 {
		return nil, fmt.Errorf("threads and memory cannot be negative, and are %d and %d", options.Threads, options.Memory)
	}
	config := exec.Config{
		Threads: cmp.Or(options.Threads, runtime.GOMAXPROCS(0)), Memory: cmp.Or(options.Memory, DefaultMemory),
		Progress: options.Progress, KeepFields: options.Cache == CacheInMemory,
	}
	e := &Engine{training: make(chan struct{}, 1)}
	var err error
	switch options.Cache {
	case CacheInMemory:
		const share = 32 // fitted stages are small beside their fields
		e.memory = &cache.Memory{Limit: config.Memory / share}
	case CacheOnDisk:
		e.disk, err = cache.InFolder(host.CacheDir())
	}
	if err != nil {
		return nil, err
	}
	config.Host, err = host.Open(ctx, host.Config{Folders: options.Plugins, Threads: config.Threads, Memory: config.Memory})
	if err != nil {
		return nil, err
	}
	e.core = exec.NewEngine(config)
	e.life, e.end = context.WithCancel(context.Background())
	return e, nil
}

// Close cancels the calls that are running, waits for them, and ends the plugins.
// The engine's models can still be saved afterwards.
func (e *Engine) Close() {
	e.mu.Lock()
	e.end()
	e.mu.Unlock()
	e.calls.Wait()
	e.core.Host.Close()
}

// call runs work, unless the engine is closed. Close waits for it, as it unmaps the memory that work uses.
func call[T any](ctx context.Context, e *Engine, work func(context.Context) (T, error)) (T, error) {
	var none T
	e.mu.Lock()
	if e.life.Err() != nil {
		e.mu.Unlock()
		return none, ErrClosed
	}
	e.calls.Add(1)
	e.mu.Unlock()
	defer e.calls.Done()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(e.life, cancel)()
	result, err := work(ctx)
	if err != nil && e.life.Err() != nil {
		return none, ErrClosed
	}
	return result, err
}

// callAlone is [call] for work that trains, which waits for any other such work to end.
func callAlone[T any](ctx context.Context, e *Engine, work func(context.Context) (T, error)) (T, error) {
	return call(ctx, e, func(ctx context.Context) (none T, err error) {
		select {
		case e.training <- struct{}{}:
			defer func() { <-e.training }()
			return work(ctx)
		case <-ctx.Done():
			return none, ctx.Err()
		}
	})
}
