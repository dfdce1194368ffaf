package maxflow

import (
	"math"
	"slices"
)

// A long path is worth filling. Gathering for it may cost about as much as following it does.
const (
	longPath       = 6
	gatheredPerArc = 2
)

// augment sends all it can from a source tree's root, through tail and across
// its arc in a slot, to a sink tree's root. Then it repairs the trees.
func (s *search[C]) augment(tail, slot int32) {
	l, bridge := s.links[slot], s.arc(tail, slot)
	head := tail + l.node
	from, flow, before := s.bottleneck(tail, source, s.residual[bridge])
	to, flow, after := s.bottleneck(head, sink, flow)
	if length := before + after; length >= longPath {
		s.gather(from, source, flow, gatheredPerArc*length)
		s.gather(to, sink, min(flow, s.excess[from]), gatheredPerArc*length)
	}
	flow = min(flow, s.excess[from], -s.excess[to])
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

// bottleneck follows the path from a node to its root. It returns the least of room and the room along it, and its length.
func (s *search[C]) bottleneck(node int32, own side, room C) (root int32, least C, length int) {
	in := ^outward(own)
	for p := &s.places[node]; p.role == child; p = &s.places[node] {
		l := s.links[p.slot]
		room = min(room, s.residual[s.arc(node, p.slot)+l.arc&in])
		node = p.parent
		length++
	}
	return node, room, length
}

// gather brings to a root the excess or deficit of the roots around it, until it has as much as is wanted or has
// drawn on the most nodes. Levelling leaves each node a little, and each would otherwise need a long path of its own.
func (s *search[C]) gather(top int32, own side, wanted C, most int) {
	out := outward(own)
	sign := C(1 + 2*out)
	nodes := append(s.gathered[:0], top)
	wanted -= sign * s.excess[top]
	for i := 0; i < len(nodes) && len(nodes) < most && wanted > 0; i++ {
		node := nodes[i]
		for slot, end := s.slots(node); slot < end && wanted > 0; slot++ {
			l := s.links[slot]
			next := node + l.node
			if s.bounds.holds(next) && s.sides[next] == own && s.places[next].role == root && next != top && s.residual[s.arc(node, slot)+l.arc&^out] != 0 {
				s.places[next].follow(node, s.opposite(slot, l), &s.places[node])
				nodes = append(nodes, next)
				wanted -= sign * s.excess[next]
			}
		}
	}
	for _, node := range slices.Backward(nodes[1:]) {
		p := &s.places[node]
		l, arc := s.links[p.slot], s.arc(node, p.slot)
		flow := min(sign*s.excess[node], s.residual[arc+l.arc&out])
		s.residual[arc+l.arc&out] -= flow
		s.residual[arc+l.arc&^out] += flow
		s.excess[node] -= sign * flow
		s.excess[node+l.node] += sign * flow
		if s.excess[node] != 0 {
			p.role, p.depth = root, 0
		}
	}
	s.gathered = nodes
}

// carry passes flow between a node and its root. Nodes whose arc to their parent
// fills up become orphans, and so does the root if it has nothing left.
func (s *search[C]) carry(node int32, own side, flow C) {
	out, p := outward(own), &s.places[node]
	for ; p.role == child; p = &s.places[node] {
		l, arc := s.links[p.slot], s.arc(node, p.slot)
		s.residual[arc+l.arc&out] += flow
		room := &s.residual[arc+l.arc&^out]
		*room -= flow
		if *room == 0 {
			s.makeOrphan(node)
		}
		node = p.parent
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

// hubDegree is the fewest arcs of a node that is too slow to look along all of them whenever it loses its parent.
const hubDegree = 128

// adopt gives an orphan the parent that is nearest a root, or else frees it.
func (s *search[C]) adopt(node int32) {
	if from, to := s.slots(node); to-from >= hubDegree && s.adoptHub(node, from, to) {
		return
	}
	own := s.sides[node]
	in := ^outward(own)
	best, least := int32(0), int32(rootless)
	sameSide := s.sameSideSlots(node, own)
	for _, slot := range sameSide {
		l := s.links[slot]
		next := node + l.node
		if s.places[next].role == orphan || s.residual[s.arc(node, slot)+l.arc&in] == 0 {
			continue
		}
		if depth := s.depth(next); depth < least {
			best, least = slot, depth
		}
		if least == 0 { // no parent is nearer than a root
			break
		}
	}
	if least == rootless {
		s.release(node, sameSide)
		return
	}
	s.attach(node, best, least)
}

// adoptHub takes the first parent that will do. It goes round the slots [from, to), from that of the last parent.
func (s *search[C]) adoptHub(node, from, to int32) (adopted bool) {
	own, slot := s.sides[node], max(from, s.places[node].slot)
	for range to - from {
		l := s.links[slot]
		if next := node + l.node; s.bounds.holds(next) && s.sides[next] == own && s.residual[s.arc(node, slot)+l.arc&^outward(own)] != 0 {
			if depth := s.depth(next); depth != rootless {
				s.attach(node, slot, depth)
				return true
			}
		}
		slot++
		if slot == to {
			slot = from
		}
	}
	return false
}

// attach makes an orphan the child of the node that its arc in a slot leads to, which is at some depth.
func (s *search[C]) attach(node, slot, depth int32) {
	p := &s.places[node]
	p.parent, p.slot, p.depth, p.stamp, p.role = node+s.links[slot].node, slot, uint16(depth+1), s.clock, child
}

// sameSideSlots lists the slots of a node's arcs to nodes of its own side.
func (s *search[C]) sameSideSlots(node int32, own side) []int32 {
	slot, end := s.slots(node)
	s.sameSide = slices.Grow(s.sameSide, int(end-slot))
	sameSide, found := s.sameSide[:end-slot], 0
	for ; slot < end; slot++ {
		next := node + s.links[slot].node
		if !s.bounds.holds(next) {
			s.fringe = append(s.fringe, next)
			continue
		}
		// Written before it is known to be wanted, which saves an unpredictable branch.
		sameSide[found] = slot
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
		at = p.parent
	}
	for left := depth; s.places[node].stamp != s.clock; left-- {
		p := &s.places[node]
		p.stamp, p.depth = s.clock, uint16(left)
		node = p.parent
	}
	return depth
}

// release frees an orphan, orphans its children, and queues the neighbours that
// could grow into it again.
func (s *search[C]) release(node int32, sameSide []int32) {
	own := s.sides[node]
	in := ^outward(own)
	s.sides[node] = free
	for _, slot := range sameSide {
		l := s.links[slot]
		next := node + l.node
		if s.residual[s.arc(node, slot)+l.arc&in] != 0 {
			s.enqueue(next)
		}
		if p := &s.places[next]; p.role == child && p.parent == node {
			s.makeOrphan(next)
		}
	}
}
