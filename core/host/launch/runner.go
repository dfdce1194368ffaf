package launch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/direct"
)

// A child is a plugin's operating-system process, as go-plugin's runner.Runner.
// go-plugin's own runner would pass on the host's standard input, and fail on a stray line of output.
type child struct {
	cmd       *exec.Cmd
	output    io.Writer
	handshake *io.PipeReader
	started   func()
	kill      func() // ends it, and all that it has started
	direct    *direct.Client
	// life is cancelled, with the reason, to end the process or because it has ended.
	life context.Context
	end  context.CancelCauseFunc
	gone chan struct{} // closed once the process is reaped and its output read
}

// ErrDied marks the end of a plugin that the host did not bring about.
var ErrDied = errors.New("the plugin died")

// otherVersion is the error of a plugin that speaks that version of the protocol.
type otherVersion int

func (v otherVersion) Error() string {
	remedy := "rebuild it with this potts's SDK, as docs/plugins.md says under Upgrading"
	if v > protocol.Version {
		remedy = "use a newer potts"
	}
	return fmt.Sprintf("it was built for version %d of the plugin protocol, and this potts needs version %d: %s", int(v), protocol.Version, remedy)
}

func (c *child) Start(context.Context) error {
	reader, writer := io.Pipe()
	c.handshake = reader
	stdout := &handshakeFilter{rest: c.output, found: func(line []byte, version string) {
		if number, _ := strconv.Atoi(version); number != protocol.Version {
			c.end(otherVersion(number))
			return
		}
		_, _ = writer.Write(line) // go-plugin is waiting to read it
	}}
	c.cmd.Stdout, c.cmd.Stderr = stdout, stdout // one pipe keeps the two in order
	c.cmd.WaitDelay = 200 * time.Millisecond    // a process that it started may hold its output open
	if _, err := c.cmd.StdinPipe(); err != nil {
		return err
	}
	client, disconnect, err := direct.Start(c.cmd)
	if err != nil {
		return err
	}
	c.kill, c.direct, c.gone = enclose(c.cmd.Process), client, make(chan struct{})
	context.AfterFunc(c.life, disconnect)
	c.started()
	context.AfterFunc(c.life, c.kill)
	go func() {
		awaitExit(c.cmd.Process)
		_ = c.cmd.Wait() // the state says more than the error
		_, _ = c.output.Write(stdout.partial)
		c.kill()
		c.end(fmt.Errorf("%w (%v)", ErrDied, c.cmd.ProcessState))
		_ = writer.Close()
		close(c.gone)
	}()
	return nil
}

func (c *child) Wait(context.Context) error {
	<-c.gone
	return nil
}

func (c *child) Kill(context.Context) error {
	c.kill()
	return nil
}

func (c *child) Stdout() io.ReadCloser         { return c.handshake }
func (*child) Stderr() io.ReadCloser           { return io.NopCloser(strings.NewReader("")) }
func (c *child) Name() string                  { return c.cmd.Path }
func (c *child) ID() string                    { return strconv.Itoa(c.cmd.Process.Pid) }
func (*child) Diagnose(context.Context) string { return "" }

func (*child) PluginToHost(network, address string) (string, string, error) {
	return network, address, nil
}

func (*child) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}
