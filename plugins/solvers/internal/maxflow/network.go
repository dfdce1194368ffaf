// Package maxflow finds minimum cuts, and so minimises two-label energies.
//
// A [Binary] takes real costs on any graph. A [Grid] is the integer network
// beneath it, for callers that can fill one faster themselves.
//
// The search is Boykov and Kolmogorov's, with two trees that are repaired and
// not rebuilt. On a grid it starts from the flow of a grid half as fine, found
// the same way. That flow has already carried nearly everything that must travel
// far, so the paths left to find are few and short.
//
// Capacities are integers, so the cut is exact. Of all minimum cuts, the one with
// the fewest nodes on the source's side is returned. It is unique, and so does
// not depend on the threads or on the starting flow.
package maxflow

import (
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/parallel"
)

// A Capacity is the type that a network counts flow in.
type Capacity interface{ int32 | int64 }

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

// A topology says where arcs lead. A node's arcs are consecutive. On a grid all
// nodes share one short list of links, so that an arc is only its capacity.
type topology struct {
	links  []link  // an arc's link is links[arc&mask]
	mask   int32   // all ones, except on a grid
	first  []int32 // each node's first arc; nil on a grid
	degree int32   // of every node of a grid
}

// A link is the distance from an arc's tail to its head, and from the arc to its reverse.
type link struct{ node, arc int32 }

func (t *topology) link(arc int32) link { return t.links[arc&t.mask] }

func (t *topology) arcs(node int32) (from, to int32) {
	if t.first == nil {
		return node * t.degree, (node + 1) * t.degree
	}
	return t.first[node], t.first[node+1]
}

// A run is the nodes [from, to).
type run struct{ from, to int32 }

func newNetwork[C Capacity](t topology, nodes, arcs int) network[C] {
	return network[C]{
		topology: t,
		excess:   pages.Make[C](nodes),
		residual: pages.Make[C](arcs),
		sides:    pages.Make[side](nodes),
		places:   pages.Make[place](nodes),
	}
}

// newGraph returns an empty network over any graph, and each edge's arc from its From node.
func newGraph[C Capacity](g *energy.Graph) (network[C], []int32) {
	adjacency := pairwise.NewAdjacency(g)
	at := make([]int32, len(adjacency.Arcs))
	for arc, a := range adjacency.Arcs {
		at[a.ID] = int32(arc)
	}
	links, forward := make([]link, len(at)), make([]int32, len(g.Edges))
	for i, e := range g.Edges {
		out, back := at[2*i], at[2*i+1]
		links[out], links[back] = link{e.To - e.From, back - out}, link{e.From - e.To, out - back}
		forward[i] = out
	}
	t := topology{links: links, mask: -1, first: adjacency.First}
	pairwise.Reclaim(g) // the arcs and their places, which [BinaryBytes] leaves out
	return newNetwork[C](t, g.Nodes, len(links)), forward
}

// stripNodes is the fewest nodes that are worth a thread.
const stripNodes = 8 << 10

// strips divides ascending runs among as many threads as they can keep busy.
func strips(runs []run, threads int) [][]run {
	threads = max(1, min(threads, count(runs)/stripNodes))
	return slices.Collect(slices.Chunk(runs, max(1, (len(runs)+threads-1)/threads)))
}

func count(runs []run) (nodes int) {
	for _, r := range runs {
		nodes += int(r.to - r.from)
	}
	return nodes
}

// eachRun visits every run, strips in parallel.
func eachRun(strips [][]run, visit func(run)) {
	parallel.For(len(strips), len(strips), func(_, i int) {
		for _, r := range strips[i] {
			visit(r)
		}
	})
}

// maximise completes the flow among the strips' nodes, whose places must be zero.
//
// The flow is maximal once the source trees can grow no more; the sink trees
// only shorten the search. So if few nodes are expected on the source's side,
// the sink trees stay roots unless source trees keep being torn down and regrown.
func (n *network[C]) maximise(c *sdk.Call, strips [][]run, fewSources bool) error {
	if len(strips) == 0 {
		return nil
	}
	for len(n.searches) < len(strips) {
		n.searches = append(n.searches, &search[C]{network: *n})
	}
	eachRun(strips, n.plant)
	n.searches[0].clock = 0
	if !fewSources || !n.search(c, strips, source) {
		n.search(c, strips, source|sink)
	}
	return c.Err()
}

// search grows the trees of each strip by itself. Then one search takes them all
// over, and starts from the nodes where the others had to stop.
func (n *network[C]) search(c *sdk.Call, strips [][]run, growing side) (finished bool) {
	searches := n.searches[:len(strips)]
	for i, s := range searches {
		s.growing, s.clock, s.bounds = growing, searches[0].clock, run{0, int32(len(n.excess))}
		if i > 0 {
			s.bounds.from, searches[i-1].bounds.to = strips[i][0].from, strips[i][0].from
		}
	}
	parallel.For(len(strips), len(strips), func(_, i int) { searches[i].findSeeds(strips[i]) })
	parallel.For(len(strips), len(strips), func(_, i int) {
		patience := math.MaxInt
		if growing == source {
			patience = count(strips[i]) / 2
		}
		searches[i].growSeeds(c, patience)
	})
	return searches[0].takeOver(c, searches[1:])
}

// plant makes every node with an excess or a deficit the root of a tree.
func (n *network[C]) plant(r run) {
	sides := n.sides[r.from:r.to]
	for i, excess := range n.excess[r.from:r.to] {
		sides[i] = sideOf(excess)
	}
}

// erase returns a run's nodes and arcs to zero.
func (n *network[C]) erase(r run) {
	from, _ := n.arcs(r.from)
	_, to := n.arcs(r.to - 1)
	clear(n.residual[from:to])
	clear(n.excess[r.from:r.to])
	clear(n.sides[r.from:r.to])
	clear(n.places[r.from:r.to])
}

// join gives an arc and its reverse their capacities.
func (n *network[C]) join(arc int32, forward, backward C) {
	n.residual[arc], n.residual[arc+n.link(arc).arc] = forward, backward
}

// maxArcs is the most arcs that a network can number. It leaves room for a grid's border.
const maxArcs = math.MaxInt32 / 2

// Fits refuses a graph that has more arcs than a network can number.
func Fits(g *energy.Graph) error {
	arcs := 2 * len(g.Edges)
	if g.Cell != 0 {
		arcs = (g.Lattice().Cols() + 2) * (g.Lattice().Rows() + 4) * g.Neighbours
	}
	if arcs > maxArcs {
		return fmt.Errorf("the graph has about %d edges, and a cut can take %d; use larger cells, or the solver icm", arcs/2, maxArcs/2)
	}
	return nil
}
