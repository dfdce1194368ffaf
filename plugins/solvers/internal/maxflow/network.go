// Package maxflow finds minimum cuts, and so minimises two-label energies.
//
// A [Binary] takes real costs on any graph, and a [Cutter] beneath it takes integers.
// A [Grid] is the network of a grid, for callers that can fill one faster themselves.
//
// Most of the flow is found by levelling the excess of neighbours (level.go), on a grid first
// at coarser scales (coarse.go). The few paths that are left are found by Boykov and
// Kolmogorov's search, with two trees that are repaired and not rebuilt (search.go, augment.go).
//
// Capacities are integers, so the cut is exact. Of all minimum cuts, the one with
// the fewest nodes on the source's side is returned. It is unique, and so does
// not depend on the threads or on the starting flow.
package maxflow

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/potts/potts/plugins/internal/crew"
	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

// A Capacity is the type that a network counts flow in.
type Capacity = lanes.Flow

// Limit is the largest capacity, excess or deficit that a network may be given.
// It leaves room for a grid's node to receive all that its arcs can carry.
func Limit[C Capacity]() C { return 1 << (8*unsafe.Sizeof(C(0)) - 6) }

// A network has no terminals. Instead each node has an excess: flow that it has
// to send if positive, or can absorb if negative. Moving any flow along an arc
// changes every cut's cost by the same amount, so any flow is a valid start.
type network[C Capacity] struct {
	topology
	excess   []C // of each node
	residual []C // of each arc
	sides    []side
	places   []place
	searches []*search[C] // one for each strip, kept for their buffers
}

// A topology says where arcs lead. Each of a node's arcs has a slot in links. In a general graph
// that is the arc's own number. On a grid it is a direction, so that an arc is only its capacity.
type topology struct {
	links    []link
	first    []int32 // each node's first slot; nil on a grid
	plane    int32   // from the arc of one slot to that of the next
	gridMask int32   // all ones on a grid, and otherwise zero
}

// A link is the distance from an arc's tail to its head, and from the arc to its reverse.
type link struct{ node, arc int32 }

func (t *topology) slots(node int32) (from, to int32) {
	if t.first == nil {
		return 0, int32(len(t.links))
	}
	return t.first[node], t.first[node+1]
}

func (t *topology) arc(node, slot int32) int32 { return slot*t.plane + node&t.gridMask }

// opposite is the slot of an arc's reverse.
func (t *topology) opposite(slot int32, l link) int32 {
	return (slot + l.arc&^t.gridMask) ^ t.gridMask&1
}

// A run is the nodes [from, to).
type run struct{ from, to int32 }

func (r run) holds(node int32) bool { return uint32(node-r.from) < uint32(r.to-r.from) }

// appendRuns cuts consecutive nodes into runs that are short enough to share among threads.
func appendRuns(runs []run, from, to int) []run {
	const length = stripNodes / 4
	for ; from < to; from += length {
		runs = append(runs, run{int32(from), int32(min(from+length, to))})
	}
	return runs
}

func newNetwork[C Capacity](t topology, nodes, arcs int) network[C] {
	return network[C]{topology: t, excess: pages.Make[C](nodes), residual: pages.Make[C](arcs)}
}

// makeTrees allocates what a search needs.
func (n *network[C]) makeTrees() {
	n.sides, n.places = pages.Make[side](len(n.excess)), pages.Mapped[place](len(n.excess))
}

// maximise completes the flow among the strips' nodes, whose places must be zero. appendSeeds
// lists at least those of a run's nodes that have an excess or a deficit and could grow a tree.
//
// Each strip's trees grow by themselves. Then one search takes them all over, and starts from the nodes where the others had to stop.
func (n *network[C]) maximise(c *sdk.Call, strips [][]run, appendSeeds func(seeds []int32, within run) []int32) error {
	if len(strips) == 0 {
		return nil
	}
	for len(n.searches) < len(strips) {
		n.searches = append(n.searches, &search[C]{network: *n})
	}
	searches := n.searches[:len(strips)]
	for i, s := range searches {
		s.clock, s.bounds = 0, run{0, int32(len(n.excess))}
		if i > 0 {
			s.bounds.from, searches[i-1].bounds.to = strips[i][0].from, strips[i][0].from
		}
	}
	crew.For(len(strips), len(strips), func(_, i int) {
		s := searches[i]
		for _, r := range strips[i] {
			n.plant(r)
		}
		s.seeds = appendSeeds(s.seeds[:0], s.bounds)
		s.growSeeds(c)
	})
	searches[0].takeOver(c, searches[1:])
	return c.Err()
}

// plant makes every node with an excess or a deficit the root of a tree.
func (n *network[C]) plant(r run) {
	sides := n.sides[r.from:r.to]
	for i, excess := range n.excess[r.from:r.to] {
		sides[i] = sideOf(excess)
	}
}

// maxArcs is the most arcs that a network can number.
const maxArcs = math.MaxInt32

// Fits refuses a graph that has more arcs than a network can number.
func Fits(g *energy.Graph) error {
	arcs := 2 * len(g.Edges)
	if g.Cell != 0 {
		l := ShapeOf(g).LayOut()
		arcs = l.Size * len(l.Steps)
	}
	if arcs > maxArcs {
		return fmt.Errorf("the graph has about %d edges, and a cut can take %d; use larger cells, or the solver icm", arcs/2, maxArcs/2)
	}
	return nil
}
