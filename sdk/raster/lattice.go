package raster

// WholeImage is the cell size of a lattice that has one cell for an image.
const WholeImage = 1 << 30

// A Lattice cuts a frame into cells that are square within a slice, starting at
// its first corner. The frame's edges cut the last column, row and layer short.
//
// A function that takes only a cell's side means cells that are one slice deep.
type Lattice struct {
	Frame
	Cell      int // a cell's side, in pixels
	CellDepth int // in slices; zero is one
}

// CellSlices is a cell's depth, which is at least 1.
func (l Lattice) CellSlices() int { return max(l.CellDepth, 1) }

// Cols is the number of cells across.
func (l Lattice) Cols() int { return (l.Width + l.Cell - 1) / l.Cell }

// Rows is the number of cells down.
func (l Lattice) Rows() int { return (l.Height + l.Cell - 1) / l.Cell }

// Layers is the number of cells through the slices.
func (l Lattice) Layers() int {
	if l.Depth <= 1 {
		return 1
	}
	return (l.Depth + l.CellSlices() - 1) / l.CellSlices()
}

// Cells is the number of cells. They are numbered row by row, layer after layer.
func (l Lattice) Cells() int { return l.Cols() * l.Rows() * l.Layers() }

// WithCell is the lattice over the same frame with another cell size.
func (l Lattice) WithCell(cell int) Lattice { return Lattice{Frame: l.Frame, Cell: cell} }

// SameCells reports whether two lattices have cells of one size.
func (l Lattice) SameCells(other Lattice) bool {
	return l.Cell == other.Cell && l.CellSlices() == other.CellSlices()
}
