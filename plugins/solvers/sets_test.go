package solvers

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/plugins/solvers/expansion"
	"github.com/potts/potts/plugins/solvers/internal/synthetic"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

func setSolvers() []entrant {
	return slices.DeleteFunc(slices.Clone(entrants), func(e entrant) bool { return e.name != "expansion" && e.name != "meanfield" })
}

// setTerm draws up to three sets, which overlap unless they are to be disjoint.
func (f family) setTerm(r *rand.Rand, g *energy.Graph, form energy.Form, disjoint bool) energy.Term {
	t, order := energy.Term{Form: form, Sets: &energy.Sets{}}, r.Perm(g.Nodes)
	for range 1 + r.IntN(3) {
		if !disjoint {
			order = r.Perm(g.Nodes)
		}
		var nodes []int32
		for range len(order) - r.IntN(len(order)/2+1) {
			nodes, order = append(nodes, int32(order[0])), order[1:]
		}
		t.Sets.Add(nodes...)
	}
	if r.IntN(2) == 0 {
		for range t.Sets.Nodes {
			t.Sets.Weights = append(t.Sets.Weights, float32(r.IntN(4))/2)
		}
	}
	t.Values = f.values(r, t.Sets.Length(g, form), 0)
	for set := 0; form == energy.SetPotts && set < t.Sets.Count(); set++ {
		t.Values[(set+1)*(g.Classes+2)-1] *= 3 // or the limit would nearly always apply
	}
	if form == energy.SetLabels && r.IntN(2) == 0 {
		t.Matrix = f.values(r, g.Classes*g.Classes, 0)
	}
	return t
}

func TestSetsAgainstBruteForce(t *testing.T) {
	var plain, missed int
	for i, f := range families() {
		if !labelled(f) || f.shape == "forest" || f.costs == "huge" {
			continue
		}
		for seed := range uint64(6) {
			r, p := rand.New(rand.NewPCG(seed, uint64(i))), f.problem(seed+6*uint64(i))
			for _, form := range [][]energy.Form{{energy.SetLabels}, {energy.SetPotts}, {energy.SetPotts, energy.SetLabels}}[seed%3] {
				p.Terms = append(p.Terms, f.setTerm(r, p.Graph, form, false))
			}
			want := bruteForce(p, p.Energy)
			for _, e := range setSolvers() {
				e.optimal = never
				if fault := e.fault(f, p, want); fault != "" {
					t.Errorf("%s on %v, seed %d: %s", e.name, f, seed, fault)
				}
				if s, _ := e.solve(1, p); e.name == "expansion" && f.edges == "potts" && f.costs == "plain" {
					plain++
					if s.Energy > want.optimum+slack(want.optimum) {
						missed++
					}
				}
			}
		}
	}
	if missed > plain/10 {
		t.Errorf("expansion missed the optimum of %d of %d Potts problems", missed, plain)
	}
}

func TestDisjointSetsWithoutEdgesAreSolvedExactly(t *testing.T) {
	for seed := range uint64(400) {
		f := family{"grid", "several", "potts", []string{"plain", "strong", "infinite"}[seed%3]}
		p := f.problem(seed)
		form := []energy.Form{energy.SetLabels, energy.SetPotts}[seed%2]
		p.Terms = []energy.Term{p.Terms[0], f.setTerm(rand.New(rand.NewPCG(seed, 1)), p.Graph, form, true)}
		want := bruteForce(p, p.Energy)
		for _, e := range setSolvers() {
			e.optimal = always
			if fault := e.fault(f, p, want); fault != "" {
				t.Errorf("%s, seed %d: %s", e.name, seed, fault)
			}
		}
	}
}

func TestNoExpansionImprovesOnSets(t *testing.T) {
	for seed := range uint64(300) {
		f := family{"loopy", []string{"two", "several"}[seed%2], "potts", "plain"}
		r, p := rand.New(rand.NewPCG(seed, 2)), f.problem(seed)
		labels, robust := f.setTerm(r, p.Graph, energy.SetLabels, false), f.setTerm(r, p.Graph, energy.SetPotts, false)
		labels.Matrix = nil // which a cut can only bound
		p.Terms = append(p.Terms, labels, robust)
		s, err := expansion.Solver{Iterations: 50}.Solve(&sdk.Call{Threads: 1}, p)
		if err != nil {
			t.Fatal(err)
		}
		for move := range p.Classes << p.Nodes {
			moved := slices.Clone(s.States)
			for node := range moved {
				if move>>node&1 == 1 {
					moved[node] = int32(move >> p.Nodes)
				}
			}
			if lower := p.Energy(moved); lower < s.Energy-slack(lower) {
				t.Fatalf("seed %d: %v has the energy %v, and a move to %v gives %v", seed, s.States, s.Energy, moved, lower)
			}
		}
	}
}

