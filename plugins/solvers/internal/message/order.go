// Package message passes messages along the edges of a graph, for the solvers
// tree, bp and trws.
//
// The three differ little. Each puts the nodes in an order and sweeps along it
// and back. A node that is visited adds its incoming messages to its own costs,
// which gives its belief, and sends a message to each neighbour still ahead.
//
// A [Network] does that for any terms, in float64 costs. [Minimise] and
// [Marginalise] use it, or float32 vectors where all edges are Potts terms.
package message

import (
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk/parallel"
)

// An Order divides each node's arcs into those to earlier and to later nodes.
type Order struct {
	pairwise.Adjacency
	later []int32 // where each node's arcs to later nodes start
}

// NewOrder rearranges an adjacency's arcs. Neighbours must differ in rank, and a
// nil rank orders the nodes by number.
func NewOrder(threads int, a pairwise.Adjacency, rank []int32) Order {
	o := Order{a, make([]int32, len(a.First)-1)}
	parallel.Spans(threads, len(o.later), pairwise.NodeSpan, func(_, from, to int) {
		for node := from; node < to; node++ {
			arcs, earlier := a.Of(node), int32(0)
			for i, arc := range arcs {
				if rank == nil && int(arc.Node) < node || rank != nil && rank[arc.Node] < rank[node] {
					arcs[i], arcs[earlier] = arcs[earlier], arc
					earlier++
				}
			}
			o.later[node] = a.First[node] + earlier
		}
	})
	return o
}

func (o Order) before(node int) []pairwise.Arc { return o.Arcs[o.First[node]:o.later[node]] }
func (o Order) after(node int) []pairwise.Arc  { return o.Arcs[o.later[node]:o.First[node+1]] }

// share is one over the number of monotonic chains that pass through a node.
func (o Order) share(node int) float64 {
	return 1 / float64(max(1, len(o.before(node)), len(o.after(node))))
}
