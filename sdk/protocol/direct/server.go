package direct

import (
	"context"
	"io"

	"google.golang.org/grpc"

	"github.com/potts/potts/sdk/protocol"
)

// Serve answers the host's calls in the background, until conn is closed. It runs before ahead of each.
func Serve(conn io.ReadWriteCloser, stages protocol.StagesServer, before func()) {
	s := &server{socket: newSocket(conn), stages: stages, before: before, idle: make(chan request)}
	s.socket.signal(greeting, 0)
	go s.socket.read(s.handle)
}

type server struct {
	socket *socket
	stages protocol.StagesServer
	before func()
	idle   chan request // on which workers wait
}

type request struct {
	*stream
	method kind
}

func (s *server) handle(p packet) {
	if p.kind >= fit {
		s.start(p)
	} else if call := s.socket.find(p.call); call != nil && p.kind == end {
		call.cancel()
	} else if call != nil {
		call.deliver(p)
	}
}

func (s *server) start(first packet) {
	ctx, cancel := context.WithCancel(s.socket.life)
	r := request{s.socket.open(ctx, first.call, next), first.kind}
	r.cancel = cancel
	r.deliver(first)
	select {
	case s.idle <- r:
	default:
		go s.work(r)
	}
}

// work answers one call after another, and so keeps its grown stack.
func (s *server) work(r request) {
	for {
		s.answer(r)
		select {
		case r = <-s.idle:
		case <-s.socket.life.Done():
			return
		}
	}
}

// answer ignores errors: a stage's are in its reply, and any other shows as the lack of one.
func (s *server) answer(r request) {
	defer r.cancel()
	defer r.close()
	s.before()
	typed := &grpc.GenericServerStream[protocol.HostMessage, protocol.PluginMessage]{ServerStream: r.stream}
	switch r.method {
	case fit:
		_ = s.stages.Fit(typed)
	case forward:
		_ = s.stages.Forward(typed)
	case backward:
		_ = s.stages.Backward(typed)
	default:
	}
}
