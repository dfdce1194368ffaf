package pairwise

import (
	"runtime/debug"

	"github.com/potts/potts/sdk/energy"
)

// A solver's [sdk.Traits].Scratch is the most bytes that it holds for each node of a
// graph with two edges a node, whatever the costs are. These are the parts that solvers share.
const (
	// ModelBytes is for the sums of several terms over two labels.
	ModelBytes = 16
	// AdjacencyBytes is for an [Adjacency], and its independent sets or its order.
	AdjacencyBytes = 44
	// StatesBytes is for one labelling.
	StatesBytes = 4
)

// Reclaim frees what a solver has dropped before it starts afresh, so that it never holds both.
// On a small graph that would take more time than the memory is worth.
func Reclaim(g *energy.Graph) {
	const largeGraph = 1 << 16
	if g.Nodes >= largeGraph {
		debug.FreeOSMemory()
	}
}
