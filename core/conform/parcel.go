package conform

import (
	"bytes"
	"errors"
	"slices"

	"github.com/potts/potts/sdk/protocol/arena"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

var errWroteInputs = errors.New("it wrote to its inputs, which other stages share")

// A parcel is a value encoded with memory of its own: a deep copy that can be compared bit for bit.
type parcel struct {
	messages [][]byte
	memory   []byte
}

func pack(send func(*wire.Codec) [][]byte) parcel {
	codec := &wire.Codec{Sendable: func(arena.Block) bool { return false }}
	codec.Allocate = func(size int) (arena.Block, error) {
		block := arena.Block{Offset: len(codec.Memory), Size: arena.Round(size)}
		codec.Memory = append(codec.Memory, make([]byte, block.Size)...)
		return block, nil
	}
	messages := send(codec)
	return parcel{messages, codec.Memory}
}

func packExamples(examples []wire.Example) parcel {
	return pack(func(c *wire.Codec) [][]byte { return c.SendExamples(examples) })
}

func packResult(result wire.Result) parcel {
	return pack(func(c *wire.Codec) [][]byte { return [][]byte{c.SendResult(&result, 1)} })
}

func (p parcel) result(frame raster.Frame) (result wire.Result) {
	(&wire.Codec{Memory: p.memory}).ReceiveResult(p.messages[0], frame, &result)
	return result
}

func (p parcel) equal(other parcel) bool {
	return slices.EqualFunc(p.messages, other.messages, bytes.Equal) && bytes.Equal(p.memory, other.memory)
}
