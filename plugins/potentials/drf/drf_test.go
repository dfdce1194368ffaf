package drf

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/raster"
	"github.com/potts/potts/sdk/sdktest"
)

// A fixture is a potential with random parameters, on a grid of 8 neighbours with two inputs.
type fixture struct {
	*drf
	graph *energy.Graph
	in    []raster.Field
}

func eachFixture(t *testing.T, test func(t *testing.T, f fixture)) {
	for _, s := range []*drf{{Pair: "difference"}, {Pair: "concatenation"}, {Pair: "difference", Anisotropic: true}, {Pair: "concatenation", Anisotropic: true}} {
		random, frame := rand.New(rand.NewPCG(1, 2)), raster.WholeFrame(9, 7)
		f := fixture{drf: s, graph: &energy.Graph{Frame: frame, Nodes: 63, Classes: 2, Cell: 1, Neighbours: 8, Edges: energy.GridEdges(nil, 9, 7, 8)}}
		for _, channels := range []int{1, 2} {
			in := raster.NewField(f.graph.Lattice(), channels)
			for i, rank := range random.Perm(len(in.Data)) {
				in.Data[i] = float32(rank) / 50 // no two are near enough for |·| to bend between them
			}
			f.in = append(f.in, in)
		}
		s.Scaler = fit.Scaler{Mean: []float32{0.5, 1, 1.5}, Scale: []float32{2, 1, 0.5}}
		for range s.runs(f.graph) {
			s.Beta, s.K = append(s.Beta, 1+random.Float64()), append(s.K, random.Float64())
			for range map[string]int{"difference": 4, "concatenation": 7}[s.Pair] {
				s.V = append(s.V, random.NormFloat64())
			}
		}
		t.Run(fmt.Sprint(s.Pair, s.Anisotropic), func(t *testing.T) { test(t, f) })
	}
}

// interaction is equation 6 as the paper prints it. same is xᵢxⱼ.
func (f fixture) interaction(e energy.Edge, same float64) float64 {
	joined, direction := raster.Join(f.in), 0
	if f.Anisotropic {
		direction = slices.Index([]int32{1, 9, 10, 8}, e.To-e.From)
	}
	var mu []float64
	for _, node := range []int32{e.From, e.To} {
		for c, v := range joined.Vector(int(node)) {
			mu = append(mu, (float64(v)-float64(f.Scaler.Mean[c]))*float64(f.Scaler.Scale[c]))
		}
	}
	if f.Pair == "difference" {
		mu = []float64{math.Abs(mu[0] - mu[3]), math.Abs(mu[1] - mu[4]), math.Abs(mu[2] - mu[5])}
	}
	var dot float64
	for i, m := range append(mu, 1) {
		dot += f.V[direction*(len(mu)+1)+i] * m
	}
	beta, k := f.Beta[direction], f.K[direction]
	return beta * (k*same + (1-k)*(2/(1+math.Exp(-same*dot))-1))
}

func (f fixture) costOfAChange(e energy.Edge) float64 {
	return f.interaction(e, 1) - f.interaction(e, -1)
}

func TestTermIsEquation6(t *testing.T) {
	eachFixture(t, func(t *testing.T, f fixture) {
		term, err := f.Term(&sdk.Call{}, f.graph, f.in)
		if err != nil {
			t.Fatal(err)
		}
		for i, e := range f.graph.Edges {
			if want := f.costOfAChange(e); math.Abs(float64(term.Values[i])-want) > 1e-4 {
				t.Fatalf("edge %v costs %g, want %g", e, term.Values[i], want)
			}
		}
	})
}

func checkSlopes[T float32 | float64](t *testing.T, name string, values, got []T, loss func() float64) {
	const step = 1.0 / 512
	for i, v := range values {
		values[i] = v + step
		above := loss()
		values[i] = v - step
		want := (above - loss()) / (2 * step)
		values[i] = v
		if math.Abs(float64(got[i])-want) > 2e-3*max(1, math.Abs(want)) {
			t.Fatalf("the gradient for %s[%d] is %g, want %g", name, i, got[i], want)
		}
	}
}

func TestBackwardMatchesDifferences(t *testing.T) {
	eachFixture(t, func(t *testing.T, f fixture) {
		grad := energy.Term{Values: make([]float32, len(f.graph.Edges))}
		for i := range grad.Values {
			grad.Values[i] = float32(math.Sin(float64(i * i)))
		}
		twin := &drf{Beta: make([]float64, len(f.Beta)), K: make([]float64, len(f.K)), V: make([]float64, len(f.V))}
		into := sdk.Gradient[drf]{Parameters: twin, Inputs: []raster.Field{{Channels: 1}, raster.NewField(f.in[1].Lattice, 2)}}
		if err := f.Backward(&sdk.Call{}, f.graph, f.in, energy.Term{}, grad, into); err != nil {
			t.Fatal(err)
		}
		loss := func() (sum float64) {
			for i, slope := range grad.Values {
				sum += float64(slope) * f.costOfAChange(f.graph.Edges[i])
			}
			return sum
		}
		checkSlopes(t, "beta", f.Beta, twin.Beta, loss)
		checkSlopes(t, "k", f.K, twin.K, loss)
		checkSlopes(t, "v", f.V, twin.V, loss)
		checkSlopes(t, "the input", f.in[1].Data[:30], into.Inputs[1].Data, loss)
	})
}

func TestTheStartKnowsWhereLabelsChange(t *testing.T) {
	scene, h := sdktest.NewScene(1, 96, 96, 4), sdktest.New(t, Stage, sdktest.Config{Classes: 4})
	g, in := scene.Grid(4), []raster.Field{scene.Image}
	if err := h.Fit([]sdk.Example{{Inputs: in, Mask: scene.Mask, Graph: g}}, nil); err != nil {
		t.Fatal(err)
	}
	h.Parameter("beta")[0], h.Parameter("k")[0] = 1, 0
	term, err := h.Term(g, in...)
	if err != nil {
		t.Fatal(err)
	}
	sums := map[bool]float32{}
	for i, e := range g.Edges {
		sums[g.Truth[e.From] == g.Truth[e.To]] += term.Values[i]
	}
	if sums[true] <= 0 || sums[false] >= 0 {
		t.Errorf("a change costs %g in all inside regions, and %g across their borders", sums[true], sums[false])
	}
}

func TestEveryVariantConforms(t *testing.T) {
	sdktest.Check(t, Stage, sdktest.Config{Options: `{"pair": "concatenation", "anisotropic": true}`})
	sdktest.Check(t, Stage, sdktest.Config{Options: `{"anisotropic": true}`})
}
