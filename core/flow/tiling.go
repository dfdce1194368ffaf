package flow

import (
	"image"
	"math"
	"slices"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/raster"
)

const (
	// leastTile is the side below which tiles would be mostly halo.
	leastTile = 512
	// usualHalo is as much context as even the smallest tile gets, if its stages reach that far.
	usualHalo = 96
	// globalReach is the context given to a solver, or to any stage that would see
	// the whole image if it could. Its influence fades well within that.
	globalReach = 32
	// innerCell is a multiple of the cell sizes that stages are likely to use inside.
	innerCell = 32
	// mostAlign keeps cells with no common factor from forcing tiles far past the budget.
	mostAlign = 320
)

// A tiling cuts large images into overlapping tiles. It depends on the pipeline
// and the memory budget alone, never on the threads.
type tiling struct {
	whole int // the most pixels that go through uncut
	side  int // the most for a tile, halo included
	halo  int
	align int // tiles start at multiples of this, so that their cells are the whole image's
}

// tiling fits one whole image for the targets, or two tiles, into the working memory.
func (f *Flow) tiling(targets []*node) tiling {
	order := inOrder(targets)
	t := tiling{align: f.alignment(order)}
	reach := map[*node]int{}
	for _, n := range order {
		cell := f.shape(n).Cell
		if cell == raster.WholeImage {
			continue // see [Flow.imageWide]
		}
		for _, input := range n.inputs {
			reach[n] = max(reach[n], reach[input])
		}
		if _, calls := n.operation.(callStage); calls {
			reach[n] += ownReach(n.stage) + cell
		}
		t.halo = max(t.halo, reach[n])
	}
	t.side = max(int(math.Sqrt(float64(f.working)/2/f.footprint(order))), leastTile, 3*t.align)
	// The outer part of a long reach matters little, and would cost more than the tile's core.
	t.halo = min(roundUp(t.halo, t.align), roundUp(max(t.side/16, usualHalo), t.align))
	t.whole = 2 * t.side * t.side
	return t
}

// alignment is a multiple of the cells that are labelled and scored, and of as
// many others as it can take, the finest first.
func (f *Flow) alignment(order []*node) int {
	align := lcm(innerCell, max(f.pipeline.Score.Cell, 1))
	var cells []int
	for _, n := range order {
		switch cell := max(f.shape(n).Cell, 1); {
		case cell == raster.WholeImage:
		case n.stage != nil && n.stage.Kind == protocol.Kind_KIND_GRAPH:
			align = lcm(align, cell)
		default:
			cells = append(cells, cell)
		}
	}
	slices.Sort(cells)
	for _, cell := range cells {
		if wider := lcm(align, cell); wider <= mostAlign {
			align = wider
		}
	}
	return align
}

func ownReach(s *stage) int {
	if reach := int(s.traits.Reach); reach < raster.WholeImage && s.Kind != protocol.Kind_KIND_SOLVER {
		return reach
	}
	return globalReach
}

// footprint estimates the most bytes for each pixel that computing the nodes, in
// order, holds at once. A running stage is taken to need as much again as its output.
func (f *Flow) footprint(order []*node) float64 {
	lastRead := map[*node]int{}
	for i, n := range order {
		for _, input := range n.inputs {
			lastRead[input] = i
		}
	}
	held, peak := 0.0, 0.01
	for i, n := range order {
		size := f.shape(n).BytesPerPixel
		held += size
		peak = max(peak, held+size)
		for _, input := range order[:i] {
			if last, read := lastRead[input]; read && last == i && !n.varies {
				held -= f.shape(input).BytesPerPixel
			}
		}
	}
	return peak
}

// cut returns an image whole if it fits, and otherwise in tiles of about equal size.
func (t tiling) cut(e *dataset.Example) []piece { return t.cutPiece(wholePiece(e, 0)) }

func (t tiling) cutPiece(whole piece) []piece {
	if whole.frame.Pixels() <= t.whole {
		return []piece{whole}
	}
	step := func(length int) int {
		if length <= t.side {
			return length
		}
		most := max((t.side-2*t.halo)/t.align, 1) * t.align
		count := (length + most - 1) / most
		return roundUp((length+count-1)/count, t.align)
	}
	width, height := step(whole.frame.Width), step(whole.frame.Height)
	var tiles []piece
	for y := 0; y < whole.frame.Height; y += height {
		for x := 0; x < whole.frame.Width; x += width {
			tiles = append(tiles, whole.cut(image.Rect(x, y, x+width, y+height), t.halo))
		}
	}
	return tiles
}

// cutAll cuts each image, the right way up.
func (t tiling) cutAll(examples []*dataset.Example) []piece {
	var pieces []piece
	for _, e := range examples {
		pieces = append(pieces, t.cut(e)...)
	}
	return pieces
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

func lcm(a, b int) int {
	product := a * b
	for b != 0 {
		a, b = b, a%b
	}
	return product / a
}
