package convnet

import (
	"math"

	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// A Layout is the shape of a network, from which its layers follow.
type Layout struct {
	Levels  []Level // the first is the output's; each has cells twice as wide as the one before
	Inputs  []Input
	Classes int
}

// A Level is one resolution of the network.
type Level struct {
	Cell, CellDepth int // in pixels and slices
	Width           int // channels
	Slices          int // that a convolution spans: 3, or 1 where slices are much farther apart than cells
}

// An Input is how one field enters the network.
type Input struct {
	Level int
	// Patch is 2 for a field that is finer than its level. Each cell then reads 2×2 of its vectors, so that texture is kept.
	Patch  int
	Scaler fit.Scaler
}

func (in Input) channels() int { return in.Patch * in.Patch * len(in.Scaler.Mean) }

// newLevels halves the resolution for each further width. Slices are merged, and
// convolved across, only where that keeps a cell nearer to a cube. sliceGap is the
// distance between slices in pixels, and infinite for flat images.
func newLevels(cell, cellDepth int, widths []int, sliceGap float64, slices int) []Level {
	levels := make([]Level, len(widths))
	for i, width := range widths {
		levels[i] = Level{Cell: cell, CellDepth: cellDepth, Width: width, Slices: 1}
		thickness := sliceGap * float64(cellDepth) / float64(cell)
		if thickness <= 2 {
			levels[i].Slices = 3
		}
		if thickness < math.Sqrt2 && slices/cellDepth >= 2*leastCells {
			cellDepth *= 2
		}
		cell *= 2
	}
	return levels
}

// leastCells is how many cells the coarsest level should have along each axis of a crop.
const leastCells = 4

// place gives each field the coarsest level that keeps all its detail. The finest fields enter at the first level, however fine that is.
func (l *Layout) place(fields []raster.Field, scalers []fit.Scaler) {
	finest, _ := raster.Finest(fields)
	l.Inputs = make([]Input, len(fields))
	for i, f := range fields {
		in := Input{Patch: 1, Scaler: scalers[i]}
		for f.Cell > finest.Cell && in.Level+1 < len(l.Levels) && l.Levels[in.Level+1].Cell <= f.Cell {
			in.Level++
		}
		if f.Cell < l.Levels[0].Cell {
			in.Patch = 2
		}
		l.Inputs[i] = in
	}
}

// thinned is a field's lattice, with no more detail than the network reads.
func (l *Layout) thinned(on raster.Lattice) raster.Lattice {
	on.Cell = max(on.Cell, l.Levels[0].Cell/2)
	return on
}

// channelsAt is the number of channels that the inputs bring to a level.
func (l *Layout) channelsAt(level int) (channels int) {
	for _, in := range l.Inputs {
		if in.Level == level {
			channels += in.channels()
		}
	}
	return channels
}

// lattice is the output's.
func (l *Layout) lattice(over raster.Frame) raster.Lattice {
	on := raster.Lattice{Frame: over, Cell: l.Levels[0].Cell}
	if l.Levels[0].CellDepth > 1 {
		on.CellDepth = l.Levels[0].CellDepth
	}
	return on
}

// sizeOf is a lattice's cells along each axis.
func sizeOf(on raster.Lattice) raster.Point {
	return raster.Point{X: on.Cols(), Y: on.Rows(), Z: on.Layers()}
}

// shrinkage is how many of the output's cells one cell of a level spans, across and in depth.
func (l *Layout) shrinkage(level int) (across, deep int) {
	return l.Levels[level].Cell / l.Levels[0].Cell, l.Levels[level].CellDepth / l.Levels[0].CellDepth
}

// shrunk turns a size or a place in the output's cells into a level's.
func (l *Layout) shrunk(p raster.Point, level int) raster.Point {
	across, deep := l.shrinkage(level)
	return raster.Point{X: p.X / across, Y: p.Y / across, Z: p.Z / deep}
}

// padded rounds a size in the output's cells up to whole cells of every level.
func (l *Layout) padded(size raster.Point) raster.Point {
	across, deep := l.shrinkage(len(l.Levels) - 1)
	return raster.Point{X: kernel.RoundUp(size.X, across), Y: kernel.RoundUp(size.Y, across), Z: kernel.RoundUp(size.Z, deep)}
}

// reach is how many pixels and slices away an input can matter. Each level but the
// last has two convolutions; the last has one, and its own extent counts for another.
func (l *Layout) reach() (pixels, slices int) {
	for i, level := range l.Levels {
		pixels += 2 * level.Cell
		slices += (level.Slices - 1) * level.CellDepth
		if i == len(l.Levels)-1 && level.Slices == 1 {
			slices += level.CellDepth - 1
		}
	}
	return pixels, slices
}
