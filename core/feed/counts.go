package feed

import (
	"bytes"
	"cmp"
	"slices"
	"sync"

	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

// Counts remembers how many cells of each class a piece has, since every Fit
// asks. The zero value is ready, and safe for concurrent use.
type Counts[E comparable] struct{ known, skipped sync.Map }

type countKey[E comparable] struct {
	piece Piece[E]
	cell  cellSize
}

// A cellSize is a lattice without its frame.
type cellSize struct{ side, depth int }

var pixelCells = cellSize{side: 1}

func (c cellSize) over(frame raster.Frame) raster.Lattice {
	return raster.Lattice{Frame: frame, Cell: c.side, CellDepth: c.depth}
}

// labelsOf gives each cell its commonest class.
func (c cellSize) labelsOf(mask raster.Mask) []uint8 {
	if c.side == 1 && c.depth <= 1 {
		return mask.Labels
	}
	if mask.Slices() > 1 {
		labels, _ := mask.CellLabelsOn(c.over(mask.Frame))
		return labels
	}
	// Among scribbles most rows of cells have no label, and need no vote.
	on := c.over(mask.Frame)
	labels := bytes.Repeat([]uint8{raster.Ignored}, on.Cells())
	for row := range on.Rows() {
		strip := raster.Mask{Frame: raster.WholeFrame(mask.Width, min(c.side, mask.Height-row*c.side))}
		strip.Labels = mask.Labels[row*c.side*mask.Width:][:strip.Pixels()]
		if bytes.Count(strip.Labels, []byte{raster.Ignored}) < len(strip.Labels) {
			voted, _ := strip.CellLabelsOn(c.over(strip.Frame))
			copy(labels[row*on.Cols():], voted)
		}
	}
	return labels
}

// Profile describes the data, as a stage sees it before it asks for any.
func (f *Feeder[E]) Profile() (*protocol.Data, error) {
	data := &protocol.Data{Seed: f.Seed, Bands: int32(f.Bands), Inputs: wire.SendShapes(f.Inputs)}
	var err error
	data.Train, err = f.profile(f.Train)
	if err != nil {
		return nil, err
	}
	data.Validation, err = f.profile(f.Validation)
	return data, err
}

func (f *Feeder[E]) profile(from Source[E]) (*protocol.Split, error) {
	images := from.Images()
	split := &protocol.Split{Images: int32(len(images)), Labelled: make([]int64, f.Classes)}
	if len(images) == 0 {
		return split, nil
	}
	split.Width = int32(median(images, func(f raster.Frame) int { return f.Width }))
	split.Height = int32(median(images, func(f raster.Frame) int { return f.Height }))
	split.Depth = int32(median(images, func(f raster.Frame) int { return f.Depth }))
	bySpacing := slices.SortedStableFunc(slices.Values(images), func(a, b Piece[E]) int { return cmp.Compare(a.Frame.Spacing.X, b.Frame.Spacing.X) })
	split.Spacing = wire.SendSpacing(bySpacing[len(images)/2].Frame.Spacing)
	for _, p := range images {
		split.Pixels += int64(p.Frame.Pixels())
	}
	if f.Unsupervised {
		return split, nil
	}
	counts, err := f.classCounts(from, images, pixelCells)
	if err != nil {
		return nil, err
	}
	for i, count := range counts {
		unlabelled := images[i].Frame.Pixels()
		for class, pixels := range count {
			split.Labelled[class] += int64(pixels)
			unlabelled -= pixels
		}
		if unlabelled > 0 && images[i].Frame.Slices() > 1 {
			skipped, err := f.skippedIn(from, images[i])
			if err != nil {
				return nil, err
			}
			split.Skipped += int64(skipped)
		}
	}
	return split, nil
}

func (f *Feeder[E]) skippedIn(from Source[E], p Piece[E]) (int, error) {
	remembered := cmp.Or(f.Counts, new(Counts[E]))
	if skipped, ok := remembered.skipped.Load(p); ok {
		return skipped.(int), nil
	}
	mask, err := from.Mask(p)
	if err != nil {
		return 0, err
	}
	skipped := Skipped(mask)
	remembered.skipped.Store(p, skipped)
	return skipped, nil
}

func median[E comparable](images []Piece[E], length func(raster.Frame) int) int {
	lengths := make([]int, len(images))
	for i, p := range images {
		lengths[i] = length(p.Frame)
	}
	slices.Sort(lengths)
	return lengths[len(lengths)/2]
}

// classCounts counts each piece's cells by class.
func (f *Feeder[E]) classCounts(from Source[E], pieces []Piece[E], cell cellSize) ([][]int, error) {
	remembered := cmp.Or(f.Counts, new(Counts[E]))
	return f.countEach(pieces, func(p Piece[E]) ([]int, error) {
		key := countKey[E]{p, cell}
		if counts, ok := remembered.known.Load(key); ok {
			return counts.([]int), nil
		}
		mask, err := from.Mask(p)
		if err != nil {
			return nil, err
		}
		counts := histogram(cell.labelsOf(mask), f.Classes)
		remembered.known.Store(key, counts)
		return counts, nil
	})
}

func (f *Feeder[E]) countEach(pieces []Piece[E], count func(Piece[E]) ([]int, error)) ([][]int, error) {
	counts, failures := make([][]int, len(pieces)), make([]error, len(pieces))
	parallel.For(f.Threads, len(pieces), func(_, i int) { counts[i], failures[i] = count(pieces[i]) })
	return counts, cmp.Or(failures...)
}

func histogram(labels []uint8, classes int) []int {
	var counts [raster.Ignored + 1]int
	for run := range slices.Chunk(labels, 32) {
		if bytes.Equal(run[1:], run[:len(run)-1]) { // as most runs are, and counting them singly is slow
			counts[run[0]] += len(run)
			continue
		}
		for _, label := range run {
			counts[label]++
		}
	}
	return slices.Clone(counts[:classes])
}
