package convnet

import (
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// A tensor holds one level's cells, with the channels of each together.
//
// A cell of zeros lies between any two rows, and a row of zeros between any two
// slices. So each of a cell's neighbours is a fixed distance away in memory, and
// a convolution is a few matrix products on shifted views, with no copy.
type tensor struct {
	size     raster.Point
	channels int
	margin   int // slices of zeros before the first and after the last
	data     []float32
}

// pitch is the cells from one row to the next.
func (t tensor) pitch() int { return t.size.X + 1 }

// area is the cells from one slice to the next.
func (t tensor) area() int { return t.pitch() * (t.size.Y + 1) }

// length is the number of values that data must hold.
func (t tensor) length() int { return ((t.size.Z+2*t.margin)*t.area() + t.pitch() + 1) * t.channels }

// start is the index of a row's first cell.
func (t tensor) start(z, y int) int { return (z+t.margin)*t.area() + (y+1)*t.pitch() + 1 }

// row has a matrix row for each cell.
func (t tensor) row(z, y int) kernel.Matrix {
	return kernel.View(t.data[t.start(z, y)*t.channels:], t.size.X, t.channels)
}

// pairs has a matrix row for each two cells of a row.
func (t tensor) pairs(z, y int) kernel.Matrix {
	return kernel.View(t.row(z, y).Data, t.size.X/2, 2*t.channels)
}

// A band is the rows [top, bottom) of one slice: the unit of work.
type band struct{ z, top, bottom int }

// bandCells is about how many cells a band has, so that it stays in the cache from tap to tap.
const bandCells = 256

func (t tensor) bandHeight() int { return (bandCells + t.size.X - 1) / t.size.X }

func (t tensor) bandsPerSlice() int { return (t.size.Y + t.bandHeight() - 1) / t.bandHeight() }

func (t tensor) bands() int { return t.size.Z * t.bandsPerSlice() }

func (t tensor) band(i int) band {
	top := i % t.bandsPerSlice() * t.bandHeight()
	return band{i / t.bandsPerSlice(), top, min(top+t.bandHeight(), t.size.Y)}
}

// cells has a matrix row for each cell of a band, and for the padding between its rows.
func (t tensor) cells(b band) kernel.Matrix {
	return kernel.View(t.data[t.start(b.z, b.top)*t.channels:], (b.bottom-b.top)*t.pitch()-1, t.channels)
}

// triples is like cells, but each matrix row holds three cells side by side, whose
// middle one is dz slices and dy rows from the band's cell.
func (t tensor) triples(b band, dz, dy int) kernel.Matrix {
	first := t.start(b.z+dz, b.top+dy) - 1
	return kernel.Matrix{Rows: t.cells(b).Rows, Cols: 3 * t.channels, Stride: t.channels, Data: t.data[first*t.channels:]}
}

// clearPadding zeroes all that lies around the rows.
func (t tensor) clearPadding() {
	end := 0
	for z := range t.size.Z {
		for y := range t.size.Y {
			start := t.start(z, y)
			clear(t.data[end*t.channels : start*t.channels])
			end = start + t.size.X
		}
	}
	clear(t.data[end*t.channels:])
}
