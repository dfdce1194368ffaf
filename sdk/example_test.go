package sdk_test

import (
	"fmt"
	"math"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
)

// row is an image of one band and one row.
func row(pixels ...float32) []raster.Field {
	return []raster.Field{{Lattice: raster.Lattice{Frame: raster.WholeFrame(len(pixels), 1), Cell: 1}, Channels: 1, Data: pixels}}
}

type soft struct {
	Strength  float64 `learn:"init=1,min=0" doc:"cost of a label change in a flat region"`
	Sharpness float64 `learn:"init=1,min=0" doc:"how fast an edge lowers that cost"`
}

func (s soft) Weight(e sdk.Edge) float64 { return s.Strength * math.Exp(-s.Sharpness*e.Distance()) }

// This is all of a plugin's main function.
func ExampleServe() {
	sdk.Serve(sdk.EdgePotential[soft]("soft").Doc("Smooths less across strong edges."))
}

func ExampleEdgePotential() {
	_ = sdk.EdgePotential[soft]("soft") // for Serve

	s := soft{Strength: 2, Sharpness: 1}
	fmt.Printf("%.2f within a region\n", s.Weight(sdk.Edge{From: sdk.Node{0.1}, To: sdk.Node{0.1}}))
	fmt.Printf("%.2f across an edge\n", s.Weight(sdk.Edge{From: sdk.Node{0.1}, To: sdk.Node{0.9}}))
	// Output:
	// 2.00 within a region
	// 0.90 across an edge
}

type means struct {
	Cell int `default:"8" min:"1" doc:"side of a cell, in pixels"`
}

func (m means) Extract(_ *sdk.Call, in []raster.Field) (raster.Field, error) {
	return raster.Join(in).Resample(m.Cell), nil
}

func ExampleFeatures() {
	_ = sdk.Features[means]("means") // for Serve

	out, _ := means{Cell: 2}.Extract(&sdk.Call{}, row(1, 3, 5, 7))
	fmt.Println(out.Data)
	// Output: [2 6]
}

// threshold has two classes, and takes bright pixels for the second.
type threshold struct {
	Level float32 `state:""`
}

func (t *threshold) Fit(_ *sdk.Call, data *sdk.Data) error {
	samples, err := data.Train.Sample(sdk.Sampling{Count: 1000, Balance: 1})
	for i := range samples.Labels {
		t.Level += samples.Row(i)[0] / float32(len(samples.Labels))
	}
	return err
}

func (t *threshold) Classify(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	out := c.NewField(in[0].Lattice, 2)
	for cell := range out.Cells() {
		odds := math.Exp(float64(in[0].Vector(cell)[0] - t.Level))
		copy(out.Vector(cell), []float32{float32(-math.Log1p(odds)), float32(-math.Log1p(1 / odds))})
	}
	return out, nil
}

func ExampleClassifier() {
	_ = sdk.Classifier[threshold]("threshold") // for Serve

	out, _ := (&threshold{Level: 2}).Classify(&sdk.Call{Classes: 2}, row(2, 5))
	fmt.Printf("%.2f\n", out.Data)
	// Output: [-0.69 -0.69 -3.05 -0.05]
}

// rows has a node for each row of pixels, joined to the row above.
type rows struct{}

func (rows) Build(c *sdk.Call, _ []raster.Field, truth *raster.Mask) (*energy.Graph, error) {
	g := &energy.Graph{Frame: c.Frame, Classes: c.Classes, Nodes: c.Frame.Height}
	for pixel := range g.Pixels() {
		g.Regions = append(g.Regions, int32(pixel/g.Width))
	}
	for node := range int32(g.Nodes) {
		if node > 0 {
			g.Edges = append(g.Edges, energy.Edge{From: node - 1, To: node})
		}
		if truth != nil {
			state := int32(truth.Labels[int(node)*g.Width]) // that of the row's first pixel
			if state == raster.Ignored {
				state = energy.Unknown
			}
			g.Truth, g.Weights = append(g.Truth, state), append(g.Weights, 1)
		}
	}
	return g, nil
}

func ExampleGraph() {
	_ = sdk.Graph[rows]("rows") // for Serve

	g, _ := rows{}.Build(&sdk.Call{Classes: 2, Frame: raster.WholeFrame(2, 3)}, nil, nil)
	fmt.Printf("%v %d\n", g.Edges, g.Paint([]int32{1, 0, 1}).Labels)
	// Output: [{0 1} {1 2}] [1 1 0 0 1 1]
}

// uniform gives all nodes the one label that costs least.
type uniform struct{}

func (uniform) Traits(sdk.Setup) sdk.Traits {
	return sdk.Traits{Accepts: []energy.Form{energy.NodeTable, energy.EdgeWeights}, Needs: []sdk.Property{sdk.LabelStates}}
}

func (uniform) Solve(_ *sdk.Call, p *energy.Problem) (best energy.Solution, _ error) {
	for label := range int32(p.Classes) {
		states := make([]int32, p.Nodes)
		for node := range states {
			states[node] = label
		}
		if cost := p.Energy(states); label == 0 || cost < best.Energy {
			best = energy.Solution{States: states, Energy: cost, Converged: true}
		}
	}
	return best, nil
}

func ExampleSolver() {
	_ = sdk.Solver[uniform]("uniform") // for Serve

	solution, _ := uniform{}.Solve(&sdk.Call{}, &energy.Problem{
		Graph: &energy.Graph{Nodes: 2, Classes: 2},
		Terms: []energy.Term{{Form: energy.NodeTable, Values: []float32{0, 1, 5, 2}}},
	})
	fmt.Println(solution.States, solution.Energy)
	// Output: [1 1] 3
}
