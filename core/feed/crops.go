package feed

import (
	"context"
	"errors"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

// cropsPerBatch bounds the memory that crops take, however many one image gives.
const cropsPerBatch = 16

// crops draws labelled pixels as samples are drawn, and cuts a crop around each.
// A piece's inputs are computed once for all its crops.
func (f *Feeder[E]) crops(ctx context.Context, from Source[E], pieces []Piece[E], how *protocol.Crops, random *rand.Rand) iter.Seq2[remote.Batch, error] {
	size := raster.Point{X: int(how.Width), Y: int(how.Height), Z: max(int(how.Depth), 1)}
	if how.Count < 1 || size.X < 1 || size.Y < 1 || f.Unsupervised {
		return failure(errors.New("a stage that asks for crops must give their count, width and height, and may not be unsupervised"))
	}
	if f.Flat {
		size.Z = 1
	}
	seed := random.Uint64()
	counts, err := f.classCounts(from, pieces, pixelCells)
	if err != nil {
		return failure(err)
	}
	pieces, shares := allot(pieces, counts, int(how.Count), how.Balance, random)
	return func(yield func(remote.Batch, error) bool) {
		done := 0
		for examples, err := range from.Examples(ctx, pieces, true) {
			if err != nil {
				yield(remote.Batch{}, err)
				return
			}
			for _, e := range examples {
				centres := shares[done].choose(e.Mask, rand.New(rand.NewPCG(seed, uint64(done))))
				done++
				for some := range slices.Chunk(centres, cropsPerBatch) {
					var batch remote.Batch
					for _, centre := range some {
						batch.Examples = append(batch.Examples, crop(e, boxAround(e, int(centre), size)))
					}
					if !yield(batch, nil) {
						return
					}
				}
			}
		}
	}
}

// boxAround is a box within the example's frame that holds a pixel, near its
// middle if it can. It starts where a cell of every input starts, so the frame's far edges may cut it short.
func boxAround(e wire.Example, pixel int, size raster.Point) raster.Box {
	align := raster.Point{X: 1, Z: 1}
	for _, input := range e.Inputs {
		if input.Cell != raster.WholeImage {
			align.X = LCM(align.X, input.Cell)
		}
		if input.CellDepth != raster.WholeImage {
			align.Z = LCM(align.Z, max(input.CellDepth, 1))
		}
	}
	span := func(origin, length, at, size, align int) (from, to int) {
		from = max(min(at-size/2, length-size), 0) / align * align
		for from+size <= at { // rounding down has left the pixel out
			from += align
		}
		return origin + from, origin + min(from+size, length)
	}
	var box raster.Box
	frame := e.Frame
	box.Min.X, box.Max.X = span(frame.X, frame.Width, pixel%frame.Width, max(size.X, align.X), align.X)
	box.Min.Y, box.Max.Y = span(frame.Y, frame.Height, pixel/frame.Width%frame.Height, max(size.Y, align.X), align.X)
	box.Min.Z, box.Max.Z = span(frame.Z, frame.Slices(), pixel/frame.Width/frame.Height, max(size.Z, align.Z), align.Z)
	return box
}

// crop copies a box of an example. It has no graph.
func crop(e wire.Example, box raster.Box) wire.Example {
	pixels := raster.Lattice{Frame: e.Frame, Cell: 1}
	part := wire.Example{Name: e.Name, Path: e.Path, Seed: e.Seed, Frame: e.Frame.WithBox(box), Mask: Crop(e.Mask, pixels, 1, box)}
	if e.Valid != nil {
		part.Valid = Crop(e.Valid, pixels, 1, box)
	}
	for _, input := range e.Inputs {
		input.Data = Crop(input.Data, input.Lattice, input.Channels, box)
		input.Frame = part.Frame
		part.Inputs = append(part.Inputs, input)
	}
	return part
}

// Crop copies the cells of a box, which starts where a cell does, from values that have n for each cell of a lattice.
func Crop[T any](values []T, on raster.Lattice, n int, box raster.Box) []T {
	part := on
	part.Frame = on.WithBox(box)
	col, row, layer := (box.Min.X-on.X)/on.Cell, (box.Min.Y-on.Y)/on.Cell, (box.Min.Z-on.Z)/max(on.CellDepth, 1)
	cropped := make([]T, 0, part.Cells()*n)
	for line := range part.Cells() / part.Cols() {
		first := ((layer+line/part.Rows())*on.Rows()+row+line%part.Rows())*on.Cols() + col
		cropped = append(cropped, values[first*n:][:part.Cols()*n]...)
	}
	return cropped
}

// LCM is the least common multiple of two cell sizes.
func LCM(a, b int) int {
	product := a * b
	for b != 0 {
		a, b = b, a%b
	}
	return product / a
}
