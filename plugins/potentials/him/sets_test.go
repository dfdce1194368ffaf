package him_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/potts/potts/plugins/graphs/quadtree"
	"github.com/potts/potts/plugins/potentials/him"
	"github.com/potts/potts/plugins/solvers/tree"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
	"github.com/potts/potts/sdk/sdktest"
)

const (
	grass = iota
	cow
	sheep
	bird
	pastureClasses
	pastureSide = 64
)

// pasture is a mask of grass, with an animal in its top left quarter and a bird of 8×8 pixels.
func pasture(animal uint8) raster.Mask {
	mask := raster.Mask{Frame: raster.WholeFrame(pastureSide, pastureSide), Labels: make([]uint8, pastureSide*pastureSide)}
	for pixel := range mask.Labels {
		switch x, y := pixel%pastureSide, pixel/pastureSide; {
		case x < 32 && y < 32:
			mask.Labels[pixel] = animal
		case x/8 == 5 && y/8 == 6:
			mask.Labels[pixel] = bird
		}
	}
	return mask
}

// newPasture gives the graph of a cow whose evidence takes one corner of it for a sheep,
// and template-sets as fitted on four cows and four sheep.
func newPasture(t *testing.T) (scores raster.Field, g *energy.Graph, sets *sdktest.Harness) {
	mask := pasture(cow)
	scores = raster.NewField(raster.Lattice{Frame: mask.Frame, Cell: 1}, pastureClasses)
	for pixel, class := range mask.Labels {
		copy(scores.Vector(pixel), slices.Repeat([]float32{-4}, pastureClasses))
		scores.Vector(pixel)[class] = -0.1
		if pixel%pastureSide < 16 && pixel/pastureSide < 16 {
			scores.Vector(pixel)[cow], scores.Vector(pixel)[sheep] = -0.9, -0.55
		}
	}
	graph := sdktest.New(t, quadtree.Stage, sdktest.Config{Options: `{"levels":4}`, Classes: pastureClasses})
	must(0, graph.Fit([]sdk.Example{{Inputs: []raster.Field{scores}, Mask: mask}}, nil))
	g = must(graph.Graph(raster.Mask{Frame: mask.Frame}, scores))
	labelled := must(graph.Graph(mask, scores))
	sets = sdktest.New(t, him.Sets, sdktest.Config{Classes: pastureClasses})
	must(0, sets.Fit(slices.Repeat([]sdk.Example{{Mask: mask, Graph: labelled}, {Mask: pasture(sheep), Graph: labelled}}, 4), nil))
	return scores, g, sets
}

func TestSetsAreTheirEquation(t *testing.T) {
	_, g, sets := newPasture(t)
	weights := []float64{0.5, 2, 3, 1.5}
	copy(sets.Parameter("weights"), weights)
	sets.Parameter("clash")[0] = 0.7
	problem := energy.Problem{Graph: g, Terms: []energy.Term{must(sets.Term(g))}}

	// Each animal is large, and is in half of the images. Chance would put both in two, and they are in none.
	costs, clash := []float64{cow: 0.5, sheep: 0.5, bird: 0}, math.Log(2.3/0.3)
	random := rand.New(rand.NewPCG(1, 1))
	for range 40 {
		states := make([]int32, g.Nodes)
		for node := range states {
			states[node] = random.Int32N(int32(g.States(node)))
		}
		holds := func(node int32) []uint8 { return classesOf(g.StatesOf(int(node))[states[node]]) }
		var want float64
		for _, class := range holds(0) {
			want += weights[0] * 0.12 * 64 * costs[class]
		}
		if slices.Contains(holds(0), cow) && slices.Contains(holds(0), sheep) {
			want += 0.7 * 0.03 * 64 * clash
		}
		for _, edge := range g.Edges {
			box := g.Parts.Boxes[edge.To]
			for _, class := range holds(edge.To) {
				if !slices.Contains(holds(edge.From), class) {
					want += weights[box.Level] * 1.6 * math.Pow(float64(box.Area())/64, 0.7) * costs[class]
				}
			}
		}
		if got := problem.Energy(states); math.Abs(got-want) > 1e-4*want {
			t.Fatalf("the energy is %g, not %g", got, want)
		}
	}
}

func TestSetsMendAWrongRegionAndKeepASmallObject(t *testing.T) {
	scores, g, sets := newPasture(t)
	mask := pasture(cow)
	evidence := sdktest.New(t, him.Evidence, sdktest.Config{Classes: pastureClasses})
	must(0, evidence.Fit([]sdk.Example{{Inputs: []raster.Field{scores}, Mask: mask, Graph: g}}, nil))
	parse := func(terms ...energy.Term) []uint8 {
		solution := must(sdktest.New(t, tree.Stage, sdktest.Config{}).Solve(&energy.Problem{Graph: g, Terms: terms}))
		return g.Paint(solution.States).Labels
	}
	alone := must(evidence.Term(g, scores))
	if !slices.Contains(parse(alone), sheep) {
		t.Error("the evidence alone sees no sheep")
	}
	if !slices.Equal(parse(alone, must(sets.Term(g))), mask.Labels) {
		t.Error("the parse is not the mask")
	}
}
