package maxflow

import (
	"math"
	"slices"
)

// augment sends all it can from a source tree's root, through tail and across
// its arc bridge, to a sink tree's root. Then it repairs the trees.
func (s *search[C]) augment(tail, bridge int32) {
	l := s.link(bridge)
	head := tail + l.node
	flow := min(s.residual[bridge], s.bottleneck(tail, source), s.bottleneck(head, sink))
	s.residual[bridge] -= flow
	s.residual[bridge+l.arc] += flow

	s.orphans = s.orphans[:0]
	s.carry(tail, source, flow)
	s.carry(head, sink, flow)
	// Those nearest a root go first, as their descendants can then follow them.
	slices.Reverse(s.orphans)
	s.tick()
	for i := 0; i < len(s.orphans); i++ {
		s.adopt(s.orphans[i])
	}
}

// bottleneck is the most flow that can pass between a node and its root.
func (s *search[C]) bottleneck(node int32, own side) C {
	least, in := 16*Limit[C](), ^outward(own)
	for p := &s.places[node]; p.role == child; p = &s.places[node] {
		l := s.link(p.parent)
		least = min(least, s.residual[p.parent+l.arc&in])
		node += l.node
	}
	return min(least, max(s.excess[node], -s.excess[node]))
}

// carry passes flow between a node and its root. Nodes whose arc to their parent
// fills up become orphans, and so does the root if it has nothing left.
func (s *search[C]) carry(node int32, own side, flow C) {
	out, p := outward(own), &s.places[node]
	for ; p.role == child; p = &s.places[node] {
		l := s.link(p.parent)
		s.residual[p.parent+l.arc&out] += flow
		room := &s.residual[p.parent+l.arc&^out]
		*room -= flow
		if *room == 0 {
			s.makeOrphan(node)
		}
		node += l.node
	}
	if own == source {
		flow = -flow
	}
	s.excess[node] += flow
	if s.excess[node] == 0 {
		s.makeOrphan(node)
	}
}

func (s *search[C]) makeOrphan(node int32) {
	s.places[node].role = orphan
	s.orphans = append(s.orphans, node)
}

// tick makes every recorded depth out of date.
func (s *search[C]) tick() {
	if s.clock == math.MaxInt32 {
		for node := s.bounds.from; node < s.bounds.to; node++ {
			s.places[node].stamp, s.places[node].depth = 0, 0
		}
		s.clock = 0
	}
	s.clock++
}

const rootless = math.MaxInt32

// adopt gives an orphan the parent that is nearest a root, or else frees it.
func (s *search[C]) adopt(node int32) {
	own := s.sides[node]
	in := ^outward(own)
	best, least := int32(0), int32(rootless)
	sameSide := s.sameSideArcs(node, own)
	for _, arc := range sameSide {
		l := s.link(arc)
		next := node + l.node
		if s.places[next].role == orphan || s.residual[arc+l.arc&in] == 0 {
			continue
		}
		if depth := s.depth(next); depth < least {
			best, least = arc, depth
		}
	}
	if least == rootless {
		s.release(node, sameSide)
		return
	}
	p := &s.places[node]
	p.parent, p.depth, p.stamp, p.role = best, uint16(least+1), s.clock, child
}

// sameSideArcs lists a node's arcs to nodes of its own side.
func (s *search[C]) sameSideArcs(node int32, own side) []int32 {
	arc, end := s.arcs(node)
	s.sameSide = slices.Grow(s.sameSide, int(end-arc))
	sameSide, found := s.sameSide[:end-arc], 0
	for ; arc < end; arc++ {
		next := node + s.link(arc).node
		if !s.bounds.holds(next) {
			s.fringe = append(s.fringe, next)
			continue
		}
		// Written before it is known to be wanted, which saves an unpredictable branch.
		sameSide[found] = arc
		found += int(uint32(s.sides[next]^own)-1) >> 31
	}
	return sameSide[:found]
}

// depth counts the arcs to a node's root, and records the count along the way.
// It is rootless if the way ends at an orphan.
func (s *search[C]) depth(node int32) int32 {
	var depth int32
	for at := node; ; depth++ {
		p := &s.places[at]
		if p.role == orphan {
			return rootless
		}
		if p.role == root {
			p.stamp = s.clock
		}
		if p.stamp == s.clock {
			depth += int32(p.depth)
			break
		}
		at += s.link(p.parent).node
	}
	for left := depth; s.places[node].stamp != s.clock; left-- {
		p := &s.places[node]
		p.stamp, p.depth = s.clock, uint16(left)
		node += s.link(p.parent).node
	}
	return depth
}

// release frees an orphan, orphans its children, and queues the neighbours that
// could grow into it again.
func (s *search[C]) release(node int32, sameSide []int32) {
	own := s.sides[node]
	in := ^outward(own)
	s.sides[node] = free
	s.patience--
	for _, arc := range sameSide {
		l := s.link(arc)
		next := node + l.node
		if s.residual[arc+l.arc&in] != 0 {
			s.enqueue(next)
		}
		if p := &s.places[next]; p.role == child && p.parent == arc+l.arc {
			s.makeOrphan(next)
		}
	}
}
