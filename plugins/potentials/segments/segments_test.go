package segments

import (
	"math"
	"testing"

	"github.com/potts/potts/plugins/internal/stagetest"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
)

func TestOnlyBordersOffTheImagesEdgesCost(t *testing.T) {
	const width, height, edge = 32, 16, 14
	image := stagetest.Paint(width, height, 1, 3, func(x, _, _ int) float64 { return float64(min(x/edge, 1)) })
	columns := &energy.Graph{Frame: image.Frame, Nodes: width, Classes: 2}
	for pixel := range image.Pixels() {
		columns.Regions = append(columns.Regions, int32(pixel%width))
	}
	for _, g := range []*energy.Graph{{Frame: image.Frame, Nodes: width * height, Classes: 2, Cell: 1}, columns} {
		s := segments{Size: 16, Compactness: 10, Slope: 2, Limit: 0.5}
		term, err := s.Term(&sdk.Call{Threads: 1}, g, []raster.Field{image})
		if err != nil {
			t.Fatal(err)
		}
		perColumn := float64(g.Nodes / width)
		for border, want := range map[int]float64{edge: 0, edge - 1: 2 * perColumn, edge / 2: 0.5 * edge * perColumn} {
			states := make([]int32, g.Nodes)
			for node := range states {
				states[node] = int32(min(node%width/border, 1))
			}
			if got := (&energy.Problem{Graph: g, Terms: []energy.Term{term}}).Energy(states); math.Abs(got-want) > 1e-6 {
				t.Errorf("on %d nodes, a border at %d costs %v, want %v", g.Nodes, border, got, want)
			}
		}
	}
}
