package sdk

import (
	"math"
	"testing"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

// byDifferences runs Backward on two nodes that hold 1 and 3, and are joined by an edge.
func byDifferences(t *testing.T, stage Stage, parameters []*protocol.Values, grad ...float32) ([]float64, []float32) {
	t.Helper()
	if _, err := stage.definition.describe(); err != nil {
		t.Fatal(err)
	}
	loaded, err := stage.definition.load(&protocol.Stage{Parameters: parameters}, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	g := &energy.Graph{Frame: raster.WholeFrame(2, 1), Nodes: 2, Classes: 2, Cell: 1, Edges: []energy.Edge{{From: 0, To: 1}}}
	example := &wire.Example{
		Graph: g, Inputs: []raster.Field{{Lattice: g.Lattice(), Channels: 1, Data: []float32{1, 3}}},
		Gradient: wire.Value{Term: &energy.Term{Values: grad}},
	}
	host := &conversation{memory: make([]byte, 1024)}
	host.addRoom(&protocol.Array{Length: 1024})
	result, err := loaded.backward(&Call{host: host}, example, []bool{true})
	if err != nil {
		t.Fatal(err)
	}
	return result.ParameterGradient, result.InputGradients[0].Data
}

func wantClose[T float32 | float64](t *testing.T, what string, got []T, want ...float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(float64(got[i])-want[i]) <= 1e-5*max(1, math.Abs(want[i]))) {
			t.Errorf("%s: got %v, want %v", what, got, want)
			return
		}
	}
}

type decay struct {
	Strength float64 `learn:"init=1"`
	Rate     float64 `learn:"init=1"`
}

func (d decay) Weight(e Edge) float64 { return d.Strength * math.Exp(-d.Rate*e.Distance()) }

func TestDifferencesMatchCalculus(t *testing.T) {
	for _, p := range []decay{{2, 0.5}, {1e4, 1e-5}, {-3, 0}} {
		parameters, inputs := byDifferences(t, EdgePotential[decay]("decay"),
			[]*protocol.Values{{Values: []float64{p.Strength}}, {Values: []float64{p.Rate}}}, 10)
		fade := 10 * math.Exp(-2*p.Rate)
		wantClose(t, "parameters", parameters, fade, -2*p.Strength*fade)
		wantClose(t, "inputs", inputs, p.Rate*p.Strength*fade, -p.Rate*p.Strength*fade)
	}
}

// fenced is not defined outside [0, 1].
type fenced struct {
	Share float64 `learn:"min=0,max=1"`
}

func (f fenced) Weight(Edge) float64 { return 5*f.Share + 0*math.Sqrt(f.Share*(1-f.Share)) }

func TestDifferencesStayWithinTheBounds(t *testing.T) {
	for _, c := range []struct{ value, low, high, slope float64 }{{0, 0, 1, 5}, {1, 0, 1, 5}, {0.5, 0.5, 0.5, 0}} {
		parameters, _ := byDifferences(t, EdgePotential[fenced]("fenced"), []*protocol.Values{{Values: []float64{c.value}, Min: &c.low, Max: &c.high}}, 1)
		wantClose(t, "slope", parameters, c.slope)
	}
}

// slopes forbids the second label at the second node.
type slopes struct {
	ByLabel []float64 `learn:""`
}

func (s slopes) Cost(n Node, label int) float64 {
	if label == 1 && n[0] > 2 {
		return math.Inf(1)
	}
	return s.ByLabel[label] * n[0]
}

func TestDifferencesOfListsAndForbiddenLabels(t *testing.T) {
	values := []float64{2, -1}
	parameters, inputs := byDifferences(t, NodePotential[slopes]("slopes"), []*protocol.Values{{Values: values}}, 1, 10, 100, 1000)
	wantClose(t, "parameters", parameters, 1*1+100*3, 10*1)
	wantClose(t, "inputs", inputs, 1*2-10*1, 100*2)
	wantClose(t, "the host's values", values, 2, -1)
}
