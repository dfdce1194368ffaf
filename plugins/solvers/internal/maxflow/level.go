package maxflow

import (
	"math/bits"
	"slices"

	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/sdk"
)

// rounds has the sweeps of each round of levelling, each as a shift for [lanes.Arcs.Level]. What
// the first rounds leave unsettled has further to go, so later ones are longer and overshoot more.
var rounds = [][]uint{sweeps(1, 4), sweeps(2, 8), sweeps(2, 16), sweeps(2, 32), sweeps(2, 64), sweeps(2, 128), sweeps(2, 128)}

// sweeps returns count shifts that rise from the first to the one that suits so many sweeps, and fall again to leave the excess smooth.
func sweeps(first, count int) []uint {
	shifts := make([]uint, count)
	for i := range shifts {
		shifts[i] = uint(min(first+i, bits.Len(uint(count))-1, count-i+1))
	}
	return shifts
}

// schedule returns the rounds to make, and about what a search spends on an unsettled node, in sweeps
// of a chunk in one direction. Without vectors a sweep costs more, so the first round is one shorter.
func schedule() (chosen [][]uint, searchCost int) {
	const vector, portable = 1000, 30
	if lanes.Vectors() {
		return rounds, vector
	}
	return portableRounds, portable
}

var portableRounds = slices.Concat([][]uint{{1, 2, 2}}, rounds[1:])

// level evens out the excess of neighbours, as far as their arcs have room. If that went on for ever, no arc
// with room would lead from a greater excess to a lesser one, and so the signs would give the minimum
// cut (Chambolle, 2005). Vectors do it in a tiny part of the time that a search spends on a node.
//
// Each round takes only the surroundings of the nodes that are still unsettled. It stops once a search would be cheaper.
func (g *Grid[C]) level(c *sdk.Call) {
	for len(g.sweepers) < max(1, c.Threads) {
		g.sweepers = append(g.sweepers, sweeper[C]{Grid: g})
	}
	active, reach := g.chunks.all, g.margin/lanes.Chunk+1
	chosen, searchCost := schedule()
	for round, shifts := range chosen {
		const sweepsPerStep = 4 // that flow spreads
		unsettled := g.chunks.mark(active, g.unsettled(c.Threads, active, round == 0))
		if unsettled == 0 {
			return
		}
		active = g.chunks.around(&g.Layout, len(shifts)/sweepsPerStep)
		if len(active)*len(shifts)*len(g.Steps) > unsettled*searchCost || c.Err() != nil {
			return
		}
		withSeams(min(c.Threads, len(active)*lanes.Chunk/stripNodes), len(active), reach, reach, func(worker, from, to int) {
			g.sweepers[worker].sweep(active[from:to], shifts)
		})
	}
}

// unsettled returns, for each chunk, a mask of the nodes from which a tree could grow. A rough one may have other nodes too.
func (g *Grid[C]) unsettled(threads int, chunks []int32, rough bool) []uint16 {
	const cachedChunks = 32
	masks, signs := g.chunks.masks[:len(chunks)], g.chunks.signs
	if signs != nil {
		InParts(threads, chunks, len(chunks), func(chunks []int32) { lanes.NoteSigns(signs, g.excess, chunks) })
		defer signs.Forget(chunks)
	}
	eachPart(threads, len(chunks), len(chunks), func(from, end int) {
		clear(masks[from:end])
		for ; from < end; from += cachedChunks {
			batch := chunks[from:min(from+cachedChunks, end)]
			for d := range g.arcs {
				if rough && signs != nil {
					signs.Doubtful(masks[from:], batch, g.Offsets[d])
				} else {
					g.arcs[d].Unsettled(masks[from:], batch, signs)
				}
			}
		}
	})
	return masks
}

// A sweeper levels some chunks several times, on one thread.
//
// A sweep takes each direction in two passes, first from the even columns, lines or layers and then
// from the odd ones. In that order, overshooting speeds the flow equally in all directions.
type sweeper[C Capacity] struct {
	*Grid[C]
	byParity [2][2][]int32 // the chunks by the parity of their lines, and of their layers
	passes   []pass
}

type pass struct {
	chunks            []int32 // that are still to do
	direction, parity int
	shift             uint
	lag               int32 // how far it must stay behind the first pass
}

// windowNodes, and the lines that the passes lag by, stay in the second-level cache.
const windowNodes = 8 << 10

// sweep makes a sweep for each shift of [lanes.Arcs.Level]. All passes advance together, a window at a time.
func (s *sweeper[C]) sweep(chunks []int32, shifts []uint) {
	lag := s.plan(chunks, shifts)
	if len(chunks)*lanes.Chunk <= 4*windowNodes {
		for _, p := range s.passes {
			s.arcs[p.direction].Level(p.chunks, p.parity, p.shift)
		}
		return
	}
	for front := chunks[0]; front <= chunks[len(chunks)-1]+lag+windowNodes; front += windowNodes {
		for i := range s.passes {
			p := &s.passes[i]
			count, _ := slices.BinarySearch(p.chunks[:min(len(p.chunks), windowNodes/lanes.Chunk)], front-p.lag)
			s.arcs[p.direction].Level(p.chunks[:count], p.parity, p.shift)
			p.chunks = p.chunks[count:]
		}
	}
}

// plan lists the passes, and returns the lag after the last.
func (s *sweeper[C]) plan(chunks []int32, shifts []uint) (lag int32) {
	s.divide(&s.byParity[0], chunks, s.stride)
	if s.Deep() {
		s.divide(&s.byParity[1], chunks, s.stride*s.Rows)
	}
	s.passes = s.passes[:0]
	for _, shift := range shifts {
		for parity := range 2 {
			for d := 0; d < len(s.arcs); d += 2 {
				p := pass{s.byParity[s.Steps[d].Z][parity], d, parity, shift, lag}
				if s.Offsets[d] == 1 {
					p.chunks = chunks
				}
				s.passes = append(s.passes, p)
				lag += int32(s.Offsets[d]) + lanes.Chunk
			}
		}
	}
	return lag
}

// divide sorts chunks by whether their middles lie in an even or an odd stretch of some length.
func (s *sweeper[C]) divide(into *[2][]int32, chunks []int32, length int) {
	into[0], into[1] = slices.Grow(into[0][:0], len(chunks)), slices.Grow(into[1][:0], len(chunks))
	for _, node := range chunks {
		parity := uint32(node+lanes.Chunk/2-int32(s.margin)) / uint32(length) & 1
		into[parity] = append(into[parity], node)
	}
}
