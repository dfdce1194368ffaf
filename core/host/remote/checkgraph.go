package remote

import (
	"errors"
	"fmt"
	"slices"

	"github.com/potts/potts/sdk/energy"
)

func checkGraph(g *energy.Graph, classes int, training bool) error {
	if g.Nodes < 1 || g.Classes != classes {
		return fmt.Errorf("its graph has the wrong shape: %d nodes and %d classes, for data with %d", g.Nodes, g.Classes, classes)
	}
	if g.First != nil {
		rising := len(g.First) == g.Nodes+1 && g.First[0] == 0
		for node := 0; rising && node < g.Nodes; node++ {
			rising = g.States(node) > 0
		}
		if !rising || g.Painting == nil {
			return errors.New("its graph's First must start at 0, give each node a state, and come with a Painting")
		}
	}
	nodes := uint32(g.Nodes)
	for i, e := range g.Edges {
		if uint32(e.From) >= nodes || uint32(e.To) >= nodes || e.From == e.To {
			return fmt.Errorf("its graph's edge %d joins nodes %d and %d, of %d", i, e.From, e.To, g.Nodes)
		}
	}
	if err := checkPixels(g); err != nil || !training {
		return err
	}
	if g.Loss != nil {
		if err := checkLength("Loss", len(g.Loss), g.Length(energy.NodeTable)); err != nil {
			return err
		}
	}
	return errors.Join(
		checkStates("Truth", g, g.Truth, energy.Unknown),
		checkLength("Weights", len(g.Weights), g.Nodes), checkValues("Weights", g.Weights, 0),
	)
}

// checkPixels makes sure that any states of the graph can be turned into pixels.
func checkPixels(g *energy.Graph) error {
	switch {
	case g.Cell > 0 && g.Regions == nil && g.Painting == nil:
		on := g.Lattice()
		if edges, ok := energy.CountLatticeEdges(on, g.Neighbours); !ok || g.CellDepth < 0 || g.Nodes != on.Cells() || len(g.Edges) != edges {
			return fmt.Errorf("its graph has the wrong shape for a grid of %d×%d×%d cells: %d nodes, %d edges and %d neighbours",
				on.Cols(), on.Rows(), on.Layers(), g.Nodes, len(g.Edges), g.Neighbours)
		}
	case g.Cell == 0 && g.Regions != nil && g.Painting == nil:
		if slices.ContainsFunc(g.Regions, func(node int32) bool { return node < 0 || int(node) >= g.Nodes }) {
			return errors.New("its graph's Regions name a node that it lacks")
		}
		return checkLength("Regions", len(g.Regions), g.Pixels())
	case g.Cell == 0 && g.Regions == nil && g.Painting != nil:
		return checkPainting(g, g.Painting)
	default:
		return errors.New("its graph must set exactly one of Cell, Regions and Painting")
	}
	return nil
}

func checkPainting(g *energy.Graph, p *energy.Painting) error {
	const mostRegions = 256 // a stencil's cells are bytes
	if p.Regions < 1 || p.Regions > mostRegions || min(p.Width, p.Height) < 1 || p.Depth < 0 ||
		p.Width*p.Height > len(p.Stencils) || p.Count() == 0 || int(slices.Max(p.Stencils)) >= p.Regions {
		return fmt.Errorf("its graph's stencils must have a size, and use only its %d regions", p.Regions)
	}
	if err := errors.Join(checkLength("Boxes", len(p.Boxes), g.Nodes), checkLength("States", len(p.States), g.Offset(g.Nodes)*(1+p.Regions))); err != nil {
		return err
	}
	within := func(low, high int32, length int) bool { return 0 <= low && low <= high && int(high) <= length }
	for node, b := range p.Boxes {
		if !within(b.Left, b.Right, g.Width) || !within(b.Top, b.Bottom, g.Height) || !within(b.Front, b.Back, g.Slices()) {
			return fmt.Errorf("its graph's box %d lies outside the image", node)
		}
	}
	stencils := p.Count()
	for i := range g.Offset(g.Nodes) {
		if stencil, classes := p.State(i); int(stencil) >= stencils || int(slices.Max(classes)) >= g.Classes {
			return fmt.Errorf("its graph's state %d names a stencil or class that does not exist", i)
		}
	}
	return nil
}
