// Package wire converts between the values that stages work on and the
// protocol's messages. Host and plugin share it, so the two cannot disagree.
package wire

import (
	"fmt"

	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/arena"
	"github.com/potts/potts/sdk/raster"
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

	encoded []byte       // the messages written last, end to end
	last    int          // where the last of them starts
	frame   raster.Frame // of the example in hand, which its fields and graph share
	element message      // of the list in hand; lists do not nest
}

func (c *Codec) fail(err error) {
	if c.Err == nil {
		c.Err = err
	}
}

// Send returns the handle of a slice, copying it to shared memory if need be.
// A nil slice has no handle.
func Send[T any](c *Codec, values []T) *protocol.Array {
	if values == nil {
		return nil
	}
	return &protocol.Array{Offset: c.place(arena.Bytes(values)), Length: uint64(len(values))}
}

// place returns the offset at which the other side finds the content.
func (c *Codec) place(content []byte) uint64 {
	if len(content) == 0 || c.Err != nil {
		return 0
	}
	block, shared := arena.Locate(c.Memory, content)
	if !shared || c.Sendable != nil && !c.Sendable(block) {
		var err error
		block, err = c.Allocate(block.Size)
		if err != nil {
			c.fail(err)
			return 0
		}
		copy(c.Memory[block.Offset:], content)
	}
	return uint64(block.Offset)
}

// Receive returns the slice that a handle names, without a copy.
func Receive[T any](c *Codec, handle *protocol.Array) []T {
	if handle == nil {
		return nil
	}
	return view[T](c, handle.Offset, handle.Length)
}

func view[T any](c *Codec, offset, length uint64) []T {
	if c.Err != nil {
		return nil
	}
	if length == 0 {
		return []T{}
	}
	size, limit := uint64(arena.SizeOf[T]()), uint64(len(c.Memory))
	alignment := min(size&-size, 4)
	valid := offset <= limit && length <= (limit-offset)/size && offset%alignment == 0
	if !valid || c.Receivable != nil && !c.Receivable(arena.Block{Offset: int(offset), Size: int(length * size)}) {
		c.fail(fmt.Errorf("a handle is out of range: %d elements at offset %d", length, offset))
		return nil
	}
	return arena.View[T](c.Memory[offset:], int(length))
}

// SendBlob encodes the files of an option.
func (c *Codec) SendBlob(option string, files [][]byte) *protocol.Blob {
	return &protocol.Blob{Option: option, Files: each(files, func(file []byte) *protocol.Array { return Send(c, file) })}
}

// ReceiveFiles decodes the files of a blob, without a copy.
func (c *Codec) ReceiveFiles(blob *protocol.Blob) [][]byte {
	return each(blob.GetFiles(), func(file *protocol.Array) []byte { return Receive[byte](c, file) })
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
