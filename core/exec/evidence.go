package exec

import (
	"context"
	"maps"
	"slices"

	"github.com/potts/potts/sdk/protocol/arena"
	"github.com/potts/potts/sdk/raster"
)

// A random field may have to see a whole image, while the fields that it reads need not. Those
// take most of the memory, so a small budget computes them in parts and stitches them together.

// Evidence lists the fields that the targets' graph, potentials and solver read, but for the image and whole-image fields.
func (p *Program) Evidence(targets []*Node) (fields []*Node) {
	for _, n := range inOrder(targets, nil) {
		if c, calls := n.operation.(call); !calls || isField(c.Step) {
			continue
		}
		for _, input := range append(slices.Clone(n.Sources().Fields), n.Sources().start) {
			if input != nil && input != p.image && !input.coversImage() && !slices.Contains(fields, input) {
				fields = append(fields, input)
			}
		}
	}
	return fields
}

// BytesAbove is the memory for each pixel that the evidence takes, and that computing the targets from it takes.
func BytesAbove(evidence, targets []*Node) (held, computing float64) {
	for _, n := range evidence {
		held += n.Shape().BytesPerPixel
	}
	return held, footprint(inOrder(targets, func(n *Node) bool { return slices.Contains(evidence, n) || n.coversImage() }))
}

// Stitch computes the pass's targets on pieces that cover a frame. It returns them whole, beside what the pass was given.
func (p *Program) Stitch(ctx context.Context, pass Pass, whole raster.Frame, scope *arena.Scope) (map[*Node]raster.Field, error) {
	fields, err := p.assemble(ctx, pass, Stitched(whole, pass.Pieces), scope)
	if err == nil {
		maps.Copy(fields, pass.Given)
	}
	return fields, err
}
