package exec

import (
	"context"
	"slices"

	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

// Survey computes, for an image that is cut into tiles, the fields beneath the
// pass's targets that have one cell an image. Left to itself each tile would get
// its own, and seams would show. The pass's pieces are windows of one size spread
// over the image, which their stages see as one tall image. The result is for [Pass].Given.
func (p *Program) Survey(ctx context.Context, windows Pass) (map[*Node]raster.Field, error) {
	settled, targets := map[*Node]raster.Field{}, windows.Targets
	for {
		next := nextToSurvey(targets, settled)
		if next == nil {
			return settled, nil
		}
		windows.Given, windows.Targets = settled, localInputs(next)
		mosaics, err := p.mosaics(ctx, windows)
		if err != nil {
			return nil, err
		}
		tall := windows.Pieces[0]
		tall.Frame = mosaics[windows.Targets[0]].Frame
		tall.Core = tall.Frame.Box()
		for n, field := range settled {
			mosaics[n] = field
		}
		err = p.Each(ctx, Pass{Pieces: []Piece{tall}, Targets: next, Parameters: windows.Parameters, Given: mosaics}, func(ctx context.Context, b *Batch) error {
			b.valid[0] = func() ([]uint8, error) { return nil, nil } // no file has this frame
			if err := b.Evaluate(ctx); err != nil {
				return err
			}
			for _, n := range next {
				field := *b.Value(n, 0).Field
				field.Data = slices.Clone(field.Data)
				settled[n] = field
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
}

// nextToSurvey lists the unsettled whole-image nodes that read local fields, none of which waits for another such node.
func nextToSurvey(targets []*Node, settled map[*Node]raster.Field) []*Node {
	var next []*Node
	waits := map[*Node]bool{}
	for _, n := range inOrder(targets, isIn(settled)) {
		waits[n] = slices.ContainsFunc(n.inputs, func(input *Node) bool { return waits[input] })
		if !waits[n] && n.coversImage() && slices.ContainsFunc(n.inputs, func(input *Node) bool { return !input.coversImage() }) {
			next, waits[n] = append(next, n), true
		}
	}
	return next
}

func isIn(fields map[*Node]raster.Field) func(*Node) bool {
	return func(n *Node) bool {
		_, ok := fields[n]
		return ok
	}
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

// mosaics computes the pass's targets on its pieces, and lays each target's fields one below another.
func (p *Program) mosaics(ctx context.Context, pass Pass) (map[*Node]raster.Field, error) {
	first, count := pass.Pieces[0].Frame, len(pass.Pieces)
	tall := first
	tall.X, tall.Y, tall.ImageWidth = 0, 0, first.Width
	tall.Height, tall.ImageHeight = count*first.Height, count*first.Height
	mosaics := map[*Node]raster.Field{}
	for _, n := range pass.Targets {
		shape := n.Shape().Field()
		shape.Frame = tall
		mosaics[n] = raster.NewField(shape.Lattice, shape.Channels)
	}
	return mosaics, p.Each(ctx, pass, func(ctx context.Context, b *Batch) error {
		if err := b.Evaluate(ctx); err != nil {
			return err
		}
		for n, mosaic := range mosaics {
			for i := range b.Pieces {
				paste(mosaic, b.Value(n, i), b.First+i)
			}
		}
		return nil
	})
}

// paste copies the i-th window into a mosaic. Where its height is no multiple of
// the cells', the last windows' rows are more than the mosaic has, and are left out.
func paste(mosaic raster.Field, window wire.Value, i int) {
	for z := range mosaic.Slices() {
		into, from := mosaic.Slice(z).Data, window.Field.Slice(z).Data
		copy(into[min(i*len(from), len(into)):], from)
	}
}
