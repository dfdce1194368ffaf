package feed

import (
	"context"
	"iter"
	"slices"

	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

// Computed is a source of examples whose inputs are already there. They cannot
// be turned or zoomed, so its feeder must have StoredView. A piece's Example is an index.
type Computed []wire.Example

// Images has the whole view of each example.
func (c Computed) Images() []Piece[int] {
	images := make([]Piece[int], len(c))
	for i, e := range c {
		images[i] = Piece[int]{i, Whole(e.Frame)}
	}
	return images
}

// Tiles leaves each example whole.
func (Computed) Tiles(whole Piece[int]) []Piece[int] { return []Piece[int]{whole} }

// Mask is the example's mask.
func (c Computed) Mask(p Piece[int]) (raster.Mask, error) {
	return raster.Mask{Frame: p.Frame, Labels: c[p.Example].Mask}, nil
}

// Valid is the example's validity.
func (c Computed) Valid(p Piece[int]) ([]uint8, error) { return c[p.Example].Valid, nil }

// Examples yields two at a time, so that a stage meets both several batches and several examples in one.
func (c Computed) Examples(_ context.Context, pieces []Piece[int], withInputs bool) iter.Seq2[[]wire.Example, error] {
	return func(yield func([]wire.Example, error) bool) {
		for pair := range slices.Chunk(pieces, 2) {
			var batch []wire.Example
			for _, p := range pair {
				e := c[p.Example]
				if !withInputs {
					e.Inputs = nil
				}
				batch = append(batch, e)
			}
			if !yield(batch, nil) {
				return
			}
		}
	}
}

// Samples yields a batch for each piece.
func (c Computed) Samples(_ context.Context, draw Draw[int]) iter.Seq2[remote.Batch, error] {
	return func(yield func(remote.Batch, error) bool) {
		for i, p := range draw.Pieces {
			cells, batch, err := draw.Choose(i)
			joined := raster.Join(c[p.Example].Inputs)
			for _, cell := range cells {
				batch.Values = append(batch.Values, joined.Vector(int(cell))...)
			}
			if !yield(batch, err) {
				return
			}
		}
	}
}
