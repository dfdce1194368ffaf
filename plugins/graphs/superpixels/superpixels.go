// Package superpixels is the graph whose nodes are compact regions of like colour.
//
// The regions come from k-means on colour and position, as in SLIC (Achanta and
// others, 2012). Here each pixel chooses among only the four seeds around it,
// and all rounds but the last look at a quarter of the pixels.
package superpixels

import (
	"slices"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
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
	const scratch = 16 // three floats of Lab colour, and at most one run of equal pixels
	return sdk.Traits{MaxInputs: 1, Scratch: scratch, Reach: 2 * s.Size, Offers: []sdk.Property{sdk.LabelStates}}
}

func (s *superpixels) Build(c *sdk.Call, in []raster.Field, truth *raster.Mask) (*energy.Graph, error) {
	image := in[0].Resample(1)
	lab := kernel.NewGrid(image.Width, image.Height, 3)
	parallel.For(c.Threads, image.Height, func(_, y int) { kernel.Lab(lab.Lines().Row(y), image.Row(y), image.Channels) })

	g := &energy.Graph{Frame: c.Frame, Classes: c.Classes, Regions: sdk.Make[int32](c, image.Pixels())}
	clusters := newClusters(lab, s.Size, s.Compactness)
	for range s.Rounds {
		clusters.move(g.Regions, c.Threads)
	}
	clusters.assign(g.Regions, c.Threads)
	g.Nodes = connect(g.Regions, lab, s.Size*s.Size/4)
	g.Edges = touching(g.Regions, image.Width, g.Nodes)
	if truth != nil {
		g.Truth, g.Weights = vote(g, truth.Labels, s.Size*s.Size)
	}
	return g, nil
}

// eachBorder visits the regions of neighbouring pixels wherever they differ.
func eachBorder(regions []int32, width int, visit func(a, b int32)) {
	for start := 0; start < len(regions); start += width {
		line, above := regions[start:][:width], regions[max(start-width, 0):][:width]
		for x, region := range line {
			left := max(x-1, 0)
			if line[left] != region {
				visit(line[left], region)
			}
			if above[x] != region && (x == 0 || line[left] != region || above[left] != above[x]) {
				visit(above[x], region)
			}
		}
	}
}

// touching lists the pairs of regions that share a border, in order.
func touching(regions []int32, width, nodes int) []energy.Edge {
	later := make([][]int32, nodes)
	eachBorder(regions, width, func(a, b int32) {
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
