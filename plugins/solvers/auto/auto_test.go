package auto

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/potts/potts/plugins/solvers/expansion"
	"github.com/potts/potts/plugins/solvers/internal/message"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/plugins/solvers/internal/synthetic"
	"github.com/potts/potts/plugins/solvers/trws"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

func solve(t *testing.T, p *energy.Problem, effort float64, threads int) energy.Solution {
	t.Helper()
	s, err := Solver{Effort: effort, Temperature: 1}.Solve(&sdk.Call{Threads: threads}, p)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func eachLabelling(g *energy.Graph, visit func(states []int32)) {
	states := make([]int32, g.Nodes)
	for node := 0; node < g.Nodes; {
		visit(states)
		for node = 0; node < g.Nodes; node++ {
			states[node] = (states[node] + 1) % int32(g.States(node))
			if states[node] > 0 {
				break
			}
		}
	}
}

// small is a problem with cycles, a table over a set, and some forbidden choices.
func small(seed uint64) *energy.Problem {
	random := rand.New(rand.NewPCG(seed, 0))
	cost := func() float32 {
		if random.IntN(40) == 0 {
			return float32(math.Inf(1))
		}
		return 3 * random.Float32()
	}
	p := synthetic.Tables(random, 7, 12, 3, cost)
	sets := energy.Term{Form: energy.SetTables, Sets: &energy.Sets{}}
	sets.Sets.Add(4, 0, 6, 2)
	for range sets.Sets.Length(p.Graph, energy.SetTables) {
		sets.Values = append(sets.Values, cost())
	}
	p.Terms = append(p.Terms, sets)
	return p
}

func TestMarginalsOfSmallProblemsAreExact(t *testing.T) {
	for seed := range uint64(30) {
		p := small(seed)
		z, sums := 0.0, make([]float64, p.Offset(p.Nodes))
		eachLabelling(p.Graph, func(states []int32) {
			odds := math.Exp(-p.Energy(states))
			z += odds
			for node, state := range states {
				sums[p.Offset(node)+int(state)] += odds
			}
		})
		if z == 0 {
			continue
		}
		p.Want = energy.WantNodeMarginals
		s := solve(t, p, 0.01, 1)
		near := func(probability float32, sum float64) bool { return math.Abs(float64(probability)-sum/z) < 1e-6 }
		if !(math.Abs(*s.LogZ-math.Log(z)) < 1e-6) || !slices.EqualFunc(s.Marginals, sums, near) {
			t.Errorf("seed %d: ln Z is %v, not %v, or the marginals %v are wrong", seed, *s.LogZ, math.Log(z), s.Marginals)
		}
	}
}

func TestMarginalsOfALargeProblemLieAroundItsBestLabels(t *testing.T) {
	// The first node leans a little to label 1, and uniform messages would carry that over the whole grid.
	const side = 24
	g := &energy.Graph{Nodes: side * side, Classes: 2, Edges: energy.GridEdges(nil, side, side, 4)}
	unary := make([]float32, 2*g.Nodes)
	unary[0], unary[len(unary)-1] = 3, 9
	for _, matrix := range [][]float32{nil, {0, 1, 1, 0}} {
		s := solve(t, &energy.Problem{Graph: g, Want: energy.WantNodeMarginals, Terms: []energy.Term{
			{Form: energy.NodeTable, Values: unary}, {Form: energy.EdgeWeights, Values: slices.Repeat([]float32{6}, len(g.Edges)), Matrix: matrix},
		}}, 0.01, 1)
		if middle := s.Marginals[2*(g.Nodes+side)/2]; middle < 0.99 || math.Abs(*s.LogZ+3) > 0.01 {
			t.Errorf("label 0 has the probability %v, and ln Z is %v", middle, *s.LogZ)
		}
	}
}

func TestMarginalsOfALongChainAreExactInAnyOrderOfItsNodes(t *testing.T) {
	// Only the chain's first node has a preference, and each link passes on a known share of it.
	const nodes, weight, preference = 2 * regionSize, 9, 1
	order, g := rand.New(rand.NewPCG(1, 0)).Perm(nodes), &energy.Graph{Nodes: nodes, Classes: 2}
	for i := range nodes - 1 {
		g.Edges = append(g.Edges, energy.Edge{From: int32(order[i]), To: int32(order[i+1])})
	}
	unary := make([]float32, 2*nodes)
	unary[2*order[0]+1] = preference
	s := solve(t, &energy.Problem{Graph: g, Want: energy.WantNodeMarginals, Terms: []energy.Term{
		{Form: energy.NodeTable, Values: unary}, {Form: energy.EdgeWeights, Values: slices.Repeat([]float32{weight}, nodes-1)},
	}}, 0.01, 1)
	for i, node := range order {
		want := (1 + math.Tanh(preference/2.0)*math.Pow(math.Tanh(weight/2.0), float64(i))) / 2
		if got := float64(s.Marginals[2*node]); !(math.Abs(got-want) < 1e-6) || !s.Converged {
			t.Fatalf("after %d links label 0 has the probability %v, not %v", i, got, want)
		}
	}
}

func TestNoLabellingCostsLessThanTheRelaxationSays(t *testing.T) {
	for seed := range uint64(30) {
		p := small(seed)
		var r message.Relaxation
		if _, err := pairwise.ThroughPairs(p, func(pairs *energy.Problem) (s energy.Solution, err error) {
			s, r, err = message.Relax(&sdk.Call{}, pairs, message.Limits{Iterations: 1 + int(seed)})
			return s, err
		}); err != nil {
			continue // nothing is allowed
		}
		eachLabelling(p.Graph, func(states []int32) {
			cost := p.Energy(states)
			for node, state := range states {
				if least := r.Floor + float64(r.Excess[p.Offset(node)+int(state)]); least > cost+1e-5 {
					t.Fatalf("seed %d: %v costs %v, but node %d was said to need %v", seed, states, cost, node, least)
				}
			}
		})
	}
}

func TestMovesInLittleRoomNeverRaiseTheEnergy(t *testing.T) {
	gained := 0
	for seed := range uint64(100) {
		pairs, tables := pairwise.SplitSetTables(small(seed))
		v := newMover(&sdk.Call{}, newFactorGraph(pairwise.Gather(pairs), tables), seed)
		list := newShortlist(v.Graph, message.Relaxation{Excess: v.Unary})
		l := labelling{states: make([]int32, v.Nodes)}
		before := v.energy(l.states)
		v.improve(&l, list.all, room{table: 2 + int(seed)/4, total: 30})
		if l.energy > before {
			t.Errorf("seed %d: from %v to %v", seed, before, l.energy)
		} else if l.energy < before {
			gained++
		}
	}
	if gained < 90 {
		t.Errorf("only %d moves gained", gained)
	}
}

// planted is a frustrated grid whose optimum is known. It is a sum of cycles of four edges, of which one pulls against the
// rest. Each cycle must pay for its weakest edge, and the labelling that is hidden by exchanging labels at random pays no more.
func planted(side int, seed uint64) (p *energy.Problem, optimum float64) {
	random := rand.New(rand.NewPCG(seed, 0))
	g := &energy.Graph{Nodes: side * side, Classes: 2}
	hidden := make([]int32, g.Nodes)
	for node := range hidden {
		hidden[node] = random.Int32N(2)
	}
	var weights []float32
	for corner := range int32(g.Nodes - side) {
		if (int(corner)+1)%side == 0 || (int(corner)%side+int(corner)/side)%2 == 1 {
			continue // the cycles are a chessboard's black squares, so that they share no edge
		}
		cycle, contrary := []int32{corner, corner + 1, corner + 1 + int32(side), corner + int32(side), corner}, random.IntN(4)
		for i := range 4 {
			e, weight := energy.Edge{From: cycle[i], To: cycle[i+1]}, 1+random.Float32()
			if i == contrary {
				weight = -1
			}
			if hidden[e.From] != hidden[e.To] {
				weight = -weight
			}
			g.Edges, weights = append(g.Edges, e), append(weights, weight)
		}
	}
	p = &energy.Problem{Graph: g, Terms: []energy.Term{{Form: energy.EdgeWeights, Values: weights}}}
	return p, p.Energy(hidden)
}

func TestAGlassTooWideForEliminationIsNearlySolvedAtAnyThreadCount(t *testing.T) {
	p, optimum := planted(36, 1)
	s := solve(t, p, 1, 1)
	if s.Energy < optimum-1e-9 || s.Energy > optimum+0.005*math.Abs(optimum) || *s.Bound > optimum {
		t.Errorf("energy %v and bound %v, but the optimum is %v", s.Energy, *s.Bound, optimum)
	}
	if one, three := solve(t, p, 0.05, 1), solve(t, p, 0.05, 3); !reflect.DeepEqual(one, three) {
		t.Errorf("one thread gives %v, and three give %v", one.Energy, three.Energy)
	}
}

func TestALargePottsGridEndsBelowBothOfItsSolvers(t *testing.T) {
	p, c := synthetic.Scene{Cols: 90, Rows: 70, Neighbours: 4, Classes: 10, Strength: 900}.Problem(1), &sdk.Call{}
	s := solve(t, p, 0.01, 2)
	expanded, errExpansion := expansion.Solver{Iterations: 50}.Solve(c, p)
	passed, errPassing := trws.Solver{Iterations: fewestIterations, Tolerance: tolerance}.Solve(c, p)
	if errExpansion != nil || errPassing != nil || s.Energy > min(expanded.Energy, passed.Energy) || s.Energy != p.Energy(s.States) || *s.Bound != *passed.Bound {
		t.Errorf("%v above %v, where expansion gives %v, and trws %v above %v", s.Energy, *s.Bound, expanded.Energy, passed.Energy, *passed.Bound)
	}
}

func TestOnlyMetricWeightsAreLeftToExpansion(t *testing.T) {
	g := &energy.Graph{Nodes: 4, Classes: 3, Edges: energy.GridEdges(nil, 2, 2, 4)}
	linear := []float32{0, 0.1, 0.3, 0.1, 0, 0.2, 0.3, 0.2, 0}
	for name, c := range map[string]struct {
		weight float32
		matrix []float32
		want   bool
	}{
		"Potts":            {1, nil, true},
		"repelling Potts":  {-1, nil, false},
		"linear":           {1, linear, true},
		"repelling linear": {-1, linear, false},
		"quadratic":        {1, []float32{0, 1, 4, 1, 0, 1, 4, 1, 0}, false},
		"costly diagonal":  {1, []float32{2, 1, 1, 1, 0, 1, 1, 1, 0}, false},
	} {
		term := energy.Term{Form: energy.EdgeWeights, Values: []float32{1, 1, 1, c.weight}, Matrix: c.matrix}
		if got := hasMetricWeights(pairwise.Gather(&energy.Problem{Graph: g, Terms: []energy.Term{term}})); got != c.want {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestTablesOverSetsBesideLabelCosts(t *testing.T) {
	all := &energy.Sets{}
	all.Add(0, 1, 2)
	// The table wants 0 1 2 most, and then 0 1 0, which avoids the cost of label 2.
	table := slices.Repeat([]float32{9}, 27)
	table[0*9+1*3+2], table[0*9+1*3+0] = 0, 1
	s := solve(t, &energy.Problem{Graph: &energy.Graph{Nodes: 3, Classes: 3}, Terms: []energy.Term{
		{Form: energy.SetTables, Sets: all, Values: table}, {Form: energy.SetLabels, Sets: all, Values: []float32{0.5, 0, 4}},
	}}, 0.01, 1)
	if !slices.Equal(s.States, []int32{0, 1, 0}) || s.Energy != 1.5 {
		t.Errorf("%+v", s)
	}
}

func TestWhatIsQuicklyProvedIsTheOptimum(t *testing.T) {
	const problems = 150
	proved := 0
	for seed := range uint64(problems) {
		random := rand.New(rand.NewPCG(seed, 0))
		p := synthetic.Scene{Cols: 3, Rows: 2, Neighbours: 8, Classes: 3}.Problem(seed)
		for i, scale := range []float32{1, 0.5} {
			for j := range p.Terms[i].Values {
				p.Terms[i].Values[j] = scale * random.Float32()
			}
		}
		p.Terms[0].Values[random.IntN(6)] = []float32{1, 1e9, float32(math.Inf(1))}[seed%3]
		m, err := pairwise.New(p)
		if err != nil {
			t.Fatal(err)
		}
		found, ok := message.Prove(&sdk.Call{}, p, m, fewestIterations)
		if !ok {
			continue
		}
		proved++
		eachLabelling(p.Graph, func(states []int32) {
			if cost := p.Energy(states); cost < p.Energy(found.States)-1e-6 {
				t.Fatalf("seed %d: %g was proved, but %v costs %g", seed, found.Energy, states, cost)
			}
		})
	}
	if proved < problems/10 {
		t.Errorf("only %d of %d were proved", proved, problems)
	}
}
