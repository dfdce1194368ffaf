// Package host finds plugins, and keeps them running for as long as they are needed.
//
// A plugin holds nothing that cannot be sent again. So it is started on first
// use, started again if it dies, and killed without ceremony at the end.
package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/potts/potts/core/host/launch"
	"github.com/potts/potts/core/host/limits"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/arena"
)

// Config says where plugins are, beyond the usual places, and how they run.
type Config struct {
	Folders []string
	Threads int // for each plugin; 0 for all processors
	Memory  int // the budget of all processes together, which bounds the garbage that plugins keep; 0 for none
}

// A Host is a set of plugins and the memory that they share. It is safe for concurrent use.
type Host struct {
	options launch.Options
	plugins []*Plugin
	stages  atomic.Pointer[[]*Provider] // replaced by retry
	retry   func()                      // asks, once, the plugins that had failed before Open
	startup stopwatch

	life  context.Context // of the processes
	end   context.CancelCauseFunc
	close sync.Once
}

// Open finds the executables named potts-plugin-* beside this program, in the
// folders, and in those of POTTS_PLUGIN_PATH. It starts only the ones whose
// descriptions it does not remember. A broken plugin is no error; see [Plugin].Err.
//
// A failure can take seconds to show. So a plugin that failed when it was last asked is
// not asked again until a stage is missing or [Host.Plugins] is called; ctx cancels that too.
func Open(ctx context.Context, config Config) (*Host, error) {
	paths, err := discover(config.Folders)
	if err != nil {
		return nil, err
	}
	return open(ctx, paths, config, (*Plugin).recall)
}

// OpenPlugin is [Open] for one executable alone, which is asked afresh and must work.
func OpenPlugin(ctx context.Context, path string, threads int) (*Host, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if file, err := os.Stat(absolute); err != nil || file.IsDir() {
		return nil, fmt.Errorf("%s is not a file: name the plugin's executable, as `go build` made it", path)
	}
	h, err := open(ctx, []string{absolute}, Config{Threads: threads}, func(*Plugin) outcome { return unknown })
	if err == nil && h.plugins[0].Err != nil {
		h.Close()
		return nil, fmt.Errorf("%s: %w", path, h.plugins[0].Err)
	}
	return h, err
}

func open(ctx context.Context, paths []string, config Config, recall func(*Plugin) outcome) (h *Host, err error) {
	h = &Host{options: launch.Options{Threads: config.Threads, Memory: config.Memory}}
	if text := os.Getenv(launch.TimeoutVariable); text != "" {
		h.options.Timeout, err = time.ParseDuration(text)
		if err != nil || h.options.Timeout <= 0 {
			return nil, fmt.Errorf("%s is %q, and must be a time such as 90s or 2h", launch.TimeoutVariable, text)
		}
	}
	h.options.Arena, err = newArena(config)
	if err != nil {
		return nil, cmp.Or(limits.Explain(err), err)
	}
	h.life, h.end = context.WithCancelCause(context.Background())
	defer context.AfterFunc(ctx, func() { h.end(ctx.Err()) })()
	plugins := map[outcome][]*Plugin{}
	for _, path := range paths {
		p := &Plugin{Path: path, host: h}
		past := recall(p)
		h.plugins, plugins[past] = append(h.plugins, p), append(plugins[past], p)
	}
	h.retry = sync.OnceFunc(func() { h.ask(ctx, plugins[failed]) })
	h.ask(ctx, plugins[unknown])
	err = ctx.Err()
	for _, p := range h.plugins {
		err = cmp.Or(err, limits.Explain(p.Err))
	}
	if err != nil {
		h.Close()
		return nil, err
	}
	return h, nil
}

func newArena(config Config) (*arena.Arena, error) {
	if space, limited := limits.SharedSpace(cmp.Or(config.Threads, runtime.GOMAXPROCS(0))); limited {
		return arena.NewWithin(space)
	}
	return arena.New()
}

// ask has some plugins describe themselves, and then lists the stages of all.
func (h *Host) ask(ctx context.Context, plugins []*Plugin) {
	var asking sync.WaitGroup
	for _, p := range plugins {
		asking.Go(func() { p.Err = p.describe(ctx) })
	}
	asking.Wait()
	var stages []*Provider
	for _, p := range h.plugins {
		for _, info := range p.infos {
			stages = append(stages, &Provider{Info: info, Plugin: p})
		}
	}
	slices.SortStableFunc(stages, func(a, b *Provider) int {
		return cmp.Or(cmp.Compare(a.Info.Kind, b.Info.Kind), cmp.Compare(a.Info.Name, b.Info.Name))
	})
	h.stages.Store(&stages)
}

// Close ends every plugin and unmaps the arena, no slice of which may be used afterwards.
func (h *Host) Close() {
	h.close.Do(func() {
		h.end(errors.New("the host is closed"))
		for _, p := range h.plugins {
			p.Stop()
		}
		_ = h.options.Arena.Close() // nothing in it is wanted
	})
}

// Arena is the memory shared with the plugins.
func (h *Host) Arena() *arena.Arena { return h.options.Arena }

// Plugins lists all that were found, broken ones included, which it gives another try.
func (h *Host) Plugins() []*Plugin {
	h.retry()
	return h.plugins
}

// Stages lists the stages of all working plugins, by kind and name.
func (h *Host) Stages() []*Provider { return *h.stages.Load() }

// Find returns the one stage of a kind and name.
func (h *Host) Find(kind protocol.Kind, name string) (*Provider, error) {
	wanted := func(s *Provider) bool { return s.Info.Kind == kind && s.Info.Name == name }
	if !slices.ContainsFunc(h.Stages(), wanted) {
		h.retry()
	}
	var found *Provider
	for _, s := range h.Stages() {
		if !wanted(s) {
			continue
		}
		if found != nil {
			return nil, fmt.Errorf("two plugins have a %s stage named %q: %s and %s; remove one, or rename its stage",
				kind.Word(), name, found.Plugin.Path, s.Plugin.Path)
		}
		found = s
	}
	if found == nil {
		return nil, h.missing(kind, name)
	}
	return found, nil
}

// Start starts the stages' plugins in the background. A failure shows in [Provider.Call].
func (h *Host) Start(stages ...*Provider) {
	for _, s := range stages {
		s.Plugin.current()
	}
}

// Startup is the time for which at least one plugin has been starting.
func (h *Host) Startup() time.Duration { return h.startup.total() }
