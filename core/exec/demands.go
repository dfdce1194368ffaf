package exec

import (
	"slices"

	"github.com/potts/potts/core/feed"
	"github.com/potts/potts/core/plan"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/arena"
	"github.com/potts/potts/sdk/raster"
)

// globalReach is the context given to a solver, or to any stage that would see
// the whole image if it could. Its influence fades well within that.
const globalReach = 32

// Demands is what computing the targets asks of a tile.
func (p *Program) Demands(targets []*Node) plan.Demands {
	order := inOrder(targets, nil)
	d := plan.Demands{BytesPerPixel: footprint(order), Align: max(p.Pipeline.Score.Cell, 1), AlignZ: 1}
	reach, reachZ := map[*Node]int{}, map[*Node]int{}
	for _, n := range order {
		c, calls := n.operation.(call)
		cell, cellDepth := max(n.shape.Cell, 1), max(n.shape.CellDepth, 1)
		d.Volumes, d.OneSlice = d.Volumes || n.deep, d.OneSlice || c.sources.OneSlice
		if calls {
			d.Align, d.AlignZ = feed.LCM(d.Align, max(int(c.Traits.Align), 1)), feed.LCM(d.AlignZ, max(int(c.Traits.AlignZ), 1))
		}
		if n.coversImage() {
			continue // see [Program.Survey]
		}
		d.AlignZ = feed.LCM(d.AlignZ, cellDepth)
		if calls && c.Step.Kind == protocol.Kind_KIND_GRAPH {
			d.Align = feed.LCM(d.Align, cell)
		} else {
			d.Cells = append(d.Cells, cell)
		}
		for _, input := range n.inputs {
			reach[n], reachZ[n] = max(reach[n], reach[input]), max(reachZ[n], reachZ[input])
		}
		if calls {
			reach[n] += c.reach(c.Traits.Reach) + n.shape.Cell
			if slices.Contains(n.inputs, p.image) {
				d.ImageReach = max(d.ImageReach, c.reach(c.Traits.Reach)+n.shape.Cell)
			}
			d.Global = d.Global || c.Traits.Reach >= raster.WholeImage && c.Step.Kind != protocol.Kind_KIND_SOLVER
			d.WholeOnly = d.WholeOnly || c.Traits.Reach >= raster.WholeImage && c.Traits.Form == protocol.Form_FORM_SET_LABELS
		}
		if calls && c.Traits.Volumes && !c.sources.OneSlice {
			reachZ[n] += c.reach(c.Traits.ReachZ) + cellDepth - 1
		}
		d.Reach, d.ReachZ = max(d.Reach, reach[n]), max(d.ReachZ, reachZ[n])
	}
	return d
}

func (c call) reach(declared int32) int {
	if declared >= raster.WholeImage || c.Step.Kind == protocol.Kind_KIND_SOLVER {
		return globalReach
	}
	return int(declared)
}

// scratchPerPixel converts a solver's scratch, which is for each node, by the area of its graph's nodes.
func (c call) scratchPerPixel() float64 {
	if c.Step.Kind != protocol.Kind_KIND_SOLVER {
		return c.Traits.Scratch
	}
	graph, _ := c.sources.Graph.operation.(call)
	cell := c.sources.Graph.shape.Cell
	if area := max(cell*cell, int(graph.Traits.NodeArea)); area > 0 {
		return (c.Traits.Scratch + c.scratchForSets()) / float64(area)
	}
	return 0 // regions are few
}

// scratchForSets is the further node table that a solver is allowed if it has terms over sets, in bytes for each node.
func (c call) scratchForSets() float64 {
	for _, term := range c.sources.Terms {
		if potential, ok := term.operation.(call); ok && energy.Form(potential.Traits.Form).OverSets() {
			return float64(arena.SizeOf[float32]() * len(c.Remote.Classes))
		}
	}
	return 0
}

// footprint estimates the most bytes for each pixel that computing the nodes, in order,
// holds at once. A stage that declares no scratch is taken to need as much as its output.
func footprint(order []*Node) float64 {
	lastRead := map[*Node]int{}
	for i, n := range order {
		for _, input := range n.inputs {
			lastRead[input] = i
		}
	}
	held, peak := 0.0, 0.01
	for i, n := range order {
		size := n.Shape().BytesPerPixel
		scratch := size
		if c, calls := n.operation.(call); calls && c.Traits.Scratch > 0 {
			scratch = c.scratchPerPixel()
		}
		held += size
		peak = max(peak, held+scratch)
		for at, input := range n.inputs {
			if lastRead[input] == i && !n.varies && slices.Contains(order[:i], input) && slices.Index(n.inputs, input) == at {
				held -= input.Shape().BytesPerPixel
			}
		}
	}
	return peak
}
