// Package grid is the graph whose nodes are square cells of the image.
package grid

import (
	"fmt"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the graph "grid".
var Stage = sdk.Graph[grid]("grid").Doc(`A node for each square cell of the image, joined to its 4 or 8 neighbours, or in a volume to 6 or 26.
A cell's true label is its commonest class, and it counts in a loss by the share of its pixels that have that class.`)

type grid struct {
	Cell       int  `default:"1" min:"1" max:"65536" doc:"side of a node, in pixels"`
	Budget     int  `default:"0" min:"0" doc:"the most states for each pixel: with many classes the cell is doubled to keep to it, and then once more on an image of over a megapixel; 0 for no limit"`
	Neighbours int  `default:"4" min:"4" max:"8" doc:"4, or 8 to join diagonal neighbours too; in a volume these become 6 and 26"`
	Flat       bool `default:"false" doc:"gives each slice of a volume a graph of its own"`
}

// inVolume gives the neighbours that a voxel has for those of a pixel.
var inVolume = map[int]int{4: 6, 8: 26}

func (s *grid) Prepare() error {
	if s.Neighbours != 4 && s.Neighbours != 8 {
		return fmt.Errorf("neighbours must be 4 or 8, not %d", s.Neighbours)
	}
	return nil
}

func (s *grid) Traits(sdk.Setup) sdk.Traits {
	return sdk.Traits{Volumes: !s.Flat, NoInputs: true, Offers: []sdk.Property{sdk.LabelStates, sdk.Grid}}
}

func (s *grid) Build(c *sdk.Call, _ []raster.Field, truth *raster.Mask) (*energy.Graph, error) {
	g := &energy.Graph{Frame: c.Frame, Classes: c.Classes, Cell: s.Cell, Neighbours: s.Neighbours}
	for s.Budget > 0 && c.Classes > s.Budget*g.Cell*g.Cell {
		g.Cell *= 2
	}
	// A term over the whole image needs all its nodes in memory at once.
	const largeImage = 1 << 20
	if g.Cell > s.Cell && g.ImageWidth*g.ImageHeight > largeImage {
		g.Cell *= 2
	}
	on := g.Lattice()
	g.Nodes = on.Cells()
	if on.Layers() > 1 {
		g.Neighbours = inVolume[s.Neighbours]
	}
	g.Edges = energy.LatticeEdges(sdk.Make[energy.Edge](c, g.Nodes*g.Neighbours/2)[:0], on, g.Neighbours)
	if truth == nil {
		return g, nil
	}
	var labels []uint8
	labels, g.Weights = truth.CellLabels(g.Cell)
	g.Truth = sdk.Make[int32](c, g.Nodes)
	for node, label := range labels {
		g.Truth[node] = int32(label)
		if label == raster.Ignored {
			g.Truth[node] = energy.Unknown
		}
	}
	return g, nil
}
