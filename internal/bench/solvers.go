package main

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"

	"github.com/potts/potts/internal/table"
)

// An answer is what `potts solve --json` and the peer both print.
type answer struct {
	Energy, Seconds float64
	Bound           *float64
}

// trwsMultiple is the recorded time of TRW-S's authors' own code, as a multiple of the reference graph cut's. No registry has that code.
const trwsMultiple = 1.07

// optima are those of the UAI models, as toulbar2 proved them.
var optima = map[string]float64{
	"segmentation-2a": 56.037, "segmentation-2b": 24.234, "segmentation-21a": 312.760, "segmentation-21b": 380.393,
	"objects": 237.894, "spin-glass-a": -387.895, "spin-glass-b": -695.825,
}

func (b *bench) solvers() *table.Table {
	t := newTable("problem and solver", "peer, s", "1 thread, s", "ratio", "2 threads, s", "ratio", "energy over the peer's or the optimum, %", "bound")
	grids := must(filepath.Glob(b.data("energies/grids/*.npz")))
	grids = append(grids,
		b.grid("binary-noise", noise(700, 60)), b.grid("binary-strong-noise", noise(700, 150)),
		b.grid("binary-patches", discs(500, 2, 150)), b.grid("binary-patches-tenfold", discs(1581, 2, 150)),
		b.grid("binary-seeds", seeds(400)), b.grid("binary-seeds-tenfold", seeds(1265)),
		b.grid("patches", discs(1000, 10, 150)))
	for _, grid := range grids {
		name, solvers := strings.TrimSuffix(filepath.Base(grid), ".npz"), []string{"expansion"}
		if strings.Contains(name, "binary") {
			solvers = []string{"mincut"}
			if !strings.HasPrefix(name, "synthetic") {
				solvers = append(solvers, "qpbo")
			}
		} else if strings.HasPrefix(name, "scene") {
			solvers = append(solvers, "trws", "auto")
		}
		peer := parse[answer](b.peer("graph_cut.py", grid).Output)
		for _, solver := range solvers {
			one, two := b.solve(grid, solver, 1), b.solve(grid, solver, 2)
			theirs, excess, bound := peer.Seconds, fmt.Sprintf("%+.3f", 100*(one.Energy/peer.Energy-1)), table.None
			if solver == "trws" {
				solver, theirs, excess = "trws (indirect)", theirs*trwsMultiple, table.None
			}
			if one.Bound != nil {
				bound = fmt.Sprintf("%.0f", *one.Bound)
			}
			t.Add(name+", "+solver, figure(theirs), figure(one.Seconds), times(theirs/one.Seconds), figure(two.Seconds), times(theirs/two.Seconds), excess, bound)
		}
	}
	for _, model := range must(filepath.Glob(b.data("energies/uai/*.uai"))) {
		name := strings.TrimSuffix(filepath.Base(model), ".uai")
		for _, solver := range []string{"auto", "qpbo"} {
			one, two, bound := b.solve(model, solver, 1), b.solve(model, solver, 2), table.None
			if one.Bound != nil {
				bound = fmt.Sprintf("%.3f", *one.Bound)
			}
			excess := fmt.Sprintf("%+.2f", 100*(one.Energy-optima[name])/math.Abs(optima[name]))
			t.Add(name+", "+solver, table.None, figure(one.Seconds), table.None, figure(two.Seconds), table.None, excess, bound)
		}
	}
	return t
}

// solve takes the best of five cold processes; the peer takes the best of three solves in one.
func (b *bench) solve(grid, solver string, threads int) answer {
	args := []string{"solve", grid, "--solver", solver, "--json", "--threads", fmt.Sprint(threads)}
	return parse[answer](best(5, func() cost {
		c := b.potts(args...)
		c.Seconds = parse[answer](c.Output).Seconds
		return c
	}).Output)
}

// cuts times mincut from Python beside PyMaxflow, on a volume and on general graphs.
func (b *bench) cuts() *table.Table {
	b.usePackage()
	return jobTable(measure(b.python, "-B", "internal/bench/cuts.py", b.data("")).Output)
}
