package npy

import (
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"slices"
	"unsafe"

	"github.com/x448/float16"

	"github.com/potts/potts/sdk/protocol/arena"
)

// Number is the types that values can be read into and written from.
type Number interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

// Read reads a whole array. Values convert as they do in Go, so the caller
// picks a T that holds them; [ReadHeader] tells the stored type.
func Read[T Number](r io.Reader) (values []T, shape []int, err error) {
	h, err := ReadHeader(r)
	if err != nil {
		return nil, nil, err
	}
	values, err = ReadValues[T](r, h)
	return values, h.Shape, err
}

// ReadFile is [Read] for a file, which its errors name.
func ReadFile[T Number](path string) (values []T, shape []int, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = file.Close() }()
	values, shape, err = Read[T](file)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return values, shape, nil
}

// ReadValues reads the values that follow a header, and returns them in
// row-major order. A header that promises more than there is costs little memory.
func ReadValues[T Number](r io.Reader, h Header) ([]T, error) {
	total := h.Len()
	room := min(total, 1<<24) // on the header's word alone
	if left, known := bytesLeft(r); known && left < int64(total*h.Size) {
		return nil, errTruncated
	} else if known {
		room = total
	}
	const chunk = 1 << 15
	values, raw := make([]T, 0, room), make([]byte, min(total, chunk)*h.Size)
	for done := 0; done < total; done = len(values) {
		n := min(total-done, chunk)
		if err := readFull(r, raw[:n*h.Size]); err != nil {
			return nil, err
		}
		values = slices.Grow(values, n)[:done+n]
		Convert(values[done:], raw, h.Type)
	}
	if h.Fortran && len(h.Shape) > 1 {
		values = rowMajor(values, h.Shape)
	}
	return values, nil
}

func bytesLeft(r io.Reader) (left int64, known bool) {
	s, ok := r.(io.Seeker)
	if !ok {
		return 0, false
	}
	here, err := s.Seek(0, io.SeekCurrent)
	if err != nil {
		return 0, false
	}
	end, err := s.Seek(0, io.SeekEnd)
	if err == nil {
		_, err = s.Seek(here, io.SeekStart)
	}
	return end - here, err == nil
}

// Convert fills dst with the numbers that raw stores as a valid type t.
func Convert[T Number](dst []T, raw []byte, t Type) {
	switch (Type{Kind: t.Kind, Size: t.Size}) {
	case Type{Kind: Bool, Size: 1}, Type{Kind: Uint, Size: 1}:
		convert[uint8](dst, raw, false)
	case Type{Kind: Uint, Size: 2}:
		convert[uint16](dst, raw, t.BigEndian)
	case Type{Kind: Uint, Size: 4}:
		convert[uint32](dst, raw, t.BigEndian)
	case Type{Kind: Uint, Size: 8}:
		convert[uint64](dst, raw, t.BigEndian)
	case Type{Kind: Int, Size: 1}:
		convert[int8](dst, raw, false)
	case Type{Kind: Int, Size: 2}:
		convert[int16](dst, raw, t.BigEndian)
	case Type{Kind: Int, Size: 4}:
		convert[int32](dst, raw, t.BigEndian)
	case Type{Kind: Int, Size: 8}:
		convert[int64](dst, raw, t.BigEndian)
	case Type{Kind: Float, Size: 2}:
		halves := make([]uint16, len(dst))
		convert[uint16](halves, raw, t.BigEndian)
		for i, bits := range halves {
			dst[i] = T(float16.Frombits(bits).Float32())
		}
	case Type{Kind: Float, Size: 4}:
		convert[float32](dst, raw, t.BigEndian)
	case Type{Kind: Float, Size: 8}:
		convert[float64](dst, raw, t.BigEndian)
	}
}

// convert goes through an aligned block, in which the bytes can be swapped.
// Every processor that potts builds for is little-endian.
func convert[Stored, T Number](dst []T, raw []byte, swap bool) {
	if same, ok := any(dst).([]Stored); ok && !swap {
		copy(arena.Bytes(same), raw)
		return
	}
	var block [256]Stored
	size := int(unsafe.Sizeof(block[0]))
	for part := range slices.Chunk(dst, len(block)) {
		bytes := arena.Bytes(block[:len(part)])
		raw = raw[copy(bytes, raw):]
		if swap {
			swapBytes(bytes, size)
		}
		for i := range part {
			part[i] = T(block[i])
		}
	}
}

// swapBytes reverses the bytes of each number.
func swapBytes(numbers []byte, size int) {
	switch size {
	case 2:
		for ; len(numbers) >= 2; numbers = numbers[2:] {
			binary.LittleEndian.PutUint16(numbers, binary.BigEndian.Uint16(numbers))
		}
	case 4:
		for ; len(numbers) >= 4; numbers = numbers[4:] {
			binary.LittleEndian.PutUint32(numbers, binary.BigEndian.Uint32(numbers))
		}
	case 8:
		for ; len(numbers) >= 8; numbers = numbers[8:] {
			binary.LittleEndian.PutUint64(numbers, binary.BigEndian.Uint64(numbers))
		}
	}
}

// rowMajor reorders values whose first index varies fastest.
func rowMajor[T Number](values []T, shape []int) []T {
	out := make([]T, 0, len(values))
	var visit func(axis, from, stride int)
	visit = func(axis, from, stride int) {
		for i := range shape[axis] {
			if axis == len(shape)-1 {
				out = append(out, values[from+i*stride])
			} else {
				visit(axis+1, from+i*stride, stride*shape[axis])
			}
		}
	}
	if len(values) > 0 {
		visit(0, 0, 1)
	}
	return out
}
