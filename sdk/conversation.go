package sdk

import (
	"errors"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc"

	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/arena"
	"github.com/potts/potts/sdk/protocol/wire"
)

type hostStream = grpc.BidiStreamingServer[protocol.HostMessage, protocol.PluginMessage]

// A conversation is the plugin's side of one Fit, Forward or Backward.
type conversation struct {
	stream hostStream
	memory []byte

	mu      sync.Mutex // held for a message and its answer, since a stage may have threads
	rooms   []arena.Block
	spare   arena.Block // the unused end of the last room
	waited  time.Duration
	inStage time.Duration
}

// codec sends what lies in this call's rooms where it is, and copies all else there.
func (h *conversation) codec() *wire.Codec {
	return &wire.Codec{Memory: h.memory, Allocate: h.allocate, Sendable: func(b arena.Block) bool {
		return slices.ContainsFunc(h.rooms, func(room arena.Block) bool { return room.Holds(b) })
	}}
}

func (h *conversation) addRoom(room *protocol.Array) {
	h.spare = arena.Block{Offset: int(room.GetOffset()), Size: int(room.GetLength())}
	h.rooms = append(h.rooms, h.spare)
}

func (h *conversation) allocate(size int) (arena.Block, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	size = arena.Round(size)
	if size > h.spare.Size {
		answer, err := h.ask(&protocol.PluginMessage{Message: &protocol.PluginMessage_Need{Need: uint64(size)}})
		if err != nil {
			return arena.Block{}, err
		}
		h.addRoom(answer.GetRoom())
		if size > h.spare.Size {
			return arena.Block{}, errors.New("the host gave less room than was asked for")
		}
	}
	block := arena.Block{Offset: h.spare.Offset, Size: size}
	h.spare = arena.Block{Offset: block.End(), Size: h.spare.Size - size}
	return block, nil
}

// ask sends a message and waits for the answer. The caller holds mu.
func (h *conversation) ask(message *protocol.PluginMessage) (*protocol.HostMessage, error) {
	start := time.Now()
	defer func() { h.waited += time.Since(start) }()
	if err := h.stream.Send(message); err != nil {
		return nil, err
	}
	return h.stream.Recv()
}

// tell sends a message that has no answer. If it fails, so will the reply.
func (h *conversation) tell(message *protocol.PluginMessage) {
	h.mu.Lock()
	defer h.mu.Unlock()
	_ = h.stream.Send(message)
}

// pull goes through one pass over the data.
func (h *conversation) pull(pull *protocol.Pull, visit func(*wire.Codec, *protocol.Batch) error) error {
	if h == nil {
		return errors.New("images can be read only during Fit")
	}
	message := &protocol.PluginMessage{Message: &protocol.PluginMessage_Pull{Pull: pull}}
	for {
		h.mu.Lock()
		answer, err := h.ask(message)
		h.mu.Unlock()
		if err != nil || answer.GetBatch().GetEnd() {
			return err
		}
		if err := visit(h.codec(), answer.GetBatch()); err != nil {
			return err
		}
		message = &protocol.PluginMessage{Message: &protocol.PluginMessage_More{More: true}}
	}
}

// timed runs the stage's own code, and counts its time.
func (h *conversation) timed(run func() error) error {
	start, waited := time.Now(), h.waited
	defer func() { h.inStage += time.Since(start) - (h.waited - waited) }()
	return run()
}
