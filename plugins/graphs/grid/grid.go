// Package grid is the graph whose nodes are square cells of the image.
package grid

import (
	"fmt"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the graph "grid".
var Stage = sdk.Graph[grid]("grid").Doc(`A node for each square cell of the image, joined to its 4 or 8 neighbours.
A cell's true label is its commonest class, and it counts in a loss by the share of its pixels that have that class.`)

type grid struct {
	Cell       int `default:"1" min:"1" max:"65536" doc:"side of a node, in pixels"`
	Budget     int `default:"0" min:"0" doc:"the most states for each pixel: with many classes the cell is doubled to keep to it, and then once more on an image of over a megapixel; 0 for no limit"`
	Neighbours int `default:"4" min:"4" max:"8" doc:"4, or 8 to join diagonal neighbours too"`
}

func (s *grid) Prepare() error {
	if s.Neighbours != 4 && s.Neighbours != 8 {
		return fmt.Errorf("neighbours must be 4 or 8, not %d", s.Neighbours)
	}
	return nil
}

func (s *grid) Traits(sdk.Setup) sdk.Traits {
	return sdk.Traits{NoInputs: true, Offers: []sdk.Property{sdk.LabelStates, sdk.Grid}}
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
	g.Edges = energy.GridEdges(sdk.Make[energy.Edge](c, g.Nodes*s.Neighbours/2)[:0], on.Cols(), on.Rows(), s.Neighbours)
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
