package pairwise

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/sdk/energy"
)

// ErrForbidden is the answer of a solver that has proved that no labelling is allowed.
var ErrForbidden = errors.New("every labelling has infinite energy: the infinite costs (zero factors) contradict each other")

// A Range says how large the numbers in a problem's terms get, so that a solver
// can tell whether its fast arithmetic is safe.
type Range struct {
	Largest  float32 // the greatest finite magnitude of one value or matrix entry
	Infinite bool    // some value or matrix entry is +Inf
}

// CheckForms refuses a term that a [Model] has no place for.
func CheckForms(p *energy.Problem) error {
	return p.CheckForms(energy.NodeTable, energy.EdgeWeights, energy.EdgeTables, energy.Kernel)
}

// Check is [CheckForms], and refuses a problem with a cost that is NaN or −Inf, and says where it is.
func Check(p *energy.Problem) (Range, error) {
	var r Range
	if err := CheckForms(p); err != nil {
		return r, err
	}
	for i, t := range p.Terms {
		refuse := func(value float32, place string) error {
			return fmt.Errorf("term %d (%s) has %v at %s: a cost must be a number or +Inf", i+1, t.Form, value, place)
		}
		if at := r.include(t.Values); at >= 0 {
			return r, refuse(t.Values[at], locate(p.Graph, t.Form, at))
		}
		if at := r.include(t.Matrix); at >= 0 {
			return r, refuse(t.Matrix[at], fmt.Sprintf("row %d, column %d of its matrix", at/p.Classes, at%p.Classes))
		}
		if at := negativeInfinity(t); at >= 0 {
			return r, refuse(float32(math.Inf(-1)), locate(p.Graph, t.Form, at)+", as weight times matrix")
		}
	}
	return r, nil
}

// Recheck is [Check] for a model from [Gather], once the solver has read each
// edge's [Model.Table]. It costs little unless some cost is not finite.
func (m *Model) Recheck(p *energy.Problem) error {
	if finite(m.Unary) && finite(m.Potts) && !m.unusualTable.Load() {
		return nil
	}
	_, err := Check(p)
	return err
}

func finite(costs []float32) bool { return lanes.LargestMagnitude(costs) <= math.MaxFloat32 }

// include widens the range to hold costs. It returns the place of the first
// that is NaN or −Inf, or −1.
func (r *Range) include(costs []float32) int {
	if largest := lanes.LargestMagnitude(costs); largest <= math.MaxFloat32 {
		r.Largest = max(r.Largest, largest)
		return -1
	}
	for i, cost := range costs {
		switch {
		case cost > math.MaxFloat32:
			r.Infinite = true
		case cost >= -math.MaxFloat32:
			r.Largest = max(r.Largest, cost, -cost)
		default:
			return i
		}
	}
	return -1
}

// negativeInfinity is the place of the first weight whose product with an entry
// of the term's matrix is −Inf, or −1.
func negativeInfinity(t energy.Term) int {
	var least, most float32
	for _, entry := range t.Matrix {
		least, most = min(least, entry), max(most, entry)
	}
	if least == 0 && most <= math.MaxFloat32 {
		return -1
	}
	for i, weight := range t.Values {
		if weight*least < -math.MaxFloat32 || weight*most < -math.MaxFloat32 {
			return i
		}
	}
	return -1
}

// locate names the node or edge that a place in a term's values belongs to.
func locate(g *energy.Graph, form energy.Form, at int) string {
	edge := at
	switch form {
	case energy.Kernel:
		return "its weight"
	case energy.NodeTable:
		node := 0
		for g.Offset(node+1) <= at {
			node++
		}
		return fmt.Sprintf("state %d of node %d", at-g.Offset(node), node)
	case energy.EdgeTables:
		offsets := g.EdgeOffsets()
		for edge = 0; offsets[edge+1] <= at; {
			edge++
		}
	case energy.EdgeWeights:
	}
	return fmt.Sprintf("the edge between nodes %d and %d", g.Edges[edge].From, g.Edges[edge].To)
}

// CheckNodes returns [ErrForbidden] if some node has no state of finite cost.
func (m *Model) CheckNodes() error {
	for node := 0; m.Infinite && node < m.Nodes; node++ {
		if slices.Min(m.Node(node)) > math.MaxFloat32 {
			return fmt.Errorf("node %d has no state of finite cost, so %w", node, ErrForbidden)
		}
	}
	return nil
}

// RefuseKernels is the error of a solver that reads only nodes and edges, if the model has a kernel.
func (m *Model) RefuseKernels(solver string) error {
	if len(m.Kernels) > 0 {
		return fmt.Errorf("%s cannot solve a Gaussian kernel term; use meanfield", solver)
	}
	return nil
}
