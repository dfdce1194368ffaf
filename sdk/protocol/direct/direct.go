// Package direct carries the protocol's conversations over a socket that the plugin inherits.
//
// It is a short cut beside gRPC, with the same messages. Most calls follow some milliseconds
// of computing, which leave nothing of HTTP/2's long path in the processor's cache,
// and a call over gRPC then takes about twice as long as one here.
package direct

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// A kind says what a packet is for. docs/protocol.md has the layout.
type kind uint8

const (
	greeting kind = iota // the plugin serves this socket
	next                 // a message of a call that is open
	end                  // the sender gives the call up
	fit                  // each of these has the first message of a call
	forward
	backward
)

// headerSize is for a packet's length and call, of four bytes each, and its kind.
const headerSize = 9

type packet struct {
	kind    kind
	call    uint32
	content []byte
}

func newPacket(k kind, call uint32, size int) (whole, content []byte) {
	whole = make([]byte, headerSize+size)
	binary.LittleEndian.PutUint32(whole, uint32(size))
	binary.LittleEndian.PutUint32(whole[4:], call)
	whole[8] = byte(k)
	return whole, whole[headerSize:]
}

func readPacket(from io.Reader, header []byte) (packet, error) {
	if _, err := io.ReadFull(from, header); err != nil {
		return packet{}, err
	}
	size := binary.LittleEndian.Uint32(header)
	if size > math.MaxInt32 {
		return packet{}, errors.New("a message is longer than protobuf allows")
	}
	p := packet{kind(header[8]), binary.LittleEndian.Uint32(header[4:]), make([]byte, size)}
	_, err := io.ReadFull(from, p.content)
	return p, err
}

// A socket is either end, with the calls that are open on it.
type socket struct {
	conn    io.ReadWriteCloser
	life    context.Context // ends, with the reason, when the socket breaks
	end     context.CancelCauseFunc
	writing sync.Mutex

	mu    sync.Mutex
	calls map[uint32]*stream
}

func newSocket(conn io.ReadWriteCloser) *socket {
	s := &socket{conn: conn, calls: map[uint32]*stream{}}
	s.life, s.end = context.WithCancelCause(context.Background())
	return s
}

func (s *socket) fail(err error) {
	s.end(status.Errorf(codes.Unavailable, "the connection broke: %v", err))
	_ = s.conn.Close() // it has failed already
}

// send looks at ctx under the lock, so that no message follows the end of its call.
func (s *socket) send(ctx context.Context, whole []byte) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if err := ctx.Err(); err != nil {
		return status.FromContextError(err).Err()
	}
	if _, err := s.conn.Write(whole); err != nil {
		s.fail(err)
		return context.Cause(s.life)
	}
	return nil
}

// signal sends a packet without content. If that fails, so does all that follows.
func (s *socket) signal(k kind, call uint32) {
	whole, _ := newPacket(k, call, 0)
	_ = s.send(context.Background(), whole)
}

// read hands every packet to handle, until the socket breaks.
func (s *socket) read(handle func(packet)) {
	buffered, header := bufio.NewReader(s.conn), make([]byte, headerSize)
	for {
		p, err := readPacket(buffered, header)
		if err != nil {
			s.fail(err)
			return
		}
		handle(p)
	}
}

// find returns a call, or nil if it is not open. Packets may cross the end of their call.
func (s *socket) find(call uint32) *stream {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls[call]
}

func (s *socket) open(ctx context.Context, call uint32, first kind) *stream {
	const backlog = 16 // reports of progress, which alone come without waiting for an answer
	opened := &stream{socket: s, ctx: ctx, call: call, sends: first, incoming: make(chan packet, backlog)}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls[call] = opened
	return opened
}

func (s *socket) forget(call uint32) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.calls, call)
}
