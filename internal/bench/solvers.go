package main

import (
	"archive/zip"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/potts/potts/internal/table"
	"github.com/potts/potts/sdk/npy"
)

// An answer is what `potts solve --json` and the peer both print.
type answer struct {
	Energy, Seconds float64
	Bound           *float64
}

// recorded are the times of the authors' own code, as multiples of the reference graph cut's.
var recorded = map[string]float64{"trws": 1.07, "meanfield": 0.28}

// optima are those of the UAI models, as toulbar2 proved them.
var optima = map[string]float64{
	"segmentation-2a": 56.037, "segmentation-2b": 24.234, "segmentation-21a": 312.760, "segmentation-21b": 380.393,
	"objects": 237.894, "spin-glass-a": -387.895, "spin-glass-b": -695.825,
}

func (b *bench) solvers() *table.Table {
	t := newTable("problem and solver", "peer, s", "1 thread, s", "ratio", "2 threads, s", "energy over the peer's or the optimum, %", "bound")
	grids := must(filepath.Glob(b.data("energies/grids/*.npz")))
	grids = append(grids, b.grid("binary-blobs", 1000, 700, 2, 150), b.grid("binary-faint", 600, 600, 2, 400), b.grid("blobs", 400, 300, 10, 150))
	for _, grid := range grids {
		name, solvers := strings.TrimSuffix(filepath.Base(grid), ".npz"), []string{"expansion"}
		if strings.Contains(name, "binary") {
			solvers = []string{"mincut", "qpbo"}
		} else if strings.HasPrefix(name, "scene") {
			solvers = append(solvers, "trws", "meanfield", "auto")
		}
		peer := parse[answer](b.peer("graph_cut.py", grid).Output)
		for _, solver := range solvers {
			one, two := b.solve(grid, solver, 1), b.solve(grid, solver, 2)
			theirs, excess, bound := peer.Seconds, fmt.Sprintf("%+.3f", 100*(one.Energy/peer.Energy-1)), table.None
			if multiple, ok := recorded[solver]; ok {
				theirs, excess = theirs*multiple, table.None
			}
			if one.Bound != nil {
				bound = fmt.Sprintf("%.0f", *one.Bound)
			}
			t.Add(name+", "+solver, figure(theirs), figure(one.Seconds), times(theirs/one.Seconds), figure(two.Seconds), excess, bound)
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
			t.Add(name+", "+solver, table.None, figure(one.Seconds), table.None, figure(two.Seconds), excess, bound)
		}
	}
	return t
}

// solve takes the best of five cold processes; the peer takes the best of three solves in one.
func (b *bench) solve(grid, solver string, threads int) answer {
	args := []string{"solve", grid, "--solver", solver, "--json", "--threads", fmt.Sprint(threads)}
	if solver == "meanfield" {
		args[3] = "{use: meanfield, temperature: 100}" // the shared grids' costs are in hundredths of a nat
		args = append(args, "--dense")
	}
	return parse[answer](best(5, func() cost {
		c := b.potts(args...)
		c.Seconds = parse[answer](c.Output).Seconds
		return c
	}).Output)
}

// grid writes a synthetic problem: discs of labels under noise, with edges that are cheaper along their rims.
func (b *bench) grid(name string, width, height, labels, strength int) string {
	random, truth := rand.New(rand.NewPCG(1, uint64(width))), make([]int, width*height)
	for range 200 {
		cx, cy, radius, label := random.IntN(width), random.IntN(height), 5+random.IntN(height/8), random.IntN(labels)
		for y := max(cy-radius, 0); y < min(cy+radius, height); y++ {
			for x := max(cx-radius, 0); x < min(cx+radius, width); x++ {
				if (x-cx)*(x-cx)+(y-cy)*(y-cy) < radius*radius {
					truth[y*width+x] = label
				}
			}
		}
	}
	var unary, right, down []int32
	weight := func(i, j int) int32 {
		if truth[i] != truth[j] {
			return random.Int32N(int32(strength))
		}
		return int32(strength/2) + random.Int32N(int32(strength))
	}
	for i, label := range truth {
		for other := range labels {
			unary = append(unary, random.Int32N(300))
			if other != label {
				unary[len(unary)-1] += 50
			}
		}
		if i%width+1 < width {
			right = append(right, weight(i, i+1))
		}
		if i+width < len(truth) {
			down = append(down, weight(i, i+width))
		}
	}
	file := must(os.Create(b.path("synthetic-" + name + ".npz")))
	archive := zip.NewWriter(file)
	check(npy.Write(must(archive.Create("unary.npy")), []int{height, width, labels}, unary))
	check(npy.Write(must(archive.Create("right.npy")), []int{height, width - 1}, right))
	check(npy.Write(must(archive.Create("down.npy")), []int{height - 1, width}, down))
	check(archive.Close())
	check(file.Close())
	return file.Name()
}
