package convnet

import (
	"cmp"

	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// A tensor holds one level's cells, with the channels of each together.
//
// A cell of zeros lies between any two rows, and a row of zeros between any two
// slices. So each of a cell's neighbours is a fixed distance away in memory, and
// a convolution is a matrix product on shifted views, with no copy.
type tensor struct {
	size     raster.Point
	channels int
	margin   int // slices of zeros before the first and after the last
	// ring, if above zero, is the number of rows that it holds. They take turns, after one of zeros that stands for all outside.
	ring int
	data []float32
}

// pitch is the cells from one row to the next.
func (t tensor) pitch() int { return t.size.X + 1 }

// area is the cells from one slice to the next.
func (t tensor) area() int { return t.pitch() * (t.size.Y + 1) }

// length is the number of values that data must hold.
func (t tensor) length() int {
	if t.ring > 0 {
		return ((t.ring+1)*t.pitch() + 1) * t.channels
	}
	return ((t.size.Z+2*t.margin)*t.area() + t.pitch() + 1) * t.channels
}

func (t tensor) has(z, y int) bool { return z >= 0 && y >= 0 && z < t.size.Z && y < t.size.Y }

// start is the index of a row's first cell.
func (t tensor) start(z, y int) int {
	switch {
	case t.ring == 0:
		return (z+t.margin)*t.area() + (y+1)*t.pitch() + 1
	case t.has(z, y):
		return ((z*t.size.Y+y)%t.ring+1)*t.pitch() + 1
	}
	return 1
}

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

// clearPadding zeroes all that lies around the rows.
func (t tensor) clearPadding() {
	end := 0
	for row := range cmp.Or(t.ring, t.size.Z*t.size.Y) {
		start := t.start(row/t.size.Y, row%t.size.Y)
		clear(t.data[end*t.channels : start*t.channels])
		end = start + t.size.X
	}
	clear(t.data[end*t.channels:])
}