// sceneWithLabelCosts has one set of all its nodes, and no edge terms.
func sceneWithLabelCosts(cols, rows, classes int, perNode float32) *energy.Problem {
	p := synthetic.Scene{Cols: cols, Rows: rows, Neighbours: 4, Classes: classes, Strength: 1}.Problem(1)
	p.Terms = []energy.Term{p.Terms[0], {
		Form: energy.SetLabels, Values: slices.Repeat([]float32{perNode * float32(p.Nodes)}, classes),
		Sets: p.Group(1, func(_, _ int) int32 { return 0 }),
	}}
	return p
}

func TestALargeImageGetsItsBestLabelSet(t *testing.T) {
	const classes = 7
	for _, perNode := range []float32{0.01, 0.1, 0.3, 1} {
		p := sceneWithLabelCosts(90, 60, classes, perNode)
		optimum, states := math.Inf(1), make([]int32, p.Nodes)
		for allowed := 1; allowed < 1<<classes; allowed++ {
			for node := range states {
				least := inf
				for label, cost := range p.Terms[0].Values[node*classes:][:classes] {
					if allowed>>label&1 == 1 && cost < least {
						least, states[node] = cost, int32(label)
					}
				}
			}
			optimum = min(optimum, p.Energy(states))
		}
		for _, e := range setSolvers() {
			one, err := e.solve(1, p)
			if three, _ := e.solve(3, p); err != nil || one.Energy > optimum+0.002*math.Abs(optimum) || !reflect.DeepEqual(one, three) {
				t.Errorf("%s at %v a node: the energy is %v on one thread and %v on three, and the optimum %v; error %v", e.name, perNode, one.Energy, three.Energy, optimum, err)
			}
		}
	}
}

func TestOneNodeCanKeepItsLabelInALargeSet(t *testing.T) {
	for _, others := range []float32{1e6, inf} {
		p := sceneWithLabelCosts(90, 60, 3, 10)
		copy(p.Terms[0].Values, []float32{others, others, 0})
		for node := 1; node < p.Nodes; node++ {
			copy(p.Terms[0].Values[3*node:], []float32{0, 1, 99})
		}
		for _, e := range setSolvers() {
			if s, err := e.solve(1, p); err != nil || s.States[0] != 2 {
				t.Errorf("%s lost a label whose rivals cost %v; error %v", e.name, others, err)
			}
		}
	}
}

func TestBadCostsOverSetsAreRefused(t *testing.T) {
	for bad, want := range map[float32]string{-1: "must not be negative", -inf: "a cost must be a number"} {
		for _, term := range []energy.Term{
			{Form: energy.SetLabels, Values: []float32{1, bad}},
			{Form: energy.SetLabels, Values: []float32{1, 1}, Matrix: []float32{0, bad, 0, 0}},
			{Form: energy.SetPotts, Values: []float32{0, 0, bad, 1}},
		} {
			term.Sets = &energy.Sets{First: []int32{0, 2}, Nodes: []int32{0, 1}}
			for _, e := range setSolvers() {
				_, err := e.solve(1, &energy.Problem{Graph: &energy.Graph{Nodes: 2, Classes: 2}, Terms: []energy.Term{term}})
				if err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("%s on %+v: %v", e.name, term, err)
				}
			}
		}
	}
}

func BenchmarkLabelSet(b *testing.B) {
	for _, size := range []struct{ cols, rows, classes int }{{320, 213, 21}, {1000, 680, 21}, {320, 213, 200}} {
		p := sceneWithLabelCosts(size.cols, size.rows, size.classes, 0.01)
		for _, e := range setSolvers() {
			b.Run(fmt.Sprint(e.name, size), func(b *testing.B) {
				for b.Loop() {
					if _, err := e.Solve(&sdk.Call{Threads: 1}, p); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
