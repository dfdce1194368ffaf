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
		if !rising || g.Parts == nil {
			return errors.New("its graph's First must start at 0, give each node a state, and come with Parts")
		}
	}
	nodes := uint32(g.Nodes)
	for i, e := range g.Edges {
		if uint32(e.From) >= nodes || uint32(e.To) >= nodes || e.From == e.To {
			return fmt.Errorf("its graph's edge %d joins nodes %d and %d, of %d", i, e.From, e.To, g.Nodes)
		}
	}
	if err := checkPainting(g); err != nil || !training {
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

// checkPainting makes sure that any states of the graph can be turned into pixels.
func checkPainting(g *energy.Graph) error {
	switch {
	case g.Cell > 0 && g.Regions == nil && g.Parts == nil:
		cols, rows := g.Lattice().Cols(), g.Lattice().Rows()
		edges := (cols-1)*rows + cols*(rows-1)
		if g.Neighbours == 8 {
			edges += 2 * (cols - 1) * (rows - 1)
		}
		if g.Nodes != cols*rows || len(g.Edges) != edges || g.Neighbours != 4 && g.Neighbours != 8 {
			return fmt.Errorf("its graph has the wrong shape for a %d×%d grid: %d nodes, %d edges and %d neighbours", cols, rows, g.Nodes, len(g.Edges), g.Neighbours)
		}
	case g.Cell == 0 && g.Regions != nil && g.Parts == nil:
		if slices.ContainsFunc(g.Regions, func(node int32) bool { return node < 0 || int(node) >= g.Nodes }) {
			return errors.New("its graph's Regions name a node that it lacks")
		}
		return checkLength("Regions", len(g.Regions), g.Pixels())
	case g.Cell == 0 && g.Regions == nil && g.Parts != nil:
		return checkParts(g, g.Parts)
	default:
		return errors.New("its graph must set exactly one of Cell, Regions and Parts")
	}
	return nil
}

func checkParts(g *energy.Graph, p *energy.Parts) error {
	if err := errors.Join(checkLength("Boxes", len(p.Boxes), g.Nodes), checkLength("States", len(p.States), g.Offset(g.Nodes))); err != nil {
		return err
	}
	if p.Side < 1 || len(p.Templates) == 0 || slices.Max(p.Templates) >= energy.MaxParts {
		return fmt.Errorf("its graph's templates must have a side and at most %d parts", energy.MaxParts)
	}
	for node, b := range p.Boxes {
		if b.Left < 0 || b.Top < 0 || b.Left > b.Right || b.Top > b.Bottom || int(b.Right) > g.Width || int(b.Bottom) > g.Height {
			return fmt.Errorf("its graph's box %d lies outside the image", node)
		}
	}
	templates := len(p.Templates) / (p.Side * p.Side)
	for i, state := range p.States {
		if int(state.Template) >= templates || int(slices.Max(state.Classes[:])) >= g.Classes {
			return fmt.Errorf("its graph's state %d names a template or class that does not exist", i)
		}
	}
	return nil
}
