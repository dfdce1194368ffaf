package arena

import (
	"sync"
	"unsafe"
)

// A Scope owns blocks that are released together. It is safe for concurrent use.
type Scope struct {
	arena  *Arena
	mu     sync.Mutex
	blocks []Block
}

// NewScope returns a scope that owns nothing yet.
func (a *Arena) NewScope() *Scope { return &Scope{arena: a} }

// Allocate returns a block of at least size bytes, which is not cleared.
func (s *Scope) Allocate(size int) (Block, error) {
	block, err := s.arena.allocate(Round(max(size, 1)))
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.blocks = append(s.blocks, block)
	}
	return block, err
}

// Shrink gives back all but the first size bytes of one of the scope's blocks.
func (s *Scope) Shrink(block Block, size int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := len(s.blocks) - 1; i >= 0; i-- {
		if s.blocks[i] == block {
			s.blocks[i].Size = Round(size)
			s.arena.release(Block{s.blocks[i].End(), block.Size - s.blocks[i].Size})
			return
		}
	}
}

// Adopt moves all of another scope's blocks to this one.
func (s *Scope) Adopt(other *Scope) {
	blocks := other.take()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.blocks = append(s.blocks, blocks...)
}

// Size is the number of bytes that the scope owns.
func (s *Scope) Size() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	size := 0
	for _, block := range s.blocks {
		size += block.Size
	}
	return size
}

// Release frees the scope's blocks. The scope can be used again.
func (s *Scope) Release() {
	for _, block := range s.take() {
		s.arena.release(block)
	}
}

func (s *Scope) take() []Block {
	s.mu.Lock()
	defer s.mu.Unlock()
	blocks := s.blocks
	s.blocks = nil
	return blocks
}

// Make returns n elements owned by the scope, not cleared. T must hold no pointers.
func Make[T any](s *Scope, n int) ([]T, error) {
	block, err := s.Allocate(n * SizeOf[T]())
	if err != nil {
		return nil, err
	}
	return View[T](s.arena.Memory[block.Offset:], n), nil
}

// SizeOf is the size of a T in bytes.
func SizeOf[T any]() int { return int(unsafe.Sizeof(*new(T))) }

// View reads the start of memory as n elements of type T, without a copy.
func View[T any](memory []byte, n int) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(memory[:n*SizeOf[T]()]))), n)
}

// Bytes is the memory of a slice, without a copy.
func Bytes[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*SizeOf[T]())
}

// Locate finds the block of memory that a slice occupies, if it lies there at all.
func Locate(memory, slice []byte) (Block, bool) {
	offset := uintptr(unsafe.Pointer(unsafe.SliceData(slice))) - uintptr(unsafe.Pointer(unsafe.SliceData(memory)))
	return Block{int(offset), len(slice)}, offset < uintptr(len(memory))
}
