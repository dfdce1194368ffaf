package exec

import (
	"context"

	"github.com/potts/potts/core/plan"
	"github.com/potts/potts/sdk/protocol/arena"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

// This file has the operations on fields that the host does itself.

// newField returns a field in shared memory, not cleared.
func newField(scope *arena.Scope, on raster.Lattice, channels int) (raster.Field, error) {
	data, err := arena.Make[float32](scope, on.Cells()*channels)
	return raster.Field{Lattice: on, Channels: channels, Data: data}, err
}

func copyField(scope *arena.Scope, from raster.Field) (raster.Field, error) {
	field, err := newField(scope, from.Lattice, from.Channels)
	copy(field.Data, from.Data)
	return field, err
}

// eachField computes a field for each of the listed pieces.
func eachField(which []int, compute func(i int) (raster.Field, error)) ([]wire.Value, error) {
	values := make([]wire.Value, len(which))
	for at, i := range which {
		field, err := compute(i)
		if err != nil {
			return nil, err
		}
		values[at].Field = &field
	}
	return values, nil
}

// readImage gives each piece's pixels.
type readImage struct{}

func (readImage) compute(_ context.Context, b *Batch, n *Node, which []int, scope *arena.Scope) ([]wire.Value, error) {
	defer b.program.Clock.Start(ReadingImages)()
	return eachField(which, func(i int) (raster.Field, error) {
		image, err := b.Image(i)
		if err != nil {
			return raster.Field{}, err
		}
		field, err := newField(scope, raster.Lattice{Frame: b.Pieces[i].Frame, Cell: 1}, n.shape.Channels)
		if err != nil {
			return field, err
		}
		return field, image.Fill(field, b.Pieces[i].View)
	})
}

// pickChannels copies the node's channels from its input.
type pickChannels struct{}

func (pickChannels) compute(_ context.Context, b *Batch, n *Node, which []int, scope *arena.Scope) ([]wire.Value, error) {
	return eachField(which, func(i int) (raster.Field, error) {
		if len(n.picked) == 0 {
			return newField(scope, raster.Lattice{Frame: b.Pieces[i].Frame, Cell: n.shape.Cell, CellDepth: n.shape.CellDepth}, 0)
		}
		in := b.Value(n.inputs[0], i).Field
		out, err := newField(scope, in.Lattice, len(n.picked))
		if err != nil {
			return out, err
		}
		for cell := range in.Cells() {
			from, to := in.Vector(cell), out.Vector(cell)
			for at, channel := range n.picked {
				to[at] = from[channel]
			}
		}
		return out, nil
	})
}

// CoreSlice is the first slice of a piece's core, counted from its frame's.
func CoreSlice(p Piece) int { return p.Core.Min.Z - p.Frame.Z }

// A Folding says which fold each pixel of a split is in.
type Folding interface {
	// At is the fold of a pixel of a piece's frame, or [plan.NoFold] if its image is not in the split.
	At(p Piece, x, y int) int
	// ByImage reports whether all of an image's pixels are in one fold.
	ByImage() bool
}

// heldOut gives each cell the output of a classifier that never saw it. Its first input
// is the classifier as fitted on the whole split, and the others as fitted without each fold.
type heldOut struct{ Folding }

// inputFor is the place of the input that has not seen a pixel.
func (h heldOut) inputFor(p Piece, x, y int) int { return h.At(p, x, y) - plan.NoFold }

// reads reports whether the output for a piece needs one of the inputs.
func (h heldOut) reads(p Piece, input int) bool {
	first := h.inputFor(p, 0, 0)
	return input == first || !h.ByImage() && first > 0 && input > 0
}

func (h heldOut) compute(_ context.Context, b *Batch, n *Node, which []int, scope *arena.Scope) ([]wire.Value, error) {
	return eachField(which, func(i int) (raster.Field, error) {
		unseen := func(x, y int) *raster.Field { return b.Value(n.inputs[h.inputFor(b.Pieces[i], x, y)], i).Field }
		out, err := copyField(scope, *unseen(0, 0))
		if err != nil || h.ByImage() {
			return out, err
		}
		cols, rows := out.Cols(), out.Rows()
		for cell := range out.Cells() {
			x, y := cell%cols*out.Cell+out.Cell/2, cell/cols%rows*out.Cell+out.Cell/2
			copy(out.Vector(cell), unseen(min(x, out.Width-1), min(y, out.Height-1)).Vector(cell))
		}
		return out, nil
	})
}
