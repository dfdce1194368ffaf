package solvers

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/plugins/solvers/auto"
	"github.com/potts/potts/plugins/solvers/bp"
	"github.com/potts/potts/plugins/solvers/expansion"
	"github.com/potts/potts/plugins/solvers/icm"
	"github.com/potts/potts/plugins/solvers/internal/synthetic"
	"github.com/potts/potts/plugins/solvers/meanfield"
	"github.com/potts/potts/plugins/solvers/mincut"
	"github.com/potts/potts/plugins/solvers/qpbo"
	"github.com/potts/potts/plugins/solvers/tree"
	"github.com/potts/potts/plugins/solvers/trws"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

type solver interface {
	sdk.Describer
	Solve(*sdk.Call, *energy.Problem) (energy.Solution, error)
}

// An entrant is a solver and what it promises.
type entrant struct {
	name string
	solver
	takes    func(family) bool // the families that it must not refuse
	optimal  func(family) bool // those on which whatever it returns is the optimum
	exact    bool              // its marginals and LogZ are exact on forests
	descends bool              // it never ends above its start
}

func always(family) bool     { return true }
func never(family) bool      { return false }
func forests(f family) bool  { return f.shape == "forest" }
func labelled(f family) bool { return f.states != "ragged" }
func cuttable(f family) bool { return f.states == "two" && f.edges == "potts" }

var entrants = []entrant{
	{name: "tree", solver: tree.Solver{}, takes: forests, optimal: always, exact: true},
	{name: "bp", solver: bp.Solver{Iterations: 30, Tolerance: 1e-6, Temperature: 1}, takes: always, optimal: never, exact: true},
	{name: "damped bp", solver: bp.Solver{Iterations: 150, Tolerance: 1e-6, Temperature: 1, Damping: 0.2}, takes: always, optimal: never, exact: true},
	{name: "max-product", solver: bp.Solver{Mode: "max-product", Iterations: 30}, takes: always, optimal: forests, descends: true},
	{name: "trws", solver: trws.Solver{Iterations: 100, Tolerance: 1e-7}, takes: always, optimal: forests, descends: true},
	{name: "meanfield", solver: meanfield.Solver{Iterations: 5, Temperature: 1}, takes: labelled, optimal: never},
	{name: "icm", solver: icm.Solver{Iterations: 100}, takes: always, optimal: never, descends: true},
	{name: "mincut", solver: mincut.Solver{}, takes: cuttable, optimal: always, descends: true},
	{name: "expansion", solver: expansion.Solver{Iterations: 50}, takes: always, optimal: cuttable, descends: true},
	{name: "qpbo", solver: qpbo.Solver{Iterations: 50}, takes: always, optimal: cuttable, descends: true},
	{name: "auto", solver: auto.Solver{Effort: 0.01, Temperature: 1}, takes: always, optimal: always, descends: true},
}

func (e entrant) offers(property sdk.Property) bool {
	return slices.Contains(e.Traits(sdk.Setup{}).Offers, property)
}

// solve asks for all that the solver offers.
func (e entrant) solve(threads int, p *energy.Problem) (energy.Solution, error) {
	asked := *p
	if e.offers(sdk.EdgeMarginals) {
		asked.Want = energy.WantEdgeMarginals
	}
	return e.Solve(&sdk.Call{Classes: p.Classes, Threads: threads}, &asked)
}

// slack is the rounding allowed in an energy, whose costs are float32.
func slack(energy float64) float64 { return 2e-4 + 2e-6*math.Abs(energy) }

func TestAgainstBruteForce(t *testing.T) {
	for i, f := range append(families(), setTableFamilies()...) {
		t.Run(f.String(), func(t *testing.T) {
			for seed := range uint64(seeds) {
				seed += uint64(i) * seeds
				p := f.problem(seed)
				want := bruteForce(p, p.Energy)
				if want.optimum > math.MaxFloat32 && !math.IsInf(want.optimum, 1) {
					continue // sums of terms stop at the largest float32
				}
				for _, e := range entrants {
					if fault := e.fault(f, p, want); fault != "" {
						t.Errorf("%s, seed %d: %s", e.name, seed, fault)
					}
				}
				if !reflect.DeepEqual(p, f.problem(seed)) {
					t.Errorf("seed %d: a solver wrote to the problem", seed)
				}
			}
		})
	}
}

