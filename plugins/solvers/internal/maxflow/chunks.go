package maxflow

import (
	"math/bits"
	"slices"

	"github.com/potts/potts/plugins/solvers/internal/lanes"
)

// chunkSets keeps track of the chunks of a cut, and of those that are being levelled.
type chunkSets struct {
	all, active            []int32
	masks                  []uint16
	signs                  lanes.Signs
	covered, near, widened []uint64 // a bit for each chunk of the grid
}

// cover makes all the chunks that hold any node of the runs.
func (s *chunkSets) cover(runs []run, nodes int) {
	if s.covered == nil {
		words := nodes/lanes.Chunk/64 + 1
		s.covered, s.near, s.widened = make([]uint64, words), make([]uint64, words), make([]uint64, words)
		s.signs = lanes.NewSigns(nodes)
	}
	clear(s.covered)
	for _, r := range runs {
		for chunk := r.from / lanes.Chunk; chunk*lanes.Chunk < r.to; chunk++ {
			s.covered[chunk>>6] |= 1 << (chunk & 63)
		}
	}
	s.all = s.list(s.all, s.covered)
	s.masks = slices.Grow(s.masks[:0], len(s.all))
}

// list returns the chunks of the cut that are in a set.
func (s *chunkSets) list(into []int32, set []uint64) []int32 {
	count := 0
	for i, word := range set {
		count += bits.OnesCount64(word & s.covered[i])
	}
	into = slices.Grow(into[:0], count)
	for i, word := range set {
		for word &= s.covered[i]; word != 0; word &= word - 1 {
			into = append(into, int32(64*i+bits.TrailingZeros64(word))*lanes.Chunk)
		}
	}
	return into
}

// mark makes near the chunks whose masks are not zero, and counts the masks' nodes.
func (s *chunkSets) mark(chunks []int32, masks []uint16) (nodes int) {
	clear(s.near)
	for i, node := range chunks {
		chunk := uint(node) / lanes.Chunk
		s.near[chunk>>6] |= uint64(min(masks[i], 1)) << (chunk & 63)
		nodes += bits.OnesCount16(masks[i])
	}
	return nodes
}

// around returns the chunks that are marked, or up to about some distance in nodes from one that is.
func (s *chunkSets) around(l *Layout, distance int) []int32 {
	for range (distance + lanes.Chunk/2) / lanes.Chunk {
		s.widen(1)
	}
	for range distance {
		s.widen(max(1, l.stride/lanes.Chunk))
		if l.Deep() {
			s.widen(max(1, l.Rows*l.stride/lanes.Chunk))
		}
	}
	s.active = s.list(s.active, s.near)
	return s.active
}

// widen adds to near the chunks at some distance before and after its own.
func (s *chunkSets) widen(distance int) {
	copy(s.widened, s.near)
	words, shift := distance/64, uint(distance%64)
	for i := words + 1; i < len(s.near); i++ {
		s.widened[i] |= s.near[i-words]<<shift | s.near[i-words-1]>>(64-shift)
		s.widened[i-words-1] |= s.near[i-1]>>shift | s.near[i]<<(64-shift)
	}
	s.near, s.widened = s.widened, s.near
}
