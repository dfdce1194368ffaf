package direct

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"

	"github.com/potts/potts/sdk/protocol"
)

var methods = map[string]kind{
	protocol.Stages_Fit_FullMethodName:      fit,
	protocol.Stages_Forward_FullMethodName:  forward,
	protocol.Stages_Backward_FullMethodName: backward,
}

// patience is how long a cancelled call waits to tell the plugin.
const patience = 2 * time.Second

// A Client is the host's end.
type Client struct {
	socket   *socket
	greeted  atomic.Bool
	lastCall atomic.Uint32
}

// NewClient reads from conn until that is closed.
func NewClient(conn io.ReadWriteCloser) *Client {
	c := &Client{socket: newSocket(conn)}
	go c.socket.read(func(p packet) {
		if p.kind == greeting {
			c.greeted.Store(true)
		} else if s := c.socket.find(p.call); s != nil {
			s.deliver(p)
		}
	})
	return c
}

// Open starts a call of a gRPC method, whose ctx must be cancelled in the end.
// It reports false unless the plugin serves that method here. A nil Client serves none.
func (c *Client) Open(ctx context.Context, method string) (grpc.ClientStream, bool) {
	first, known := methods[method]
	if c == nil || !known || !c.greeted.Load() {
		return nil, false
	}
	s := c.socket.open(ctx, c.lastCall.Add(1), first)
	context.AfterFunc(ctx, func() {
		// A write cannot be cancelled, so one to a plugin that has stopped reading ends only with the socket.
		defer time.AfterFunc(patience, func() { c.socket.fail(errors.New("the plugin does not read")) }).Stop()
		s.close()
	})
	return s, true
}
