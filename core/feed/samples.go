package feed

import (
	"context"
	"errors"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/raster"
)

// A Draw is the cells that a pass samples. Only their number is settled
// beforehand, so that each piece's can be chosen and handed over in turn.
type Draw[E comparable] struct {
	Pieces []Piece[E]
	Sizes  []int // how many cells each piece gives
	// Lattice has the size of the cells, which is that of the finest input's, and no frame.
	Lattice raster.Lattice
	// Choose returns the i-th piece's cells, ascending, and a batch with their Labels and Images.
	Choose func(i int) ([]int32, remote.Batch, error)
}

func (f *Feeder[E]) samples(ctx context.Context, from Source[E], pieces []Piece[E], how *protocol.Sampling, random *rand.Rand) iter.Seq2[remote.Batch, error] {
	if len(f.Inputs) == 0 {
		return failure(errors.New("a stage asked for samples, but has no input to sample"))
	}
	finest, _ := raster.Finest(f.Inputs)
	cell, seed := cellSize{finest.Cell, finest.CellDepth}, random.Uint64()
	anyCell := how.Unlabelled || f.Unsupervised
	counts, err := f.candidates(from, pieces, cell, anyCell)
	if err != nil {
		return failure(err)
	}
	pieces, shares := allot(pieces, counts, int(how.Count), how.Balance, random)

	places := map[E]int32{}
	for i, whole := range from.Images() {
		places[whole.Example] = int32(i)
	}
	draw := Draw[E]{Pieces: pieces, Lattice: cell.over(raster.Frame{})}
	for _, share := range shares {
		draw.Sizes = append(draw.Sizes, sum(share.gives))
	}
	draw.Choose = func(i int) (cells []int32, batch remote.Batch, err error) {
		mask, err := from.Mask(pieces[i])
		if err != nil {
			return nil, batch, err
		}
		labels := cell.labelsOf(mask)
		classes := labels
		if anyCell {
			classes, err = usableCells(from, pieces[i], cell)
			if err != nil {
				return nil, batch, err
			}
		}
		cells = shares[i].choose(classes, rand.New(rand.NewPCG(seed, uint64(i))))
		batch.Labels, batch.Images = make([]uint8, len(cells)), slices.Repeat([]int32{places[pieces[i].Example]}, len(cells))
		for at, chosen := range cells {
			batch.Labels[at] = labels[chosen]
		}
		return cells, batch, nil
	}
	return func(yield func(remote.Batch, error) bool) {
		total := sum(draw.Sizes)
		for batch, err := range from.Samples(ctx, draw) {
			batch.Total = total
			if !yield(batch, err) {
				return
			}
		}
	}
}

// candidates counts the cells that each piece could give: by class, or as one class if any cell will do.
func (f *Feeder[E]) candidates(from Source[E], pieces []Piece[E], cell cellSize, anyCell bool) ([][]int, error) {
	if !anyCell {
		return f.classCounts(from, pieces, cell)
	}
	return f.countEach(pieces, func(p Piece[E]) ([]int, error) {
		usable, err := usableCells(from, p, cell)
		return histogram(usable, 1), err
	})
}

// usableCells has 0 for each cell of the piece's core that holds data, and Ignored for the others.
func usableCells[E comparable](from Source[E], p Piece[E], cell cellSize) ([]uint8, error) {
	valid, err := from.Valid(p)
	if err != nil {
		return nil, err
	}
	if valid == nil && p.Core == p.Frame.Box() {
		return make([]uint8, cell.over(p.Frame).Cells()), nil
	}
	usable := raster.Mask{Frame: p.Frame, Labels: make([]uint8, p.Frame.Pixels())}
	Void(usable.Labels, valid)
	KeepCore(usable, p.Core)
	return cell.labelsOf(usable), nil
}

// Void sets the labels of pixels without data to Ignored.
func Void(labels, valid []uint8) {
	for pixel, hasData := range valid {
		if hasData == 0 {
			labels[pixel] = raster.Ignored
		}
	}
}

// KeepCore sets the labels outside a box to Ignored.
func KeepCore(mask raster.Mask, core raster.Box) {
	ignored := noLabels(raster.WholeFrame(mask.Width, 1))
	for line := range mask.Slices() * mask.Height {
		y, z := mask.Y+line%mask.Height, mask.Z+line/mask.Height
		row := mask.Labels[line*mask.Width:][:mask.Width]
		if y < core.Min.Y || y >= core.Max.Y || z < core.Min.Z || z >= core.Max.Z {
			copy(row, ignored)
			continue
		}
		copy(row[:core.Min.X-mask.X], ignored)
		copy(row[core.Max.X-mask.X:], ignored)
	}
}
