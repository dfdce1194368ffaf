// Package energy holds the values of a random field: a graph, the terms of an
// energy over it, and a solver's answer.
//
// The energy of a labelling is the sum of the terms. Lower is better, and
// P ∝ exp(−energy). Each undirected edge counts once.
package energy

import "github.com/potts/potts/sdk/raster"

// An Edge joins two different nodes. A table for it has a row for each state of
// From and a column for each state of To.
type Edge struct{ From, To int32 }

// Unknown is the true state of a node that has no labelled pixel.
const Unknown = -1

// A Graph has nodes, the states that each can take, and edges.
//
// At most one of Cell, Regions and Painting is set, and says how states become
// pixel labels. A graph read from a problem file has none of them.
type Graph struct {
	raster.Frame
	Nodes   int
	Classes int
	Edges   []Edge

	// First is nil if every node's states are the classes. Otherwise it has
	// Nodes+1 entries, and node i has First[i+1]−First[i] states.
	First []int32

	// Cell makes the graph a grid whose nodes are the cells of that size, with
	// exactly the edges of [LatticeEdges] for its Neighbours.
	Cell, Neighbours int
	CellDepth        int // of a grid's cells, in slices; zero is one
	// Regions gives the node of each pixel.
	Regions []int32
	// Painting lets one state paint several classes.
	Painting *Painting
	// Parts is a Painting as a stage may write and read it if its stencils are
	// square and have at most three regions. The SDK fills in each from the other.
	Parts *Parts

	// Truth is each node's true state or Unknown, and Weights is how much the
	// node counts in a loss. Only learners see them.
	Truth   []int32
	Weights []float32
	// Loss, laid out like a node table, is what each state costs in accuracy
	// where a state can be partly right. If it is nil, every state but the true
	// one costs the node's weight. Only learners see it.
	Loss []float32
}

// Lattice is the lattice of a grid's nodes.
func (g *Graph) Lattice() raster.Lattice {
	return raster.Lattice{Frame: g.Frame, Cell: g.Cell, CellDepth: g.CellDepth}
}

// Offset is where a node's row starts in a node table. Offset(Nodes) is the table's length.
func (g *Graph) Offset(node int) int {
	if g.First == nil {
		return node * g.Classes
	}
	return int(g.First[node])
}

// States is the number of states of a node.
func (g *Graph) States(node int) int { return g.Offset(node+1) - g.Offset(node) }

// EdgeOffsets returns where each edge's table starts among the edge tables,
// and their whole length as a last entry.
func (g *Graph) EdgeOffsets() []int {
	offsets := make([]int, len(g.Edges)+1)
	for i, e := range g.Edges {
		offsets[i+1] = offsets[i] + g.States(int(e.From))*g.States(int(e.To))
	}
	return offsets
}
