package exec

import (
	"context"
	"maps"
	"slices"

	"github.com/potts/potts/sdk/protocol/arena"
	"github.com/potts/potts/sdk/raster"
)

// A Mosaic is an image that is put together from the cores of a pass's pieces.
type Mosaic struct {
	Frame   raster.Frame
	Corners []raster.Point // where each core goes, within a slice
}

// Stitched is the mosaic of pieces that cover their image, each in its own place.
func Stitched(whole raster.Frame, pieces []Piece) Mosaic {
	m := Mosaic{Frame: whole}
	for _, p := range pieces {
		m.Corners = append(m.Corners, p.Core.Min)
	}
	return m
}

// Stacked is the mosaic of windows of one size, each below the last.
func Stacked(windows []Piece) Mosaic {
	m := Mosaic{Frame: windows[0].Frame}
	for i := range windows {
		m.Corners = append(m.Corners, raster.Point{Y: i * m.Frame.Height})
	}
	m.Frame.X, m.Frame.Y, m.Frame.Height = 0, 0, len(windows)*m.Frame.Height
	m.Frame.ImageWidth, m.Frame.ImageHeight = m.Frame.Width, m.Frame.Height
	return m
}

// Survey computes, for an image that is cut up, the fields beneath the pass's targets
// that have one cell an image. Left to itself each piece would get its own, and seams
// would show. Their stages see the mosaic as one image. The result is for [Pass].Given.
func (p *Program) Survey(ctx context.Context, pass Pass, mosaic Mosaic) (map[*Node]raster.Field, error) {
	settled, targets := map[*Node]raster.Field{}, pass.Targets
	pass.Given = settled
	for next := nextToSurvey(targets, settled); next != nil; next = nextToSurvey(targets, settled) {
		if err := p.settle(ctx, pass, mosaic, next); err != nil {
			return nil, err
		}
	}
	return settled, nil
}

// SurveyBytes is the memory that a survey of the targets holds for each pixel of its mosaic.
func SurveyBytes(targets []*Node) (bytes float64) {
	for _, n := range localInputs(slices.DeleteFunc(inOrder(targets, nil), func(n *Node) bool { return !n.coversImage() })) {
		bytes += n.Shape().BytesPerPixel
	}
	return bytes
}

// settle adds some whole-image nodes to those that the pass is given.
func (p *Program) settle(ctx context.Context, pass Pass, mosaic Mosaic, nodes []*Node) error {
	scope := p.Host.Arena().NewScope()
	defer scope.Release()
	pass.Targets = localInputs(nodes)
	inputs, err := p.assemble(ctx, pass, mosaic, scope)
	if err != nil {
		return err
	}
	maps.Copy(inputs, pass.Given)
	whole := pass.Pieces[0]
	whole.Frame, whole.Core = mosaic.Frame, mosaic.Frame.Box()
	return p.Each(ctx, Pass{Pieces: []Piece{whole}, Targets: nodes, Parameters: pass.Parameters, Given: inputs}, func(ctx context.Context, b *Batch) error {
		if mosaic.Frame.ImageBox() != whole.Example.Box() {
			b.valid[0] = func() ([]uint8, error) { return nil, nil } // no file has this frame
		}
		if err := b.Evaluate(ctx); err != nil {
			return err
		}
		for _, n := range nodes {
			field := *b.Value(n, 0).Field
			field.Data = slices.Clone(field.Data)
			pass.Given[n] = field
		}
		return nil
	})
}

// nextToSurvey lists the unsettled whole-image nodes that read local fields, none of which waits for another such node.
func nextToSurvey(targets []*Node, settled map[*Node]raster.Field) []*Node {
	isSettled := func(n *Node) bool {
		_, ok := settled[n]
		return ok
	}
	var next []*Node
	waits := map[*Node]bool{}
	for _, n := range inOrder(targets, isSettled) {
		waits[n] = slices.ContainsFunc(n.inputs, func(input *Node) bool { return waits[input] })
		if !waits[n] && n.coversImage() && localInputs([]*Node{n}) != nil {
			next, waits[n] = append(next, n), true
		}
	}
	return next
}

func localInputs(nodes []*Node) []*Node {
	var inputs []*Node
	for _, n := range nodes {
		for _, input := range n.inputs {
			if !input.coversImage() && !slices.Contains(inputs, input) {
				inputs = append(inputs, input)
			}
		}
	}
	return inputs
}

// assemble computes the pass's targets on its pieces, and returns the mosaic of each.
func (p *Program) assemble(ctx context.Context, pass Pass, mosaic Mosaic, scope *arena.Scope) (map[*Node]raster.Field, error) {
	fields := map[*Node]raster.Field{}
	for _, n := range pass.Targets {
		shape := n.Shape().Field()
		shape.Frame = mosaic.Frame
		var err error
		fields[n], err = zerosLike(scope, shape)
		if err != nil {
			return nil, err
		}
	}
	return fields, p.Each(ctx, pass, func(ctx context.Context, b *Batch) error {
		if err := b.Evaluate(ctx); err != nil {
			return err
		}
		for n, field := range fields {
			for i, piece := range b.Pieces {
				for z := range field.Slices() {
					paste(field.Slice(z), mosaic.Corners[b.First+i], b.Value(n, i).Field.Slice(z), piece.Core)
				}
			}
		}
		return nil
	})
}

// paste fills the cells of a mosaic that start within a core's place, each from the cell of the core's field that is there.
func paste(mosaic raster.Field, corner raster.Point, field raster.Field, core raster.Box) {
	cell := field.Cell
	firstFrom := func(pixel int) int { return (pixel + cell - 1) / cell }
	for row := firstFrom(corner.Y); row < firstFrom(corner.Y+core.Height()); row++ {
		from := field.Row((row*cell - corner.Y + core.Min.Y - field.Y) / cell)
		first, end := firstFrom(corner.X), firstFrom(corner.X+core.Width())
		copy(mosaic.Row(row)[first*field.Channels:end*field.Channels], from[(first*cell-corner.X+core.Min.X-field.X)/cell*field.Channels:])
	}
}
