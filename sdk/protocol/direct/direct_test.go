package direct

import (
	"context"
	"errors"
	"io"
	"net"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/potts/potts/sdk/protocol"
)

type conversation = grpc.GenericClientStream[protocol.HostMessage, protocol.PluginMessage]

// stages has a Forward that doubles the length of each room until one is empty,
// a Backward that waits to be cancelled, and a Fit that gives no reply.
type stages struct {
	protocol.UnimplementedStagesServer
	cancelled chan struct{}
}

func (stages) Forward(stream protocol.Stages_ForwardServer) error {
	for {
		message, err := stream.Recv()
		if err != nil {
			return err
		}
		length := message.GetRoom().GetLength()
		if length == 0 {
			return stream.Send(&protocol.PluginMessage{Message: &protocol.PluginMessage_Reply{Reply: &protocol.Reply{}}})
		}
		runtime.Gosched()
		if err := stream.Send(&protocol.PluginMessage{Message: &protocol.PluginMessage_Need{Need: 2 * length}}); err != nil {
			return err
		}
	}
}

func (s stages) Backward(stream protocol.Stages_BackwardServer) error {
	<-stream.Context().Done()
	close(s.cancelled)
	return nil
}

// connect runs a test with both ends, and fails it if a goroutine outlasts the connection.
func connect(t *testing.T, test func(t *testing.T, c *Client, s stages, plugin net.Conn)) {
	synctest.Test(t, func(t *testing.T) {
		host, plugin := net.Pipe()
		defer func() { _ = host.Close() }()
		c, s := NewClient(host), stages{cancelled: make(chan struct{})}
		if _, ok := c.Open(t.Context(), protocol.Stages_Forward_FullMethodName); ok {
			t.Fatal("a plugin that has not greeted was called")
		}
		Serve(plugin, s, func() {})
		synctest.Wait()
		test(t, c, s, plugin)
	})
}

func room(length uint64) *protocol.HostMessage {
	return &protocol.HostMessage{Message: &protocol.HostMessage_Room{Room: &protocol.Array{Length: length}}}
}

func begin(ctx context.Context, t *testing.T, c *Client, method string, length uint64) *conversation {
	stream, ok := c.Open(ctx, method)
	if !ok {
		t.Fatal("the plugin has not greeted")
	}
	if err := stream.SendMsg(room(length)); err != nil {
		t.Fatal(err)
	}
	return &conversation{ClientStream: stream}
}

func TestConcurrentCallsGetTheirOwnAnswers(t *testing.T) {
	connect(t, func(t *testing.T, c *Client, _ stages, _ net.Conn) {
		var callers sync.WaitGroup
		for first := range uint64(20) {
			callers.Go(func() {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				call := begin(ctx, t, c, protocol.Stages_Forward_FullMethodName, first)
				for length := first; length > 0; length-- {
					if answer, err := call.Recv(); answer.GetNeed() != 2*length || call.Send(room(length-1)) != nil {
						t.Errorf("%d was answered with %v, %v", length, answer, err)
					}
				}
				if answer, err := call.Recv(); answer.GetReply() == nil {
					t.Errorf("the call ended with %v, %v", answer, err)
				}
			})
		}
		callers.Wait()
		synctest.Wait()
		if len(c.socket.calls) > 0 {
			t.Errorf("%d calls are still open", len(c.socket.calls))
		}
	})
}

func TestCancellingReachesTheStageAndSparesOtherCalls(t *testing.T) {
	connect(t, func(t *testing.T, c *Client, s stages, _ net.Conn) {
		ctx, cancel := context.WithCancel(t.Context())
		doomed := begin(ctx, t, c, protocol.Stages_Backward_FullMethodName, 1)
		cancel()
		if _, err := doomed.Recv(); status.Code(err) != codes.Canceled {
			t.Errorf("got %v", err)
		}
		<-s.cancelled
		synctest.Wait()
		if answer, err := begin(t.Context(), t, c, protocol.Stages_Forward_FullMethodName, 4).Recv(); answer.GetNeed() != 8 {
			t.Errorf("got %v, %v", answer, err)
		}
	})
}

func TestACallWithoutAReplyEnds(t *testing.T) {
	connect(t, func(t *testing.T, c *Client, _ stages, _ net.Conn) {
		if _, err := begin(t.Context(), t, c, protocol.Stages_Fit_FullMethodName, 1).Recv(); !errors.Is(err, io.EOF) {
			t.Errorf("got %v", err)
		}
	})
}

func TestABrokenSocketEndsItsCalls(t *testing.T) {
	connect(t, func(t *testing.T, c *Client, s stages, plugin net.Conn) {
		call := begin(t.Context(), t, c, protocol.Stages_Backward_FullMethodName, 1)
		_ = plugin.Close()
		if _, err := call.Recv(); status.Code(err) != codes.Unavailable {
			t.Errorf("got %v", err)
		}
		<-s.cancelled
	})
}

func TestCancellingFreesACallThatThePluginDoesNotRead(t *testing.T) {
	host, plugin := net.Pipe()
	c := NewClient(host)
	newSocket(plugin).signal(greeting, 0)
	for !c.greeted.Load() {
		runtime.Gosched()
	}
	ctx, cancel := context.WithCancel(t.Context())
	stream, _ := c.Open(ctx, protocol.Stages_Forward_FullMethodName)
	go func() {
		_, _ = plugin.Read(make([]byte, 1)) // so the write has begun
		cancel()
	}()
	if err := stream.SendMsg(room(1)); status.Code(err) != codes.Unavailable {
		t.Errorf("got %v", err)
	}
}

// cancelling is a message whose call is cancelled while it is encoded.
type cancelling struct {
	*protocol.HostMessage
	cancel func()
}

func (m cancelling) SizeVT() int {
	m.cancel()
	synctest.Wait()
	return m.HostMessage.SizeVT()
}

// The plugin would ignore the end of a call that it has not seen, and then wait for the host for ever.
func TestACallDoesNotStartAfterItsEnd(t *testing.T) {
	connect(t, func(t *testing.T, c *Client, _ stages, _ net.Conn) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		stream, _ := c.Open(ctx, protocol.Stages_Backward_FullMethodName)
		if err := stream.SendMsg(cancelling{room(1), cancel}); status.Code(err) != codes.Canceled {
			t.Errorf("got %v", err)
		}
	})
}
