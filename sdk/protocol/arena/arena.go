// Package arena is the mapped file in which tensors travel between processes.
//
// The host and its plugins each map the whole file once, so an offset names a
// tensor everywhere. The file is sparse and has no name: only inheriting it
// gives access, and it vanishes with the last process, however that one ends.
// The host alone allocates, lowest offset first, so that warm pages are reused.
package arena

import (
	"fmt"
	"os"
	"slices"
	"sync"
)

// Align is the alignment of every block: a cache line.
const Align = 64

// Round rounds a size up to a multiple of Align.
func Round(size int) int { return (size + Align - 1) &^ (Align - 1) }

const (
	// capacity is address space, not memory. It is halved until the system grants it.
	capacity, leastCapacity = 1 << 37, 1 << 28
	// growth is the least that the backed part of the file grows by.
	growth = 1 << 20
)

// A Block is a range of the file's bytes.
type Block struct{ Offset, Size int }

// End is the offset just past the block.
func (b Block) End() int { return b.Offset + b.Size }

// Holds reports whether another block lies wholly inside this one.
func (b Block) Holds(inner Block) bool { return b.Offset <= inner.Offset && inner.End() <= b.End() }

// An Arena is the host's side of the file. It is safe for concurrent use.
type Arena struct {
	// Memory is the whole mapping. Only allocated blocks may be touched.
	Memory []byte

	file       mappedFile
	mu         sync.Mutex
	free       []Block // ascending, and no two adjacent
	backed     int
	used, peak int
	touched    int // no page from here on has been allocated since the last Trim
}

// New creates an empty arena.
func New() (*Arena, error) { return NewWithin(capacity) }

// NewWithin creates an empty arena that takes at most that much address space.
func NewWithin(space int) (*Arena, error) {
	for size := max(min(space, capacity)/growth, 1) * growth; ; size /= 2 {
		file, memory, err := create(size)
		if err == nil {
			return &Arena{Memory: memory, file: file, free: []Block{{0, size}}}, nil
		}
		if size <= leastCapacity {
			return nil, fmt.Errorf("cannot map memory to share with plugins: %w", err)
		}
	}
}

// Close unmaps the file. No slice of it may be used afterwards.
func (a *Arena) Close() error { return a.file.close(a.Memory) }

// Usage returns the bytes allocated now, and the most that ever were.
func (a *Arena) Usage() (now, peak int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.used, a.peak
}

// Trim gives the pages that no block uses back to the system, in every process.
// They are slower to use again, so call it when one kind of work gives way to another.
func (a *Arena) Trim() {
	a.mu.Lock()
	defer a.mu.Unlock()
	page := os.Getpagesize()
	roundUp := func(offset int) int { return (offset + page - 1) / page * page }
	for _, block := range a.free {
		if from, to := roundUp(block.Offset), min(block.End()/page*page, roundUp(a.touched)); from < to {
			discard(a.Memory[from:to])
		}
		if block.End() == len(a.Memory) {
			a.touched = block.Offset
		}
	}
}

func (a *Arena) allocate(size int) (Block, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	i := slices.IndexFunc(a.free, func(b Block) bool { return b.Size >= size })
	if i < 0 || size <= 0 {
		return Block{}, fmt.Errorf("no room for %d more bytes of shared memory, with %d in use", size, a.used)
	}
	block := Block{a.free[i].Offset, size}
	if block.End() > a.backed {
		// Touching a page that the system cannot back is a SIGBUS, so claim pages first.
		end := min((block.End()+growth-1)/growth*growth, len(a.Memory))
		if err := a.file.back(a.Memory, a.backed, end); err != nil {
			return Block{}, fmt.Errorf("cannot grow shared memory to %d MB: %w", end>>20, err)
		}
		a.backed = end
	}
	a.free[i] = Block{block.End(), a.free[i].Size - size}
	if a.free[i].Size == 0 {
		a.free = slices.Delete(a.free, i, i+1)
	}
	a.used, a.touched = a.used+size, max(a.touched, block.End())
	a.peak = max(a.peak, a.used)
	return block, nil
}

func (a *Arena) release(block Block) {
	if block.Size == 0 {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.used -= block.Size
	i, _ := slices.BinarySearchFunc(a.free, block.Offset, func(b Block, offset int) int { return b.Offset - offset })
	from, to := i, i
	if to < len(a.free) && a.free[to].Offset == block.End() {
		block.Size += a.free[to].Size
		to++
	}
	if from > 0 && a.free[from-1].End() == block.Offset {
		from--
		block = Block{a.free[from].Offset, a.free[from].Size + block.Size}
	}
	a.free = slices.Replace(a.free, from, to, block)
}
