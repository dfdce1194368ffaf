package host

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/potts/potts/core/host/launch"
	"github.com/potts/potts/core/host/limits"
	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/sdk/protocol"
)

// A Plugin is an executable that serves stages.
type Plugin struct {
	Path string
	Err  error // why it could not be described, in which case it has no stages

	host  *Host
	infos []*protocol.StageInfo

	mu     sync.Mutex
	latest *attempt

	sourcesMu sync.Mutex
	sources   sources
}

// An attempt is one start of a plugin.
type attempt struct {
	ready   chan struct{} // closed once one of the others is set
	process *launch.Process
	err     error

	identity string // of the executable when it was started
}

// A Provider is a plugin as the server of one of its stages.
type Provider struct {
	Info   *protocol.StageInfo
	Plugin *Plugin
}

// mostDeaths is how often one call may see its plugin die before the call is blamed.
const mostDeaths = 3

// Call runs do with a connection to the stage's plugin. If the plugin dies, it
// is restarted and do runs again from its beginning. Errors name the stage and
// the plugin, apart from cancellation and a [remote.DataError], which are not their doing.
func (s *Provider) Call(ctx context.Context, do func(context.Context, *remote.Conn) error) error {
	err := s.Plugin.callWithRestarts(ctx, do)
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	if _, data := errors.AsType[remote.DataError](err); err == nil || data {
		return err
	}
	return s.Blame(err)
}

// Blame names the stage and its plugin in an error.
func (s *Provider) Blame(err error) error {
	return fmt.Errorf("%s %s (%s): %w", s.Info.Kind.Word(), s.Info.Name, s.Plugin.Name(), err)
}

func (p *Plugin) callWithRestarts(ctx context.Context, do func(context.Context, *remote.Conn) error) (err error) {
	for range mostDeaths {
		err = p.Call(ctx, do)
		// A death within a DataError is that of a stage upstream, which has had its restarts.
		if _, data := errors.AsType[remote.DataError](err); data || !errors.Is(err, launch.ErrDied) {
			break
		}
	}
	return err
}

// Call is [Provider.Call] without restarts. Its errors name neither stage nor plugin.
func (p *Plugin) Call(ctx context.Context, do func(context.Context, *remote.Conn) error) error {
	running := p.current()
	select {
	case <-running.ready:
	case <-ctx.Done():
		return ctx.Err()
	}
	if running.err != nil {
		return running.err
	}
	err := do(ctx, &remote.Conn{Client: running.process.Client, Arena: p.host.Arena()})
	if _, data := errors.AsType[remote.DataError](err); err == nil || data || ctx.Err() != nil {
		return err
	}
	if code := status.Code(err); code == codes.Unavailable || code == codes.Canceled {
		cause := running.process.Lost(err)
		if failure, ok := errors.AsType[*remote.Interruption](err); ok {
			failure.Err = cause
		} else {
			err = cause
		}
	}
	return running.process.WithOutput(err)
}

// current returns the attempt that is running or starting, and begins one if there is none.
func (p *Plugin) current() *attempt {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running() {
		return p.latest
	}
	previous, next := p.latest, &attempt{ready: make(chan struct{})}
	p.latest = next
	next.identity, _ = identify(p.Path) // if it is gone, the launch says so
	stop := p.host.startup.start()
	go func() {
		defer close(next.ready)
		defer stop()
		previous.stop()
		next.err = context.Cause(p.host.life)
		if next.err == nil {
			next.process, next.err = p.launch()
		}
	}()
	return next
}

func (a *attempt) over() bool {
	select {
	case <-a.ready:
		return a.err != nil || a.process.Ended() != nil
	default:
		return false
	}
}

func (a *attempt) stop() {
	if a == nil {
		return
	}
	<-a.ready
	if a.process != nil {
		a.process.Stop()
	}
}

// Running reports whether the plugin has a process, or is starting one. It starts none itself.
func (p *Plugin) Running() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.running()
}

func (p *Plugin) running() bool { return p.latest != nil && !p.latest.over() }

// Working reports whether the plugin's process can be seen to use the processor.
func (p *Plugin) Working() bool {
	running := p.current()
	<-running.ready
	return running.err == nil && running.process.Working()
}

// Stop ends the plugin's process. The next call starts another.
func (p *Plugin) Stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.latest.stop()
}

// stopIfReplaced ends a process whose executable has changed since it started, and reports whether it did.
func (p *Plugin) stopIfReplaced() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	identity, err := identify(p.Path)
	if err != nil || p.latest == nil || p.latest.identity == identity {
		return false
	}
	p.latest.stop()
	p.latest = nil
	return true
}

// An outcome is what came of last asking a plugin, as it now is, for its stages.
type outcome int

const (
	unknown outcome = iota
	described
	failed
)

// recall takes the plugin's description from the cache, if it is there.
func (p *Plugin) recall() outcome {
	var description protocol.Description
	content, ok := p.memo("description").read()
	stamp, encoded, _ := bytes.Cut(content, []byte("\n"))
	if ok && proto.Unmarshal(encoded, &description) == nil {
		if known := (sources{description.Sources, string(stamp)}); !known.changed() {
			p.infos, p.sources = description.Stages, known
			return described
		}
		return unknown
	}
	if _, ok := p.memo("failed").read(); ok {
		return failed
	}
	return unknown
}

// describe asks the plugin for its stages, and leaves it running for the calls to come.
func (p *Plugin) describe(ctx context.Context) error {
	memo, failure := p.memo("description"), p.memo("failed")
	description, found, err := p.ask(ctx)
	if err != nil {
		if ctx.Err() == nil && limits.Explain(err) == nil {
			failure.write(nil)
		}
		return err
	}
	p.infos, p.sources = description.Stages, found
	encoded, err := proto.Marshal(description)
	if err == nil {
		memo.write(append([]byte(found.stamp+"\n"), encoded...))
	}
	return err
}

// Name is that of the plugin's file, and is the same on every system.
func (p *Plugin) Name() string { return strings.TrimSuffix(filepath.Base(p.Path), ".exe") }
