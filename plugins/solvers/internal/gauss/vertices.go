package gauss

import (
	"math/bits"

	"github.com/potts/potts/plugins/internal/pages"
)

// A vertexSet numbers keys in the order in which it meets them. It is a hash
// table with linear probing: the built-in map takes several times as long.
type vertexSet struct {
	arena *pages.Arena
	keys  []key
	slots []int32 // each key's number plus one, so that an empty slot is zero
	shift uint
}

// slotsPerKey is so high because a slot is small, and a collision is a mispredicted branch.
const slotsPerKey = 4

// reserve makes room for that many more keys.
func (s *vertexSet) reserve(more int) {
	if len(s.keys)+more <= cap(s.keys) {
		return
	}
	size := bits.Len(uint(slotsPerKey * (len(s.keys) + more)))
	s.slots, s.shift = pages.Take[int32](s.arena, 1<<size), uint(64-size)
	s.keys = append(pages.Take[key](s.arena, len(s.slots)/slotsPerKey)[:0], s.keys...)
	for i, k := range s.keys {
		*s.locate(k) = int32(i + 1)
	}
}

// locate returns the slot that holds a key, or where it would go.
func (s *vertexSet) locate(k key) *int32 {
	for i := int(k >> (s.shift & 63)); ; i = (i + 1) & (len(s.slots) - 1) {
		if at := &s.slots[i]; *at == 0 || s.keys[*at-1] == k {
			return at
		}
	}
}

// findNeighbours writes the number of the key that is one step from each key, or −1.
func (s *vertexSet) findNeighbours(numbers []int32, step key) {
	// Without branches between them, the cache misses on the slots overlap.
	for i, k := range s.keys {
		numbers[i] = s.slots[(k+step)>>(s.shift&63)] - 1
	}
	for i, k := range s.keys {
		if guess := numbers[i]; guess >= 0 && s.keys[guess] != k+step {
			numbers[i] = *s.locate(k + step) - 1
		}
	}
}

// number fills numbers with those of the first keys, and adds any that are new.
func (s *vertexSet) number(numbers []int32, keys []key) {
	s.reserve(len(numbers))
	for i, k := range keys[:len(numbers)] {
		at := s.locate(k)
		if *at == 0 {
			s.keys = append(s.keys, k)
			*at = int32(len(s.keys))
		}
		numbers[i] = *at - 1
	}
}
