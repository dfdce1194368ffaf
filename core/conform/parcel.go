package conform

import (
	"bytes"
	"errors"

	"google.golang.org/protobuf/proto"

	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/arena"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

var errWroteInputs = errors.New("it wrote to its inputs, which other stages share")

// A parcel is a value encoded with memory of its own: a deep copy that can be compared bit for bit.
type parcel struct {
	message proto.Message
	memory  []byte
}

func pack(send func(*wire.Codec) proto.Message) parcel {
	codec := &wire.Codec{Sendable: func(arena.Block) bool { return false }}
	codec.Allocate = func(size int) (arena.Block, error) {
		block := arena.Block{Offset: len(codec.Memory), Size: arena.Round(size)}
		codec.Memory = append(codec.Memory, make([]byte, block.Size)...)
		return block, nil
	}
	message := send(codec)
	return parcel{message, codec.Memory}
}

func packExamples(examples []wire.Example) parcel {
	return pack(func(c *wire.Codec) proto.Message { return &protocol.Batch{Examples: c.SendExamples(examples)} })
}

func packResult(result wire.Result) parcel {
	return pack(func(c *wire.Codec) proto.Message { return c.SendResult(result) })
}

func (p parcel) result(frame raster.Frame) wire.Result {
	return (&wire.Codec{Memory: p.memory}).ReceiveResult(p.message.(*protocol.Result), frame)
}

func (p parcel) equal(other parcel) bool {
	return proto.Equal(p.message, other.message) && bytes.Equal(p.memory, other.memory)
}
