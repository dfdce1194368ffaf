package energy

import "fmt"

// A Form is one of the four shapes that a term can have.
type Form int32

const (
	// NodeTable has a cost for each state of each node, at [Graph.Offset].
	NodeTable Form = iota + 1
	// EdgeWeights has one weight for each edge, which multiplies the term's Matrix.
	EdgeWeights
	// EdgeTables has a cost for each pair of states of each edge, at [Graph.EdgeOffsets].
	EdgeTables
	// Kernel has one weight w. Every pair of nodes i < j, joined or not, costs
	// w·k(i,j)/√(dᵢdⱼ) times the term's Matrix, where k(i,j) = exp(−|pᵢ−pⱼ|²/2)
	// for the term's Points p, and dᵢ = Σⱼ k(i,j).
	Kernel
)

func (f Form) String() string {
	if f < NodeTable || f > Kernel {
		return fmt.Sprintf("form %d", int32(f))
	}
	return [...]string{"node table", "edge weights", "edge tables", "Gaussian kernel"}[f-NodeTable]
}

// A Term is one part of the energy. A cost may be +Inf, which forbids a choice,
// but never NaN or −Inf. A gradient for a term is a Term of the same shape.
type Term struct {
	Form   Form
	Values []float32

	// Matrix is the Classes × Classes matrix of EdgeWeights and Kernel terms,
	// with a row for each label of an edge's From node. Nil is Potts: 0 for
	// equal labels and 1 for others. Zero times infinity is zero here.
	Matrix []float32

	// Points are a Kernel's Nodes × Dims coordinates, already divided by its widths.
	Points []float32
	Dims   int
}

// Length is the number of Values that a term of the given form has on g.
func (g *Graph) Length(form Form) int {
	switch form {
	case NodeTable:
		return g.Offset(g.Nodes)
	case EdgeWeights:
		return len(g.Edges)
	case EdgeTables:
		return g.EdgeOffsets()[len(g.Edges)]
	default:
		return 1
	}
}

// PairCost is what an EdgeWeights term charges an edge for the labels a and b.
func (t *Term) PairCost(edge, classes int, a, b int32) float32 {
	weight := t.Values[edge]
	switch {
	case t.Matrix == nil && a != b:
		return weight
	case t.Matrix == nil || weight == 0:
		return 0
	}
	if entry := t.Matrix[int(a)*classes+int(b)]; entry != 0 {
		return weight * entry
	}
	return 0
}
