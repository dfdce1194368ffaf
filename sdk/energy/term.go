package energy

import "fmt"

// A Form is one of the shapes that a term can have.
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

	// SetLabels charges each of the term's Sets for the labels that its nodes use. A
	// set has a cost for each class, which it pays once if any of its nodes has that
	// class. With a Matrix, it also pays Matrix[a][b] for each two classes a < b that it uses,
	// times [Sets.MatrixScale].
	SetLabels
	// SetPotts is the robust Pⁿ Potts model. A set has a cost for each class, then a slope,
	// then a limit. It pays the least, over the classes, of the class's cost plus the
	// slope times the weight of its nodes of other classes, but at most the limit.
	SetPotts
	// SetTables has a cost for each choice of states of each set's nodes, table after
	// table. Within a table, the state of the set's last node changes fastest.
	SetTables
)

var formNames = map[Form]string{
	NodeTable: "node table", EdgeWeights: "edge weights", EdgeTables: "edge tables", Kernel: "Gaussian kernel",
	SetLabels: "label costs over sets", SetPotts: "robust Potts over sets", SetTables: "tables over sets",
}

// Known reports whether the form is one of this package's.
func (f Form) Known() bool { return formNames[f] != "" }

// OverSets reports whether a term of the form has Sets.
func (f Form) OverSets() bool { return f == SetLabels || f == SetPotts || f == SetTables }

// NeedsLabels reports whether the form is only for a graph whose states are the classes.
func (f Form) NeedsLabels() bool {
	return f == EdgeWeights || f == Kernel || f == SetLabels || f == SetPotts
}

func (f Form) String() string {
	if !f.Known() {
		return fmt.Sprintf("form %d", int32(f))
	}
	return formNames[f]
}

// A Term is one part of the energy. A cost may be +Inf, which forbids a choice,
// but never NaN or −Inf. A gradient for a term is a Term of the same shape.
type Term struct {
	Form   Form
	Values []float32

	// Matrix is the Classes × Classes matrix of EdgeWeights and Kernel terms,
	// with a row for each label of an edge's From node. Nil is Potts: 0 for
	// equal labels and 1 for others. Zero times infinity is zero here.
	// [SetLabels] says what it is for that form.
	Matrix []float32

	// Points are a Kernel's Nodes × Dims coordinates, already divided by its widths.
	Points []float32
	Dims   int

	Sets *Sets // for the forms that are [Form.OverSets]
}

// Length is the number of Values that a term of the given form has on g.
// For the forms over sets, use [Sets.Length].
func (g *Graph) Length(form Form) int {
	switch form {
	case NodeTable:
		return g.Offset(g.Nodes)
	case EdgeWeights:
		return len(g.Edges)
	case EdgeTables:
		return g.EdgeOffsets()[len(g.Edges)]
	case Kernel:
		return 1
	default:
		panic(fmt.Sprintf("a graph alone does not give the length of %v", form))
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
