// Package wire converts between the values that stages work on and the
// protocol's messages. Host and plugin share it, so the two cannot disagree.
package wire

import (
	"fmt"

	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/arena"
)

// A Codec turns slices into handles and back. Its first failure is kept in Err,
// and makes what it returns from then on meaningless.
type Codec struct {
	Memory []byte
	// Allocate gives room for a slice that must be copied to be sent.
	Allocate func(size int) (arena.Block, error)
	// Sendable says whether a slice that lies in Memory can be sent where it is. Nil allows all.
	Sendable func(arena.Block) bool
	// Receivable says whether the other side may name a block. Nil allows all of Memory.
	Receivable func(arena.Block) bool

	Err error
}

func (c *Codec) fail(err error) {
	if c.Err == nil {
		c.Err = err
	}
}

// Send returns the handle of a slice, copying it to shared memory if need be.
// A nil slice has no handle.
func Send[T any](c *Codec, values []T) *protocol.Array {
	if values == nil || c.Err != nil {
		return nil
	}
	if len(values) == 0 {
		return &protocol.Array{}
	}
	block, shared := arena.Locate(c.Memory, arena.Bytes(values))
	if !shared || c.Sendable != nil && !c.Sendable(block) {
		var err error
		block, err = c.Allocate(block.Size)
		if err != nil {
			c.fail(err)
			return nil
		}
		copy(c.Memory[block.Offset:], arena.Bytes(values))
	}
	return &protocol.Array{Offset: uint64(block.Offset), Length: uint64(len(values))}
}

// Receive returns the slice that a handle names, without a copy.
func Receive[T any](c *Codec, handle *protocol.Array) []T {
	if handle == nil || c.Err != nil {
		return nil
	}
	if handle.Length == 0 {
		return []T{}
	}
	size, limit := uint64(arena.SizeOf[T]()), uint64(len(c.Memory))
	alignment := min(size&-size, 4)
	valid := handle.Offset <= limit && handle.Length <= (limit-handle.Offset)/size && handle.Offset%alignment == 0
	if !valid || c.Receivable != nil && !c.Receivable(arena.Block{Offset: int(handle.Offset), Size: int(handle.Length * size)}) {
		c.fail(fmt.Errorf("a handle is out of range: %d elements at offset %d", handle.Length, handle.Offset))
		return nil
	}
	return arena.View[T](c.Memory[handle.Offset:], int(handle.Length))
}

// each converts the elements of a slice.
func each[From, To any](values []From, convert func(From) To) []To {
	if len(values) == 0 {
		return nil
	}
	converted := make([]To, len(values))
	for i, v := range values {
		converted[i] = convert(v)
	}
	return converted
}