func TestNeverAboveTheStart(t *testing.T) {
	for seed, f := range append(families(), setTableFamilies()...) {
		p := f.problem(uint64(seed))
		p.Start = make([]int32, p.Nodes)
		for node := range p.Start {
			p.Start[node] = int32((seed + node) % p.States(node))
		}
		for _, e := range entrants {
			if s, err := e.solve(1, p); e.descends && err == nil && s.Energy > p.Energy(p.Start) {
				t.Errorf("%s on %v went from %v to %v", e.name, f, p.Energy(p.Start), s.Energy)
			}
		}
	}
}

func TestNaNAndMinusInfinityAreRefused(t *testing.T) {
	for _, edges := range []string{"potts", "matrix", "tables", "mixed"} {
		for _, bad := range []float32{float32(math.NaN()), -inf} {
			f, seed := family{"forest", "two", edges, "plain"}, uint64(0)
			for len(f.problem(seed).Edges) < 4 {
				seed++
			}
			for term := range f.problem(seed).Terms {
				p := f.problem(seed)
				values := p.Terms[term].Values
				values[len(values)/2] = bad
				for _, e := range entrants {
					if _, err := e.solve(1, p); err == nil || !strings.Contains(err.Error(), "a cost must be a number") {
						t.Errorf("%s with %v in term %d of %v: %v", e.name, bad, term, f, err)
					}
				}
			}
		}
	}
}

func TestMisfitsNameASolverThatWouldDo(t *testing.T) {
	triangle := &energy.Graph{Nodes: 3, Classes: 2, Edges: []energy.Edge{{From: 0, To: 1}, {From: 1, To: 2}, {From: 2, To: 0}}}
	repelling := &energy.Problem{Graph: triangle, Terms: []energy.Term{{Form: energy.EdgeWeights, Values: []float32{-1, -1, -1}}}}
	dense := &energy.Problem{Graph: triangle, Terms: []energy.Term{{Form: energy.Kernel, Values: []float32{1}, Points: []float32{0, 1, 2}, Dims: 1}}}
	for _, e := range entrants {
		traits := e.Traits(sdk.Setup{})
		_, err := e.solve(1, dense)
		if slices.Contains(traits.Accepts, energy.Kernel) != (err == nil) || err != nil && !strings.Contains(err.Error(), "meanfield") {
			t.Errorf("%s on a kernel: %v", e.name, err)
		}
		_, err = e.solve(1, repelling)
		unfit := slices.Contains(traits.Needs, sdk.Forest) || slices.Contains(traits.Needs, sdk.Submodular)
		if unfit != (err != nil) || err != nil && !strings.Contains(err.Error(), "trws") {
			t.Errorf("%s on a repelling cycle: %v", e.name, err)
		}
	}
}

func TestOtherFormsAreRefused(t *testing.T) {
	pair := &energy.Graph{Nodes: 2, Classes: 2, Edges: []energy.Edge{{From: 0, To: 1}}}
	for _, e := range entrants {
		for _, form := range []energy.Form{energy.SetLabels, energy.SetPotts, energy.SetTables, 99} {
			if slices.Contains(e.Traits(sdk.Setup{}).Accepts, form) {
				continue
			}
			p := &energy.Problem{Graph: pair, Terms: []energy.Term{{Form: form, Values: []float32{1, 1}, Sets: &energy.Sets{First: []int32{0, 2}, Nodes: []int32{0, 1}}}}}
			if _, err := e.solve(1, p); err == nil || !strings.Contains(err.Error(), form.String()) {
				t.Errorf("%s on %v: %v", e.name, form, err)
			}
		}
	}
}

func TestThreadsChangeNothing(t *testing.T) {
	for _, scene := range []synthetic.Scene{
		{Cols: 150, Rows: 120, Neighbours: 4, Classes: 2, Strength: 100},
		{Cols: 140, Rows: 50, Neighbours: 8, Classes: 3, Strength: 2},
	} {
		p := scene.Problem(1)
		for _, e := range entrants {
			if b, ok := e.solver.(bp.Solver); ok {
				b.Iterations = 2
				e.solver = b
			}
			one, err := e.solve(1, p)
			if three, _ := e.solve(3, p); err == nil && !reflect.DeepEqual(one, three) {
				t.Errorf("%s on %+v: one thread and three differ", e.name, scene)
			}
		}
	}
}
