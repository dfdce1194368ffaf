package exec

import (
	"context"

	"github.com/potts/potts/core/dataset"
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
	// OfImage is the fold of an image that lies wholly in one, or [plan.NoFold] if it is not in the split.
	OfImage(*dataset.Example) (fold int, whole bool)
	// OfPixels has the fold of each pixel in one slice of a piece, whose image lies in several.
	OfPixels(Piece) []uint8
}

// heldOut gives each cell the output of a classifier that never saw it. Its first input
// is the classifier as fitted on the whole split, and the others as fitted without each fold.
type heldOut struct{ Folding }

// inputWithout is the place of the input that has not seen a fold.
func inputWithout(fold int) int { return fold - plan.NoFold }

// reads reports whether the output for a piece needs one of the inputs.
func (h heldOut) reads(p Piece, input int) bool {
	if fold, whole := h.OfImage(p.Example); whole {
		return input == inputWithout(fold)
	}
	return input != inputWithout(plan.NoFold)
}

func (h heldOut) compute(_ context.Context, b *Batch, n *Node, which []int, scope *arena.Scope) ([]wire.Value, error) {
	return eachField(which, func(i int) (raster.Field, error) {
		if fold, whole := h.OfImage(b.Pieces[i].Example); whole {
			return copyField(scope, *b.Value(n.inputs[inputWithout(fold)], i).Field)
		}
		var without []*raster.Field
		for _, input := range n.inputs[inputWithout(0):] {
			without = append(without, b.Value(input, i).Field)
		}
		out, err := copyField(scope, *without[0])
		if err != nil {
			return out, err
		}
		folds, cols, rows := h.OfPixels(b.Pieces[i]), out.Cols(), out.Rows()
		for line := range out.Cells() / cols {
			middles := folds[min(line%rows*out.Cell+out.Cell/2, out.Height-1)*out.Width:]
			for col := range cols {
				if fold := middles[min(col*out.Cell+out.Cell/2, out.Width-1)]; fold > 0 {
					at := (line*cols + col) * out.Channels
					copy(out.Data[at:at+out.Channels], without[fold].Data[at:])
				}
			}
		}
		return out, nil
	})
}
