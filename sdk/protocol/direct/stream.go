package direct

import (
	"context"
	"io"
	"sync/atomic"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/potts/potts/sdk/protocol"
)

// A stream is one call, at either end. It is a grpc.ClientStream and a grpc.ServerStream.
type stream struct {
	socket   *socket
	ctx      context.Context
	cancel   context.CancelFunc // in the plugin
	call     uint32
	sends    kind // of its next packet
	incoming chan packet
	replied  atomic.Bool // which ends the call without another packet
}

// A message is a protocol.HostMessage or a protocol.PluginMessage.
type message interface {
	SizeVT() int
	MarshalToSizedBufferVT([]byte) (int, error)
	UnmarshalVTUnsafe([]byte) error
}

func (s *stream) SendMsg(m any) error {
	whole, content := newPacket(s.sends, s.call, m.(message).SizeVT())
	if _, err := m.(message).MarshalToSizedBufferVT(content); err != nil {
		return err
	}
	s.sends = next
	s.noteReply(m)
	return s.socket.send(s.ctx, whole)
}

func (s *stream) RecvMsg(m any) error {
	select {
	case p := <-s.incoming:
		if p.kind == end {
			return io.EOF
		}
		if err := m.(message).UnmarshalVTUnsafe(p.content); err != nil {
			return status.Errorf(codes.Internal, "a message is malformed: %v", err)
		}
		s.noteReply(m)
		return nil
	case <-s.ctx.Done():
		return status.FromContextError(s.ctx.Err()).Err()
	case <-s.socket.life.Done():
		return context.Cause(s.socket.life)
	}
}

func (s *stream) noteReply(m any) {
	if fromPlugin, ok := m.(*protocol.PluginMessage); ok && fromPlugin.GetReply() != nil {
		s.replied.Store(true)
	}
}

func (s *stream) deliver(p packet) {
	select {
	case s.incoming <- p:
	case <-s.ctx.Done():
	}
}

// close forgets the call, and tells the other end if no reply has ended it.
func (s *stream) close() {
	s.socket.forget(s.call)
	if !s.replied.Load() {
		s.socket.signal(end, s.call)
	}
}

func (s *stream) Context() context.Context { return s.ctx }

// The protocol has no use for the rest of gRPC's interfaces.

func (*stream) CloseSend() error             { return nil }
func (*stream) Header() (metadata.MD, error) { return metadata.MD{}, nil }
func (*stream) Trailer() metadata.MD         { return nil }
func (*stream) SetHeader(metadata.MD) error  { return nil }
func (*stream) SendHeader(metadata.MD) error { return nil }
func (*stream) SetTrailer(metadata.MD)       {}
