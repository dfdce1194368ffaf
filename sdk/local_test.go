package sdk

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

type fading struct{ Strength float64 }

func (p fading) Weight(e Edge) float64 { return p.Strength * math.Exp(-e.Distance()) }

func (p fading) Cost(n Node, label int) float64 { return p.Strength * n[label] }

// pixelGrid has a node for each pixel, and a random field for each count of channels.
func pixelGrid(side int, channels ...int) *wire.Example {
	random, frame := rand.New(rand.NewPCG(1, 2)), raster.WholeFrame(side, side)
	g := &energy.Graph{Frame: frame, Nodes: side * side, Classes: 3, Cell: 1, Neighbours: 4, Edges: energy.GridEdges(nil, side, side, 4)}
	example := &wire.Example{Graph: g}
	for _, n := range channels {
		in := raster.NewField(g.Lattice(), n)
		for i := range in.Data {
			in.Data[i] = random.Float32()
		}
		example.Inputs = append(example.Inputs, in)
	}
	return example
}

func termOf(t testing.TB, stage Stage, example *wire.Example, threads int) []float32 {
	d, _ := stage.definition.(*definition[fading])
	out, err := d.forward(&fading{2}, &Call{Threads: threads}, example)
	if err != nil {
		t.Fatal(err)
	}
	return out.Term.Values
}

func TestLocalPotentialsSeeTheirInputsSideBySide(t *testing.T) {
	for _, channels := range [][]int{{3}, {1, 2}} {
		example := pixelGrid(130, channels...) // more than one span
		joined := raster.Join(example.Inputs)
		for i, cost := range termOf(t, NodePotential[fading]("node"), example, 3) {
			if cost != 2*joined.Data[i] {
				t.Fatalf("inputs of %v channels: cost %d is %g, want %g", channels, i, cost, 2*joined.Data[i])
			}
		}
		for i, weight := range termOf(t, EdgePotential[fading]("edge"), example, 3) {
			e, squares := example.Graph.Edges[i], 0.0
			for c, v := range joined.Vector(int(e.From)) {
				squares += math.Pow(float64(v-joined.Vector(int(e.To))[c]), 2)
			}
			if want := 2 * math.Exp(-math.Sqrt(squares)); math.Abs(float64(weight)-want) > 1e-5 {
				t.Fatalf("inputs of %v channels: weight %d is %g, want %g", channels, i, weight, want)
			}
		}
	}
}

func BenchmarkEdgePotentialOnAMegapixel(b *testing.B) {
	stage, example := EdgePotential[fading]("edge"), pixelGrid(1000, 3)
	for b.Loop() {
		termOf(b, stage, example, 1)
	}
}
