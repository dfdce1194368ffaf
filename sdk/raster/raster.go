// Package raster holds the values that lie on an image: fields of vectors,
// masks of labels, and the one rule that moves a field between lattices.
package raster

import "github.com/potts/potts/sdk/kernel"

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

// BytesPerPixel is the memory that a field of this shape takes for each pixel of a large frame.
func (f Field) BytesPerPixel() float64 {
	return float64(4*f.Channels) / (float64(f.Cell) * float64(f.Cell) * float64(f.CellSlices()))
}

// Vector is the vector of a cell. It shares the field's memory.
func (f *Field) Vector(cell int) []float32 {
	return f.Data[cell*f.Channels:][:f.Channels:f.Channels]
}

// Row is the vectors of one row of cells, counted on through a volume's layers. It shares the field's memory.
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

// Strip is rows [from, to) of a field that has one layer. It shares the field's memory.
func (f Field) Strip(from, to int) Field {
	stride := f.Cols() * f.Channels
	f.Data = f.Data[from*stride : to*stride]
	f.Y, f.Height = f.Y+from*f.Cell, min(to*f.Cell, f.Height)-from*f.Cell
	return f
}

// Slice is the field over one slice of its frame, counted from the frame's
// first: the layer of cells that holds that slice. It shares the field's memory.
func (f Field) Slice(z int) Field {
	if stride := f.Cols() * f.Rows() * f.Channels; f.Data != nil {
		f.Data = f.Data[z/f.CellSlices()*stride:][:stride:stride]
	}
	f.Lattice = Lattice{Frame: f.Frame.Slice(z), Cell: f.Cell}
	return f
}

// Matrix views the field as a matrix with a row for each cell.
func (f Field) Matrix() kernel.Matrix { return kernel.View(f.Data, f.Cells(), f.Channels) }

// Grid views the field as an image with a pixel for each cell. A volume's layers lie one below another.
func (f Field) Grid() kernel.Grid {
	return kernel.Grid{Width: f.Cols(), Height: f.Rows() * f.Layers(), Channels: f.Channels, Data: f.Data}
}
