package maxflow

import (
	"encoding/binary"
	"math"
	"math/bits"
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
	parent int32  // the arc to a child's parent
	stamp  int32  // when a way to a root was last known
	depth  uint16 // as it was then; it only ranks parents, so it may wrap round
	role   role
	queued bool
}

// follow makes p the place of a child, whose arc leads to parent.
func (p *place) follow(parent *place, arc int32) {
	p.parent, p.depth, p.stamp, p.role = arc, parent.depth+1, parent.stamp, child
}

// A search grows trees until no arc with room leaves a source tree. A node of a
// growing side is queued whenever it may have such an arc.
type search[C Capacity] struct {
	network[C]
	bounds   run   // the only nodes that it may touch
	growing  side  // source, or source|sink
	patience int   // how many more nodes it may free before it gives up
	clock    int32 // counts augmentations

	seeds, queue, spare, postponed, orphans, sameSide []int32
	fringe                                            []int32 // nodes to queue once the bounds are lifted
}

func (r run) holds(node int32) bool { return uint32(node-r.from) < uint32(r.to-r.from) }

// findSeeds lists the nodes of a growing side that may have a neighbour of another.
func (s *search[C]) findSeeds(runs []run) {
	seeds := s.seeds[:0]
	for _, r := range runs {
		if s.first == nil {
			seeds = s.appendGridSeeds(seeds, r)
			continue
		}
		for node := r.from; node < r.to; node++ {
			seeds = append(seeds, node)
		}
	}
	s.seeds = seeds
}

// appendGridSeeds compares the sides of eight nodes at a time.
func (s *search[C]) appendGridSeeds(seeds []int32, r run) []int32 {
	const lowBits = 0x0101010101010101
	for node := r.from; node < r.to; node += 8 {
		own, differs := binary.LittleEndian.Uint64(s.sides[node:]), uint64(0)
		own &= lowBits * uint64(s.growing)
		if own == 0 {
			continue
		}
		for _, l := range s.links {
			differs |= own ^ binary.LittleEndian.Uint64(s.sides[node+l.node:])
		}
		for found := (own | own>>1) & (differs | differs>>1) & lowBits; found != 0; found &= found - 1 {
			if seed := node + int32(bits.TrailingZeros64(found)/8); seed < r.to {
				seeds = append(seeds, seed)
			}
		}
	}
	return seeds
}

// Most paths are a few arcs long. Seeds are grown that far a batch at a time,
// while their surroundings are in the cache, and all together after that.
const (
	batchSeeds       = 2048
	batchGenerations = 5
)

func (s *search[C]) growSeeds(c *sdk.Call, patience int) {
	s.queue, s.postponed, s.fringe, s.patience = s.queue[:0], s.postponed[:0], s.fringe[:0], math.MaxInt
	for batch := range slices.Chunk(s.seeds, batchSeeds) {
		for _, node := range batch {
			s.enqueue(node)
		}
		s.grow(c, batchGenerations)
		s.postponed, s.queue = append(s.postponed, s.queue...), s.queue[:0]
	}
	s.queue, s.postponed, s.patience = s.postponed, s.queue, patience
	s.grow(c, math.MaxInt)
}

// takeOver continues the work of searches that were kept apart, and reports whether it finished.
func (s *search[C]) takeOver(c *sdk.Call, others []*search[C]) bool {
	s.bounds = run{0, int32(len(s.excess))}
	for _, other := range others {
		s.clock = max(s.clock, other.clock)
		s.queue, s.fringe = append(s.queue, other.queue...), append(s.fringe, other.fringe...)
	}
	for _, node := range s.fringe {
		s.enqueue(node)
	}
	s.grow(c, math.MaxInt)
	for _, node := range s.queue {
		s.places[node].queued = false
	}
	return len(s.queue) == 0
}

func (s *search[C]) enqueue(node int32) {
	if p := &s.places[node]; !p.queued {
		p.queued = true
		s.queue = append(s.queue, node)
	}
}

// grow scans the queue breadth first, for at most so many generations.
func (s *search[C]) grow(c *sdk.Call, generations int) {
	for ; generations > 0 && len(s.queue) > 0 && s.patience > 0 && c.Err() == nil; generations-- {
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
	if own&s.growing == 0 || s.degree == 4 && s.scanInterior(node, own, here) {
		return
	}
	out := outward(own)
	for arc, end := s.arcs(node); arc < end; arc++ {
		l := s.link(arc)
		next := node + l.node
		if !s.bounds.holds(next) {
			s.fringe = append(s.fringe, node)
			continue
		}
		other := s.sides[next]
		if other == own || s.residual[arc+l.arc&out] == 0 {
			continue
		}
		if other == free {
			s.places[next].follow(here, arc+l.arc)
			s.sides[next] = own
			s.enqueue(next)
			continue
		}
		s.augment(node+l.node&out, arc+l.arc&out)
		if s.sides[node] == free {
			return
		}
		arc-- // it may have room still
	}
}

// scanInterior is scan for its commonest case, with fewer branches to mispredict: a
// node of a 4-neighbour grid, well within the bounds, that has no neighbour of
// the other side. It reports whether that was the case.
func (s *search[C]) scanInterior(node int32, own side, here *place) bool {
	const lowBits = 0x01010101
	links, sides := (*[4]link)(s.links), s.sides
	above, below := node+links[Up].node, node+links[Down].node
	if above < s.bounds.from || below >= s.bounds.to {
		return false
	}
	around := uint32(sides[node+1]) | uint32(sides[node-1])<<8 | uint32(sides[below])<<16 | uint32(sides[above])<<24
	if around&(lowBits*uint32(own^(source|sink))) != 0 {
		return false
	}
	out := outward(own)
	for open := lowBits &^ (around | around>>1); open != 0; open &= open - 1 {
		d := int32(bits.TrailingZeros32(open)>>3) & 3
		if l, arc := links[d], node*4+d; s.residual[arc+l.arc&out] != 0 {
			s.places[node+l.node].follow(here, arc+l.arc)
			sides[node+l.node] = own
			s.enqueue(node + l.node)
		}
	}
	return true
}
