package exec

import (
	"context"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/model"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/core/reader"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/raster"
)

// A Probe is the corner of one image, on which each step is tried once to learn the shape of its output.
type Probe struct {
	batch *Batch
	// pixels is the area that the graph and its terms stand for. A hierarchy is as
	// large on this corner as on the image that its depth is meant for.
	pixels int
}

// ProbeSide is the width and height of that corner.
const ProbeSide = 256

// NewProbe returns a probe of an example, which must be released.
func (p *Program) NewProbe(e *dataset.Example, keep *Keeping) *Probe {
	corner := reader.Whole(e)
	corner.View = corner.Cut(raster.Rect(0, 0, ProbeSide, ProbeSide), raster.Point{})
	return &Probe{p.newBatch(&Pass{Pieces: []Piece{corner}, Keep: keep, KeepAll: true}, 0, 1), corner.Frame.Pixels()}
}

// Bytes is the memory that its values take.
func (probe *Probe) Bytes() (bytes int) {
	for _, scope := range probe.batch.scopes {
		bytes += scope.Size()
	}
	return bytes
}

// Release frees its values.
func (probe *Probe) Release() { probe.batch.release() }

// Measure sets the shape of the step that was added last.
func (probe *Probe) Measure(ctx context.Context, step *pipeline.Step) error {
	p := probe.batch.program
	fitted, n := p.Step(step), p.Output(step, Variant{})
	if step.Kind == protocol.Kind_KIND_SOLVER {
		for _, input := range append(n.Sources().Terms, n.Sources().Graph) {
			fitted.Shape.BytesPerPixel += 2 * input.shape.BytesPerPixel
		}
		return nil
	}
	if err := probe.batch.evaluate(ctx, []*Node{n}); err != nil {
		return err
	}
	perPixel := func(words int) float64 { return float64(4*words) / float64(probe.pixels) }
	switch value := probe.batch.Value(n, 0); {
	case value.Field != nil:
		f := value.Field
		perCell := float64(4 * f.Channels)
		fitted.Shape = model.Shape{Cell: f.Cell, CellDepth: f.CellDepth, Channels: f.Channels, BytesPerPixel: perCell / float64(f.Cell) / float64(f.Cell) / float64(f.CellSlices())}
	case value.Graph != nil:
		g := value.Graph
		probe.pixels = max(probe.pixels, int(fitted.Traits.NodeArea)*g.Nodes)
		fitted.Shape = model.Shape{Cell: g.Cell, CellDepth: g.CellDepth, BytesPerPixel: perPixel(2*len(g.Edges) + len(g.Regions) + 2*g.Nodes)}
	default:
		words := len(value.Term.Values) + len(value.Term.Points)
		if sets := value.Term.Sets; sets != nil {
			words += len(sets.Nodes) + len(sets.Weights)
		}
		fitted.Shape = model.Shape{BytesPerPixel: perPixel(words)}
	}
	return nil
}
