package mincut

import (
	"fmt"
	"math"

	"github.com/potts/potts/plugins/internal/crew"
	"github.com/potts/potts/plugins/solvers/internal/maxflow"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

// cutAnyGraph takes any terms, and refuses those that no cut can stand for.
func cutAnyGraph(c *sdk.Call, p *energy.Problem, states []int32) (least float64, err error) {
	// Summing terms would round them to float32, so here they are all kept apart.
	apart := pairwise.Gather(&energy.Problem{Graph: p.Graph, Terms: ofForm(p, energy.EdgeTables, energy.Kernel)})
	apart.Potts, apart.Matrices = nil, ofForm(p, energy.EdgeWeights)
	if err := apart.RefuseKernels("mincut"); err != nil {
		return 0, err
	}
	if most := apart.MostStates(); most > 2 {
		return 0, fmt.Errorf("mincut needs two labels, and this problem has %d; use expansion or trws", most)
	}
	binary := maxflow.NewBinary(p.Graph)
	giveCosts := func() {
		addNodes(binary, p)
		err = setEdges(binary, apart, p)
	}
	jobs := []func(){giveCosts, binary.Prepare}
	crew.For(min(c.Threads, 1+p.Nodes/pairwise.NodeSpan), len(jobs), func(_, i int) { jobs[i]() })
	if err != nil {
		return 0, err
	}
	err = binary.Minimise(c, states)
	return p.Energy(states), err
}

// addNodes gives a node that has only one state that state's cost for both labels. So does setEdges.
func addNodes(b *maxflow.Binary, p *energy.Problem) {
	for _, t := range ofForm(p, energy.NodeTable) {
		for node := range p.Nodes {
			b.AddNode(node, float64(t.Values[p.Offset(node)]), float64(t.Values[p.Offset(node+1)-1]))
		}
	}
}

func setEdges(b *maxflow.Binary, m *pairwise.Model, p *energy.Problem) error {
	potts, weights := binaryPotts(p), valuesOf(p, energy.EdgeWeights)
	for i, e := range m.Edges {
		if potts {
			if weight := total(weights, i); weight >= 0 {
				b.SetPotts(i, weight)
				continue
			}
		}
		e00, e01, e10, e11 := costsOf(m, i)
		if surplus := b.SetEdge(i, e00, e01, e10, e11); surplus > 0 && surplus > rounding(e00, e01, e10, e11) {
			return fmt.Errorf("mincut needs submodular terms, but on the edge between nodes %d and %d "+
				"equal labels cost more (%.7g + %.7g) than unequal ones (%.7g + %.7g); use auto, qpbo or trws",
				e.From, e.To, e00, e11, e01, e10)
		}
	}
	return nil
}

func costsOf(m *pairwise.Model, edge int) (e00, e01, e10, e11 float64) {
	if m.First != nil || m.Classes != 2 || len(m.Matrices) > 0 {
		from, to := int32(m.States(int(m.Edges[edge].From))-1), int32(m.States(int(m.Edges[edge].To))-1)
		return m.Cost(edge, 0, 0), m.Cost(edge, 0, to), m.Cost(edge, from, 0), m.Cost(edge, from, to)
	}
	for _, tables := range m.Tables {
		t := (*[4]float32)(tables[4*edge:])
		e00, e01, e10, e11 = e00+float64(t[0]), e01+float64(t[1]), e10+float64(t[2]), e11+float64(t[3])
	}
	return e00, e01, e10, e11
}

// rounding is how far from submodular a table may be only because it was stored as float32.
func rounding(costs ...float64) float64 {
	var sum float64
	for _, cost := range costs {
		if !math.IsInf(cost, 0) {
			sum += math.Abs(cost)
		}
	}
	return sum * 0x1p-24
}
