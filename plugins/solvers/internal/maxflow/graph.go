package maxflow

import (
	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/plugins/solvers/internal/crew"
	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

// A graph is a network over any edges.
type graph struct {
	network[int64]
	numbers []int32 // each node's in the network
	forward []int32 // each edge's arc from its From node
}

// newGraph returns an empty network. If the graph's neighbours are numbered far apart, the network numbers
// them anew, since strips of consecutive nodes are what threads share out and what the cache holds.
func newGraph(g *energy.Graph) *graph {
	n := &graph{numbers: pages.Make[int32](g.Nodes), forward: pages.Make[int32](len(g.Edges))}
	for node := range n.numbers {
		n.numbers[node] = int32(node)
	}
	t := topology{links: pages.Make[link](2 * len(g.Edges)), plane: 1}
	n.link(&t, g.Edges)
	if scattered(g) {
		t.numberBreadthFirst(n.numbers)
		n.link(&t, g.Edges)
	}
	n.network = newNetwork[int64](t, g.Nodes, len(t.links))
	n.makeTrees()
	return n
}

// link lists each node's arcs.
func (n *graph) link(t *topology, edges []energy.Edge) {
	// next[i+1] is node i's cursor while filling, and so ends as node i+1's start.
	next := pages.Mapped[int32](len(n.numbers) + 2)
	for _, e := range edges {
		next[n.numbers[e.From]+2]++
		next[n.numbers[e.To]+2]++
	}
	for i := 2; i < len(next); i++ {
		next[i] += next[i-1]
	}
	for i, e := range edges {
		from, to := n.numbers[e.From], n.numbers[e.To]
		out, back := next[from+1], next[to+1]
		next[from+1], next[to+1] = out+1, back+1
		t.links[out], t.links[back], n.forward[i] = link{to - from, back - out}, link{from - to, out - back}, out
	}
	t.first = next[:len(n.numbers)+1]
}

// scattered reports whether a graph is larger than the cache, and many of its edges join nodes that are numbered far apart.
func scattered(g *energy.Graph) bool {
	const cachedNodes, samples = 16 << 10, 256
	far := 0
	for i := 0; i < samples && len(g.Edges) > 0 && g.Nodes > cachedNodes; i++ {
		if e := g.Edges[i*len(g.Edges)/samples]; int(max(e.From-e.To, e.To-e.From)) > g.Nodes/8 {
			far++
		}
	}
	return far > samples/4
}

func (t *topology) numberBreadthFirst(numbers []int32) {
	order, seen := pages.Make[int32](len(numbers))[:0], make([]bool, len(numbers))
	for start, done := 0, 0; start < len(numbers); start++ {
		if !seen[start] {
			order, seen[start] = append(order, int32(start)), true
		}
		for ; done < len(order); done++ {
			node := order[done]
			numbers[node] = int32(done)
			for _, l := range t.links[t.first[node]:t.first[node+1]] {
				if next := node + l.node; !seen[next] {
					order, seen[next] = append(order, next), true
				}
			}
		}
	}
}

// join gives an edge's two arcs their capacities.
func (n *graph) join(edge int, out, back int64) {
	arc := n.forward[edge]
	n.residual[arc], n.residual[arc+n.links[arc].arc] = out, back
}

// cut finds the minimum cut, and labels the source's side 1 and the rest 0.
func (n *graph) cut(c *sdk.Call, labels []int32) error {
	parts := strips(appendRuns(nil, 0, len(labels)), c.Threads)
	crew.For(len(parts), len(parts), func(_, i int) {
		bounds := run{parts[i][0].from, parts[i][len(parts[i])-1].to}
		clear(n.places[bounds.from:bounds.to])
		n.level(bounds)
	})
	err := n.maximise(c, parts, n.appendUnsettled)
	for node, number := range n.numbers {
		labels[node] = int32(n.sides[number] & source)
	}
	return err
}

// level is one round of [Grid.level] for the nodes within some bounds, without vectors and a batch of edges at a time.
func (n *graph) level(bounds run) {
	// A sweep takes the edges in turns, so that those of one turn seldom share a node.
	const cachedEdges, turns = 1024, 7
	type edge struct{ tail, head, out, back int32 }
	edges, excess, residual := make([]edge, 0, 2*cachedEdges), n.excess, n.residual
	for node := bounds.from; node < bounds.to; node++ {
		for arc := n.first[node]; arc < n.first[node+1]; arc++ {
			if l := n.links[arc]; l.node > 0 && node+l.node < bounds.to {
				edges = append(edges, edge{node, node + l.node, arc, arc + l.arc})
			}
		}
		if len(edges) < cachedEdges && node+1 < bounds.to {
			continue
		}
		for _, shift := range rounds[0] {
			for turn := range turns {
				for i := turn; i < len(edges); i += turns {
					e := edges[i]
					gap := excess[e.tail] - excess[e.head]
					lanes.Send(gap-gap>>(shift&7), &excess[e.tail], &excess[e.head], &residual[e.out], &residual[e.back])
				}
			}
		}
		edges = edges[:0]
	}
}

// appendUnsettled lists the nodes from which a tree could grow, as [lanes.Arcs.Unsettled] finds them on a grid.
func (n *graph) appendUnsettled(seeds []int32, within run) []int32 {
	for node := within.from; node < within.to; node++ {
		own, signs := n.excess[node], int64(0)
		for arc := n.first[node]; arc < n.first[node+1]; arc++ {
			l := n.links[arc]
			if next := node + l.node; within.holds(next) {
				signs |= -own&^-n.excess[next]&-n.residual[arc] | own&^n.excess[next]&-n.residual[arc+l.arc]
			} else {
				signs = -1
			}
		}
		if signs < 0 {
			seeds = append(seeds, node)
		}
	}
	return seeds
}
