package bridge

import (
	"fmt"
	"os"
	"sync"

	"github.com/edsrzf/mmap-go"

	"github.com/potts/potts"
	"github.com/potts/potts/sdk/npy"
	"github.com/potts/potts/sdk/protocol/arena"
)

// A sharedFile is mapped a region at a time. The client uses each again and again, so it stays mapped.
type sharedFile struct {
	file *os.File

	mu     sync.Mutex
	mapped map[[2]int64]region
}

// A region is one call's memory. It is the client's again when the call ends, so nothing may keep a slice of it.
type region []byte

func (f *sharedFile) region(offset, size int64) (region, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	key := [2]int64{offset, size}
	if f.mapped[key] == nil {
		memory, err := mmap.MapRegion(f.file, int(size), mmap.RDWR, 0, offset)
		if err != nil {
			return nil, fmt.Errorf("cannot map the memory shared with Python: %w", err)
		}
		if f.mapped == nil {
			f.mapped = map[[2]int64]region{}
		}
		f.mapped[key] = region(memory)
	}
	return f.mapped[key], nil
}

func (r region) bytes(offset, size int64) ([]byte, error) {
	if offset < 0 || size < 0 || size > int64(len(r))-offset {
		return nil, fmt.Errorf("%d bytes at %d lie outside the call's memory", size, offset)
	}
	return r[offset : offset+size], nil
}

// An array lies in a call's region, in the processor's byte order and with its last axis varying fastest.
type array struct {
	Offset int64
	Type   string // as NumPy's kind and size, such as f4
	Shape  []int
}

func (a array) length() int { return npy.Header{Shape: a.Shape}.Len() }

// view returns an array's values, without a copy.
func view[T npy.Number](r region, a array) ([]T, error) {
	memory, err := r.bytes(a.Offset, int64(a.length()*arena.SizeOf[T]()))
	if err != nil {
		return nil, err
	}
	return arena.View[T](memory, a.length()), nil
}

// fill copies values to the room that the client has left for them. It writes nothing if there is none.
func fill[T npy.Number](r region, room *array, values []T) error {
	if room == nil {
		return nil
	}
	into, err := view[T](r, *room)
	if err == nil && len(into) != len(values) {
		return fmt.Errorf("the answer has %d values, and Python expects the shape %v", len(values), room.Shape)
	}
	copy(into, values)
	return err
}

func costsOf[T npy.Number](r region, a array) (potts.Array, error) {
	values, err := view[T](r, a)
	return potts.ArrayOf(values, a.Shape...), err
}

var costReaders = map[string]func(region, array) (potts.Array, error){
	"i1": costsOf[int8], "i2": costsOf[int16], "i4": costsOf[int32], "i8": costsOf[int64],
	"u1": costsOf[uint8], "u2": costsOf[uint16], "u4": costsOf[uint32], "u8": costsOf[uint64],
	"f4": costsOf[float32], "f8": costsOf[float64],
}

// costs returns an array of any type as one of a problem's.
func (r region) costs(a array) (potts.Array, error) {
	read := costReaders[a.Type]
	if read == nil {
		return potts.Array{}, fmt.Errorf("costs cannot have the type %s", a.Type)
	}
	return read(r, a)
}
