package maxflow

import (
	"math"
	"slices"

	"github.com/potts/potts/sdk"
)

// A side is the kind of tree that a node is in.
type side = uint8

const (
	free   side = iota
	source      // a node with excess can send flow here
	sink        // flow can go from here to a node with a deficit
)

func sideOf[C Capacity](excess C) side {
	wide := int64(excess)
	return side(uint64(-wide)>>63)*source | side(uint64(wide)>>63)*sink
}

// outward selects, when and-ed with an arc's distance to its reverse, which of
// the two must have room for the arc's head to be a child of its tail.
func outward(s side) int32 { return -int32(s >> 1) }

type role uint8

const (
	root role = iota
	child
	orphan
)

// A place is a node's position in its tree. The zero place is a root's.
type place struct {
	parent int32  // a child's
	slot   int32  // of the arc to that parent
	stamp  int32  // when a way to a root was last known
	depth  uint16 // as it was then; it only ranks parents, so it may wrap round
	role   role
	queued bool
}

// follow makes p the place of a child, whose arc in a slot leads to a parent in the place above.
func (p *place) follow(parent, slot int32, above *place) {
	p.parent, p.slot, p.depth, p.stamp, p.role = parent, slot, above.depth+1, above.stamp, child
}

// A search grows trees until no arc with room leaves a source tree or enters a
// sink tree. A node is queued whenever it may have such an arc.
type search[C Capacity] struct {
	network[C]
	bounds run   // the only nodes that it may touch
	clock  int32 // counts augmentations

	seeds, queue, spare, postponed, orphans, sameSide, gathered []int32
	fringe                                                      []int32 // nodes to queue once the bounds are lifted
}

// Most paths are a few arcs long. Seeds are grown that far a batch at a time,
// while their surroundings are in the cache, and all together after that.
const (
	batchSeeds       = 2048
	batchGenerations = 5
)

func (s *search[C]) growSeeds(c *sdk.Call) {
	s.queue, s.postponed, s.fringe = s.queue[:0], s.postponed[:0], s.fringe[:0]
	for batch := range slices.Chunk(s.seeds, batchSeeds) {
		for _, node := range batch {
			s.enqueue(node)
		}
		s.grow(c, batchGenerations)
		s.postponed, s.queue = append(s.postponed, s.queue...), s.queue[:0]
	}
	s.queue, s.postponed = s.postponed, s.queue
	s.grow(c, math.MaxInt)
}

// takeOver continues the work of searches that were kept apart.
func (s *search[C]) takeOver(c *sdk.Call, others []*search[C]) {
	s.bounds = run{0, int32(len(s.excess))}
	for _, other := range others {
		s.clock = max(s.clock, other.clock)
		s.fringe = append(s.fringe, other.fringe...)
	}
	for _, node := range s.fringe {
		s.enqueue(node)
	}
	s.grow(c, math.MaxInt)
}

func (s *search[C]) enqueue(node int32) {
	if p := &s.places[node]; !p.queued {
		p.queued = true
		s.queue = append(s.queue, node)
	}
}

// grow scans the queue breadth first, for at most so many generations.
func (s *search[C]) grow(c *sdk.Call, generations int) {
	for ; generations > 0 && len(s.queue) > 0 && c.Err() == nil; generations-- {
		generation := s.queue
		s.queue = s.spare[:0]
		for _, node := range generation {
			s.scan(node)
		}
		s.spare = generation
	}
}

// scan makes a node's free neighbours its children, and sends flow to or from
// those of the other side.
func (s *search[C]) scan(node int32) {
	here, own := &s.places[node], s.sides[node]
	here.queued = false
	if own == free {
		return
	}
	out := outward(own)
	for slot, end := s.slots(node); slot < end; slot++ {
		l := s.links[slot]
		next := node + l.node
		if !s.bounds.holds(next) {
			s.fringe = append(s.fringe, node)
			continue
		}
		other := s.sides[next]
		if other == own || s.residual[s.arc(node, slot)+l.arc&out] == 0 {
			continue
		}
		if other == free {
			s.places[next].follow(node, s.opposite(slot, l), here)
			s.sides[next] = own
			s.enqueue(next)
			continue
		}
		if own == source {
			s.augment(node, slot)
		} else {
			s.augment(next, s.opposite(slot, l))
		}
		if s.sides[node] == free {
			return
		}
		slot-- // it may have room still
	}
}
