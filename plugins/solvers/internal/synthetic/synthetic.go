// Package synthetic makes seeded problems for the solvers' tests and benchmarks.
package synthetic

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
)

// A Scene describes a Potts grid like that of a segmented image: regions some
// tens of nodes across, evidence for them that errs both in patches and node by
// node, and weak edges along their borders. Its costs are whole numbers.
type Scene struct {
	Cols, Rows, Neighbours, Classes int
	Layers                          int     // zero is one
	Strength                        float64 // of an edge within a region; the evidence is worth 120 a node
}

// Problem draws the scene.
func (s Scene) Problem(seed uint64) *energy.Problem {
	random := rand.New(rand.NewPCG(seed, 0))
	g := &energy.Graph{
		Frame: raster.WholeVolume(s.Cols, s.Rows, s.Layers), Classes: s.Classes, Cell: 1, Neighbours: s.Neighbours,
	}
	g.Nodes, g.Edges = g.Pixels(), energy.LatticeEdges(nil, g.Lattice(), s.Neighbours)
	truth, highest := make([]int, g.Nodes), make([]float64, g.Nodes)
	unary := make([]float32, g.Nodes*s.Classes)
	for class := range s.Classes {
		regions, patches := s.hills(random, 48), s.hills(random, 10)
		for node := range g.Nodes {
			if regions[node] > highest[node] {
				truth[node], highest[node] = class, regions[node]
			}
			unary[node*s.Classes+class] = float32(math.Round(120 + 300*patches[node] + 120*random.Float64()))
		}
	}
	for node, class := range truth {
		unary[node*s.Classes+class] -= 120
	}
	weights := make([]float32, len(g.Edges))
	for i, e := range g.Edges {
		likeness := 1 - 0.3*random.Float64()
		if truth[e.From] != truth[e.To] {
			likeness = 0.1 + 0.4*random.Float64()
		}
		weights[i] = float32(math.Round(s.Strength * likeness))
	}
	return &energy.Problem{Graph: g, Terms: []energy.Term{
		{Form: energy.NodeTable, Values: unary}, {Form: energy.EdgeWeights, Values: weights},
	}}
}

// hills interpolates random heights in [0, 1) that are spacing nodes apart.
func (s Scene) hills(random *rand.Rand, spacing int) []float64 {
	heights := s.flatHills(random, spacing)
	var front, behind []float64
	for z := 1; z < s.Layers; z++ {
		if (z-1)%spacing == 0 {
			front, behind = heights[len(heights)-s.Cols*s.Rows:], s.flatHills(random, spacing)
		}
		for node, height := range front {
			heights = append(heights, height+(behind[node]-height)*float64((z-1)%spacing+1)/float64(spacing))
		}
	}
	return heights
}

func (s Scene) flatHills(random *rand.Rand, spacing int) []float64 {
	across := s.Cols/spacing + 2
	knots := make([]float64, across*(s.Rows/spacing+2))
	for i := range knots {
		knots[i] = random.Float64()
	}
	between := func(a, b float64, at int) float64 { return a + (b-a)*float64(at%spacing)/float64(spacing) }
	heights := make([]float64, s.Cols*s.Rows)
	for node := range heights {
		x, y := node%s.Cols, node/s.Cols
		k := knots[y/spacing*across+x/spacing:]
		heights[node] = between(between(k[0], k[1], x), between(k[across], k[across+1], x), y)
	}
	return heights
}

// General returns the same problem without the knowledge that it is a grid.
func General(p *energy.Problem) *energy.Problem {
	general := *p
	general.Graph = &energy.Graph{Nodes: p.Nodes, Classes: p.Classes, Edges: p.Edges}
	return &general
}

// Shuffled is [General] with the nodes numbered at random. Node i becomes numbers[i].
func Shuffled(p *energy.Problem) (_ *energy.Problem, numbers []int) {
	shuffled, numbers := General(p), rand.New(rand.NewPCG(1, 1)).Perm(p.Nodes)
	shuffled.Edges, shuffled.Terms = make([]energy.Edge, len(p.Edges)), slices.Clone(p.Terms)
	for i, e := range p.Edges {
		shuffled.Edges[i] = energy.Edge{From: int32(numbers[e.From]), To: int32(numbers[e.To])}
	}
	for i, t := range p.Terms {
		if t.Form == energy.NodeTable {
			shuffled.Terms[i].Values = make([]float32, len(t.Values))
			for node, number := range numbers {
				copy(shuffled.Terms[i].Values[number*p.Classes:], t.Values[node*p.Classes:][:p.Classes])
			}
		}
	}
	return shuffled, numbers
}

// Tables returns a random graph with 1 to mostStates states at each node, and
// node and edge tables whose entries come from cost.
func Tables(random *rand.Rand, nodes, edges, mostStates int, cost func() float32) *energy.Problem {
	g := &energy.Graph{Nodes: nodes, Classes: mostStates, First: make([]int32, nodes+1)}
	for node := range nodes {
		g.First[node+1] = g.First[node] + int32(max(1+random.IntN(mostStates), 1+random.IntN(mostStates)))
	}
	for range edges {
		if from, to := random.Int32N(int32(nodes)), random.Int32N(int32(nodes)); from != to {
			g.Edges = append(g.Edges, energy.Edge{From: from, To: to})
		}
	}
	p := &energy.Problem{Graph: g}
	for _, form := range []energy.Form{energy.NodeTable, energy.EdgeTables} {
		values := make([]float32, g.Length(form))
		for i := range values {
			values[i] = cost()
		}
		p.Terms = append(p.Terms, energy.Term{Form: form, Values: values})
	}
	return p
}

// Least is the least energy of all labellings in which each node has one of its
// two choices, found by trying every one.
func Least(p *energy.Problem, choices func(node int) [2]int32) float64 {
	least, states := math.Inf(1), make([]int32, p.Nodes)
	for chosen := range 1 << p.Nodes {
		for node := range states {
			states[node] = choices(node)[chosen>>node&1]
		}
		least = min(least, p.Energy(states))
	}
	return least
}
