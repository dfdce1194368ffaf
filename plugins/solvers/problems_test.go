package solvers

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
)

var inf = float32(math.Inf(1))

// A family describes small random problems.
type family struct {
	shape  string // forest, loopy or grid
	states string // two, several or ragged
	edges  string // potts, signed, matrix, tables, mixed, or sets for Potts edges and tables over sets
	costs  string // plain, strong, large, huge or infinite
}

func (f family) String() string {
	return fmt.Sprintf("%s/%s/%s/%s", f.shape, f.states, f.edges, f.costs)
}

func families() (all []family) {
	for _, shape := range []string{"forest", "loopy", "grid"} {
		for _, states := range []string{"two", "several", "ragged"} {
			for _, edges := range []string{"potts", "signed", "matrix", "tables", "mixed"} {
				for _, costs := range []string{"plain", "strong", "large", "huge", "infinite"} {
					if states != "ragged" || shape != "grid" && edges != "matrix" && edges != "mixed" {
						all = append(all, family{shape, states, edges, costs})
					}
				}
			}
		}
	}
	return all
}

// setTableFamilies have tables over sets beside their edges.
func setTableFamilies() (all []family) {
	for _, f := range families() {
		if f.edges == "potts" && f.shape == "loopy" {
			all = append(all, family{f.shape, f.states, "sets", f.costs})
		}
	}
	return all
}

func (f family) graph(r *rand.Rand) *energy.Graph {
	g := &energy.Graph{Nodes: 1 + r.IntN(8), Classes: 2}
	if f.states != "two" {
		g.Nodes, g.Classes = 1+r.IntN(5), 3+r.IntN(2)
		if r.IntN(4) == 0 { // more than a vector holds
			g.Nodes, g.Classes = 2+r.IntN(2), 9
		}
	}
	if f.states == "ragged" {
		g.First = make([]int32, g.Nodes+1)
		for node := range g.Nodes {
			g.First[node+1] = g.First[node] + 1 + r.Int32N(int32(g.Classes))
		}
	}
	switch order := r.Perm(g.Nodes); f.shape {
	case "grid":
		cols := 1 + r.IntN((g.Nodes+1)/2)
		g.Frame, g.Cell, g.Neighbours = raster.WholeFrame(cols, g.Nodes/cols), 1, 4+4*r.IntN(2)
		if layers := 2; g.Height >= layers && r.IntN(2) == 0 {
			g.Frame, g.Neighbours = raster.WholeVolume(cols, g.Height/layers, layers), 6+20*r.IntN(2)
		}
		g.Nodes, g.Edges = g.Pixels(), energy.LatticeEdges(nil, g.Lattice(), g.Neighbours)
	case "forest":
		for i := 1; i < g.Nodes; i++ {
			if ends := [2]int32{int32(order[i]), int32(order[r.IntN(i)])}; r.IntN(6) > 0 {
				from := r.IntN(2)
				g.Edges = append(g.Edges, energy.Edge{From: ends[from], To: ends[1-from]})
			}
		}
	default: // two nodes may be joined twice
		for range 2 * g.Nodes {
			if e := (energy.Edge{From: r.Int32N(int32(g.Nodes)), To: r.Int32N(int32(g.Nodes))}); e.From != e.To {
				g.Edges = append(g.Edges, e)
			}
		}
	}
	return g
}

// values draws n costs from [low, 2), some of them replaced by the family's extreme.
func (f family) values(r *rand.Rand, n int, low float32) []float32 {
	extreme := map[string]float32{"large": 1e9, "huge": 3e38, "infinite": inf}[f.costs]
	values := make([]float32, n)
	for i := range values {
		values[i] = low + (2-low)*r.Float32()
		if f.costs == "strong" {
			values[i] *= 60
		}
		if extreme != 0 && r.IntN(8) == 0 {
			values[i] = extreme
		}
	}
	return values
}

func (f family) problem(seed uint64) *energy.Problem {
	r := rand.New(rand.NewPCG(seed, 0))
	g := f.graph(r)
	p := &energy.Problem{Graph: g}
	add := func(form energy.Form, low float32, matrix []float32) {
		values := f
		if matrix != nil {
			values.costs = "plain" // the matrix has the extremes
		}
		term := energy.Term{Form: form, Values: values.values(r, g.Length(form), low), Matrix: matrix}
		if matrix != nil {
			for i := range term.Values {
				term.Values[i] *= float32(r.IntN(3)) / 4
			}
		}
		p.Terms = append(p.Terms, term)
	}
	mixed := f.edges == "mixed"
	add(energy.NodeTable, -2, nil)
	if mixed {
		add(energy.NodeTable, 0, nil)
		add(energy.EdgeTables, 0, nil)
	}
	if mixed || f.edges == "potts" || f.edges == "sets" {
		add(energy.EdgeWeights, 0, nil)
	}
	if f.edges == "signed" {
		add(energy.EdgeWeights, -2, nil)
	}
	if mixed || f.edges == "matrix" {
		add(energy.EdgeWeights, 0, f.values(r, g.Classes*g.Classes, -1))
	}
	if mixed || f.edges == "tables" {
		add(energy.EdgeTables, -2, nil)
	}
	if f.edges == "sets" {
		sets := &energy.Sets{}
		for range 1 + r.IntN(2) {
			var members []int32
			for _, node := range r.Perm(g.Nodes)[:min(g.Nodes, 3)] {
				members = append(members, int32(node))
			}
			sets.Add(members...)
		}
		p.Terms = append(p.Terms, energy.Term{Form: energy.SetTables, Sets: sets, Values: f.values(r, sets.Length(g, energy.SetTables), -2)})
	}
	return p
}

// truth is what trying every labelling gives.
type truth struct {
	optimum, logZ            float64
	marginals, edgeMarginals []float64
}

func eachLabelling(g *energy.Graph, visit func(states []int32)) {
	states := make([]int32, g.Nodes)
	for node := 0; node < g.Nodes; {
		visit(states)
		for node = 0; node < g.Nodes; node++ {
			states[node]++
			if int(states[node]) < g.States(node) {
				break
			}
			states[node] = 0
		}
	}
}

func bruteForce(p *energy.Problem, energyOf func(states []int32) float64) truth {
	offsets, potts := p.EdgeOffsets(), p.Potts()
	t := truth{optimum: math.Inf(1), marginals: make([]float64, p.Offset(p.Nodes)), edgeMarginals: make([]float64, offsets[len(p.Edges)])}
	if potts {
		t.edgeMarginals = t.edgeMarginals[:len(p.Edges)]
	}
	eachLabelling(p.Graph, func(states []int32) { t.optimum = min(t.optimum, energyOf(states)) })
	var z float64
	eachLabelling(p.Graph, func(states []int32) {
		odds := math.Exp(t.optimum - energyOf(states))
		z += odds
		for node, state := range states {
			t.marginals[p.Offset(node)+int(state)] += odds
		}
		for i, e := range p.Edges {
			if a, b := int(states[e.From]), int(states[e.To]); !potts {
				t.edgeMarginals[offsets[i]+a*p.States(int(e.To))+b] += odds
			} else if a != b {
				t.edgeMarginals[i] += odds
			}
		}
	})
	for _, sums := range [][]float64{t.marginals, t.edgeMarginals} {
		for i := range sums {
			sums[i] /= z
		}
	}
	t.logZ = math.Log(z) - t.optimum
	return t
}
