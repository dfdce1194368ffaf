// Package superpixels is the graph whose nodes are compact regions of like colour.
package superpixels

import (
	"slices"

	"github.com/potts/potts/plugins/internal/slic"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the graph "superpixels".
var Stage = sdk.Graph[superpixels]("superpixels").Doc(`A node for each small connected region of like colour, joined to those that it touches.
Borders between regions follow the image's edges, so it labels finely with far fewer nodes than pixels.
It reads the first three bands as colour. A region's true label is its commonest class, and it counts in a loss
by the pixels that have that class.`)

type superpixels struct {
	Size        int     `default:"10" min:"2" max:"1024" doc:"typical side of a region, in pixels"`
	Compactness float64 `default:"10" min:"0.01" doc:"the difference in CIE Lab colour that counts as much as a distance of size; more makes squarer regions"`
	Rounds      int     `default:"4" min:"0" max:"100" doc:"rounds of k-means"`
}

func (s *superpixels) Traits(sdk.Setup) sdk.Traits {
	return sdk.Traits{MaxInputs: 1, Scratch: slic.Bytes, Reach: 2 * s.Size, Offers: []sdk.Property{sdk.LabelStates}}
}

func (s *superpixels) Build(c *sdk.Call, in []raster.Field, truth *raster.Mask) (*energy.Graph, error) {
	g := &energy.Graph{Frame: c.Frame, Classes: c.Classes, Regions: sdk.Make[int32](c, c.Frame.Pixels())}
	g.Nodes = slic.Settings{Size: s.Size, Compactness: s.Compactness, Rounds: s.Rounds}.Cut(c.Threads, g.Regions, in[0])
	g.Edges = touching(g.Regions, g.Width, g.Nodes)
	if truth != nil {
		g.Truth, g.Weights = vote(g, truth.Labels, s.Size*s.Size)
	}
	return g, nil
}

// touching lists the pairs of regions that share a border, in order.
func touching(regions []int32, width, nodes int) []energy.Edge {
	later := make([][]int32, nodes)
	slic.EachBorder(regions, width, func(a, b int32) {
		if from, to := min(a, b), max(a, b); !slices.Contains(later[from], to) {
			later[from] = append(slices.Grow(later[from], max(0, 6-len(later[from]))), to)
		}
	})
	var edges []energy.Edge
	for from, neighbours := range later {
		slices.Sort(neighbours)
		for _, to := range neighbours {
			edges = append(edges, energy.Edge{From: int32(from), To: to})
		}
	}
	return edges
}

// vote gives each region its commonest class, and a weight of 1 for every area pixels of it.
func vote(g *energy.Graph, labels []uint8, area int) (truth []int32, weights []float32) {
	votes := make([]int32, g.Nodes*g.Classes)
	for pixel, label := range labels {
		if label != raster.Ignored {
			votes[int(g.Regions[pixel])*g.Classes+int(label)]++
		}
	}
	truth, weights = make([]int32, g.Nodes), make([]float32, g.Nodes)
	for node := range truth {
		row := votes[node*g.Classes:][:g.Classes]
		most := slices.Max(row)
		truth[node], weights[node] = int32(slices.Index(row, most)), float32(most)/float32(area)
		if most == 0 {
			truth[node] = energy.Unknown
		}
	}
	return truth, weights
}
