package maxflow

import (
	"github.com/potts/potts/plugins/internal/crew"
	"github.com/potts/potts/plugins/internal/pages"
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

func (n *graph) Minimise(c *sdk.Call, costs Costs, labels []int32) error {
	eachBatch(c.Threads, len(n.numbers), func(first int, gains, _ []int64) {
		costs.Gains(first, gains)
		for i, gain := range gains {
			n.excess[n.numbers[first+i]] = gain
		}
	})
	eachBatch(c.Threads, len(n.forward), func(first int, out, back []int64) {
		costs.Capacities(first, out, back)
		for i, arc := range n.forward[first:][:len(out)] {
			n.residual[arc], n.residual[arc+n.links[arc].arc] = out[i], back[i]
		}
	})
	return n.cut(c, labels)
}

// cut finds the minimum cut, and labels the source's side 1 and the rest 0.
func (n *graph) cut(c *sdk.Call, labels []int32) error {
	const sweeps = 2 // a third costs about what it saves the search
	parts := strips(appendRuns(nil, 0, len(labels)), c.Threads)
	crew.For(len(parts), len(parts), func(_, i int) {
		bounds := run{parts[i][0].from, parts[i][len(parts[i])-1].to}
		clear(n.places[bounds.from:bounds.to])
		for range sweeps {
			n.level(bounds)
		}
	})
	err := n.maximise(c, parts, n.appendBorders)
	for node, number := range n.numbers {
		labels[node] = int32(n.sides[number] & source)
	}
	return err
}

// level is one sweep of [Grid.level] for the nodes within some bounds. It takes each edge from both ends.
func (n *graph) level(bounds run) {
	const shift = 2 // as in [lanes.Arcs.Level]
	excess, residual, links := n.excess, n.residual, n.links
	for node := bounds.from; node < bounds.to; node++ {
		own := excess[node]
		for arc, end := n.first[node], n.first[node+1]; arc < end; arc++ {
			l := links[arc]
			if next := node + l.node; bounds.holds(next) {
				other, out, back := excess[next], residual[arc], residual[arc+l.arc]
				gap := own - other
				flow := max(min(gap-gap>>shift, out), -back)
				own, excess[next], residual[arc], residual[arc+l.arc] = own-flow, other+flow, out-flow, back+flow
			}
		}
		excess[node] = own
	}
}

// appendBorders lists the nodes that have a neighbour on another side, or out of bounds.
func (n *graph) appendBorders(seeds []int32, within run) []int32 {
	sides := n.sides[within.from:within.to]
	for i, own := range sides {
		node, differ := within.from+int32(i), side(0)
		for _, l := range n.links[n.first[node]:n.first[node+1]] {
			if next := i + int(l.node); uint(next) < uint(len(sides)) {
				differ |= sides[next] ^ own
			} else {
				differ = 1
			}
		}
		if differ != 0 {
			seeds = append(seeds, node)
		}
	}
	return seeds
}
