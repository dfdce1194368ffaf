// Package launch starts plugins, watches them and ends them.
package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"
	"google.golang.org/grpc"

	"github.com/potts/potts/core/host/limits"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/arena"
	"github.com/potts/potts/sdk/protocol/link"
)

// Options say how a plugin is run.
type Options struct {
	Arena   *arena.Arena
	Threads int // 0 leaves it to the plugin
	Memory  int // the budget of all processes together; 0 for none
	// Timeout is the longest that the host waits for a word from the plugin.
	// Zero gives limits that suit each call.
	Timeout time.Duration
	Echo    io.Writer // if not nil, gets all that the plugin prints
}

// A Process is a running plugin.
type Process struct {
	Client protocol.StagesClient

	child        child
	tail         tail
	socketFolder string
	timeout      time.Duration
}

var errStopped = errors.New("the plugin was stopped")

// Start runs the plugin at path and connects to it. The process ends with ctx.
func Start(ctx context.Context, path string, options Options) (*Process, error) {
	p := &Process{timeout: options.Timeout}
	p.child = child{cmd: command(path, options), output: &p.tail}
	p.child.life, p.child.end = context.WithCancelCause(ctx)
	if options.Echo != nil {
		p.child.output = io.MultiWriter(&p.tail, options.Echo)
	}
	// With the socket gone, nobody else can connect, and no ending can leave it behind.
	defer func() { _ = os.RemoveAll(p.socketFolder) }()
	err := p.connect()
	if err == nil {
		return p, nil
	}
	if p.child.gone == nil {
		p.child.end(err)
		if explained := limits.Explain(err); explained != nil {
			return nil, explained
		}
		if p.socketFolder == "" {
			return nil, noSocketFolder(err)
		}
		return nil, fmt.Errorf("it cannot be run: %w", err)
	}
	if cause := context.Cause(p.child.life); cause != nil {
		err = cause
	}
	p.Stop()
	if version, ok := errors.AsType[otherVersion](err); ok {
		return nil, version
	}
	return nil, p.WithOutput(fmt.Errorf("it did not start: %w", err))
}

// noSocketFolder explains a failure to make the folder for a plugin's socket.
func noSocketFolder(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	if parent := socketParent(); parent != os.TempDir() {
		return limits.Errorf("the path in TMPDIR does not suit a socket, and %s cannot be used (%v); set TMPDIR to a short path that you can write to", parent, err)
	}
	return limits.Errorf("the temporary folder %s cannot be used (%v); set TMPDIR to a folder that you can write to", os.TempDir(), err)
}

func command(path string, options Options) *exec.Cmd {
	cmd := exec.Command(path)
	cmd.Env = append(os.Environ(), fmt.Sprint(link.BudgetVariable, "=", cmp.Or(options.Memory, math.MaxInt)))
	if options.Threads > 0 {
		cmd.Env = append(cmd.Env, fmt.Sprint("GOMAXPROCS=", options.Threads))
	}
	cmd.Env = append(cmd.Env, limits.PluginEnvironment()...)
	isolate(cmd)
	options.Arena.Share(cmd)
	return cmd
}

func (p *Process) connect() error {
	watching := func() bool { return false }
	defer func() { watching() }()
	client := plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig:  link.Handshake,
		Plugins:          link.Plugins(nil),
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		AutoMTLS:         runtime.GOOS == "windows", // where the socket is a TCP port, open to all users
		UnixSocketConfig: &plugin.UnixSocketConfig{TempDir: socketParent()},
		SkipHostEnv:      true,
		StartTimeout:     math.MaxInt64, // the watchdog knows better
		Logger:           hclog.NewNullLogger(),
		SyncStdout:       p.child.output,
		SyncStderr:       p.child.output,
		GRPCDialOptions: []grpc.DialOption{
			grpc.WithStaticStreamWindowSize(link.Window), grpc.WithStaticConnWindowSize(link.Window),
			grpc.WithNoProxy(), grpc.WithDisableRetry(), grpc.WithIdleTimeout(0),
			grpc.WithDefaultCallOptions(grpc.ForceCodecV2(link.Codec())),
			grpc.WithUnaryInterceptor(p.watchCall), grpc.WithStreamInterceptor(p.watchStream),
		},
		RunnerFunc: func(_ hclog.Logger, spec *exec.Cmd, folder string) (runner.Runner, error) {
			p.socketFolder = folder
			p.child.cmd.Env = append(p.child.cmd.Env, spec.Env...)
			p.child.started = func() { watching = p.watch(starting) }
			// The plugin makes the folder again, once it is ready to clean up after a killed host.
			return &p.child, os.Remove(folder)
		},
	})
	connection, err := client.Client() // it opens a stream, so the socket has been dialled
	if err != nil {
		return err
	}
	dispensed, err := connection.Dispense(link.Service)
	if err != nil {
		return err
	}
	conn := dispensed.(*grpc.ClientConn)
	context.AfterFunc(p.child.life, func() { _ = connection.Close() })
	p.Client = protocol.NewStagesClient(conn)
	return nil
}

// ID is the process's identifier.
func (p *Process) ID() int { return p.child.cmd.Process.Pid }

// Ended returns why the process has ended or is being ended, or nil if it is running.
func (p *Process) Ended() error { return context.Cause(p.child.life) }

// Stop kills the process, which has nothing to save, and waits until it has gone.
func (p *Process) Stop() {
	p.child.end(errStopped)
	<-p.child.gone
}

// Lost is for when the connection has broken. It returns why, once the process has gone.
func (p *Process) Lost(symptom error) error {
	select {
	case <-p.child.gone:
	case <-time.After(2 * time.Second):
		p.child.end(fmt.Errorf("%w (%w)", ErrDied, symptom))
		<-p.child.gone
	}
	return p.Ended()
}

// WithOutput adds the last lines that the plugin printed to an error. If
// they show that it died of a limit of the system, the error is that limit alone.
func (p *Process) WithOutput(err error) error {
	var quoted string
	for _, line := range p.tail.lines() {
		quoted += "\n  | " + line
	}
	if explained := limits.ExplainOutput(quoted); explained != nil && errors.Is(err, ErrDied) {
		return explained
	}
	if quoted == "" {
		return err
	}
	return fmt.Errorf("%w\nthe plugin's last output:%s", err, quoted)
}
