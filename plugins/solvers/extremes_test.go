package solvers

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/potts/potts/plugins/solvers/internal/synthetic"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
)

func pick[T any](r *rand.Rand, values ...T) T { return values[r.IntN(len(values))] }

// extremeGrid draws a Potts grid that is large enough for the fast paths, with an awkward shape and costs of any size.
func extremeGrid(seed uint64) *energy.Problem {
	r := rand.New(rand.NewPCG(seed, 0))
	g := &energy.Graph{Cell: 1, Neighbours: pick(r, 4, 8, 6, 26), Classes: pick(r, 1, 2, 2, 3)}
	for g.Nodes < 200 || g.Nodes > 10000 {
		g.Frame = raster.WholeVolume(pick(r, 1, 2, 7, 15, 16, 17, 130, 4200), pick(r, 1, 2, 3, 17, 70, 4200), pick(r, 1, 1, 1, 2, 17, 300))
		g.Nodes = g.Pixels()
	}
	g.Edges = energy.LatticeEdges(nil, g.Lattice(), g.Neighbours)
	unit := pick[float32](r, 1, 1, 0x1p-7, 1e-38, 0x1p18, 1e30)
	draw := func(count int, unit float32) []float32 {
		values, extreme := make([]float32, count), pick(r, 0, 0, 1<<25-2, 1e9, 3e38, inf)
		for i := range values {
			values[i] = unit * float32(r.IntN(64))
			if i%g.Classes != 0 && r.IntN(60) == 0 { // so label 0 is always allowed
				values[i] = extreme
			}
		}
		return values
	}
	return &energy.Problem{Graph: g, Terms: []energy.Term{
		{Form: energy.NodeTable, Values: draw(g.Nodes*g.Classes, unit)},
		{Form: energy.EdgeWeights, Values: draw(len(g.Edges), unit*pick[float32](r, 0, 0x1p-20, 0.25, 1, 0x1p12))},
	}}
}

func TestCutsOfExtremeGridsMatchThoseOfAnyGraph(t *testing.T) {
	for seed := range uint64(24) {
		p := extremeGrid(seed)
		shuffled, _ := synthetic.Shuffled(p)
		tolerance := 1e-9
		if p.Classes > 2 { // local minima differ
			tolerance = 0.02
		}
		for _, e := range entrants {
			if e.name != "expansion" && (e.name != "mincut" || p.Classes > 2) {
				continue
			}
			one, errOne := e.solve(1, p)
			three, errThree := e.solve(3, p)
			want, errWant := e.solve(3, shuffled)
			if errOne != nil || errThree != nil || errWant != nil {
				t.Fatalf("%s, seed %d: %v, %v, %v", e.name, seed, errOne, errThree, errWant)
			}
			if !slices.Equal(one.States, three.States) || !(math.Abs(one.Energy-want.Energy) <= tolerance*want.Energy) {
				t.Errorf("%s, seed %d: energy %v, %v on three threads and %v as a general graph", e.name, seed, one.Energy, three.Energy, want.Energy)
			}
		}
	}
}
