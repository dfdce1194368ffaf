// Package raster holds the values that lie on an image: fields of vectors,
// masks of labels, and the one rule that moves a field between lattices.
package raster

import "github.com/potts/potts/sdk/kernel"

// A Frame is the part of an image that a value covers, in pixels. It is the
// whole image unless the host has cut a large one into tiles.
type Frame struct {
	X, Y                    int // the top left corner, within the whole image
	Width, Height           int
	ImageWidth, ImageHeight int
}

// WholeFrame is the frame of an image that is not tiled.
func WholeFrame(width, height int) Frame {
	return Frame{Width: width, Height: height, ImageWidth: width, ImageHeight: height}
}

// Pixels is the frame's area.
func (f Frame) Pixels() int { return f.Width * f.Height }

// WholeImage is the cell size of a lattice that has one cell for an image.
const WholeImage = 1 << 30

// A Lattice cuts a frame into square cells, starting at its top left corner.
// The frame's edges cut the last column and row short.
type Lattice struct {
	Frame
	Cell int // a cell's side, in pixels
}

// Cols is the number of cells across.
func (l Lattice) Cols() int { return (l.Width + l.Cell - 1) / l.Cell }

// Rows is the number of cells down.
func (l Lattice) Rows() int { return (l.Height + l.Cell - 1) / l.Cell }

// Cells is the number of cells. They are numbered row by row.
func (l Lattice) Cells() int { return l.Cols() * l.Rows() }

// WithCell is the lattice over the same frame with another cell size.
func (l Lattice) WithCell(cell int) Lattice { return Lattice{l.Frame, cell} }

// A Field has one vector for each cell of a lattice. An image is a field with
// one-pixel cells and a channel for each band, whose usual range is 0 to 1.
type Field struct {
	Lattice
	Channels int
	Data     []float32 // cell after cell, the channels of each together
}

// NewField returns a field of zeros.
func NewField(on Lattice, channels int) Field {
	return Field{on, channels, make([]float32, on.Cells()*channels)}
}

// Vector is the vector of a cell. It shares the field's memory.
func (f *Field) Vector(cell int) []float32 {
	return f.Data[cell*f.Channels:][:f.Channels:f.Channels]
}

// Row is the vectors of one row of cells. It shares the field's memory.
func (f *Field) Row(row int) []float32 {
	stride := f.Cols() * f.Channels
	return f.Data[row*stride:][:stride:stride]
}

// Channel is a field of one of the channels. It may share the field's memory.
func (f Field) Channel(channel int) Field {
	if f.Channels == 1 {
		return f
	}
	plane := NewField(f.Lattice, 1)
	for i := range plane.Data {
		plane.Data[i] = f.Data[i*f.Channels+channel]
	}
	return plane
}

// Strip is the field of rows [from, to). It shares the field's memory.
func (f Field) Strip(from, to int) Field {
	stride := f.Cols() * f.Channels
	f.Data = f.Data[from*stride : to*stride]
	f.Y, f.Height = f.Y+from*f.Cell, min(to*f.Cell, f.Height)-from*f.Cell
	return f
}

// Matrix views the field as a matrix with a row for each cell.
func (f Field) Matrix() kernel.Matrix { return kernel.View(f.Data, f.Cells(), f.Channels) }

// Grid views the field as an image with a pixel for each cell.
func (f Field) Grid() kernel.Grid {
	return kernel.Grid{Width: f.Cols(), Height: f.Rows(), Channels: f.Channels, Data: f.Data}
}
