package kernel

import (
	"fmt"
	"unsafe"
)

// A Matrix is a view of rows that lie Stride values apart.
type Matrix struct {
	Rows, Cols, Stride int
	Data               []float32
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) Matrix { return View(make([]float32, rows*cols), rows, cols) }

// View reads the start of data as rows of cols values with no gaps.
func View(data []float32, rows, cols int) Matrix {
	return Matrix{Rows: rows, Cols: cols, Stride: cols, Data: data[:rows*cols]}
}

// Repeated is a matrix whose rows are all the same one.
func Repeated(row []float32, rows int) Matrix { return Matrix{Rows: rows, Cols: len(row), Data: row} }

// Aligned returns n zeros that start on a cache line, so that no whole vector of them straddles two.
func Aligned(n int) []float32 { return aligned[float32](n) }

func aligned[T float32 | int32](n int) []T {
	const line, size = 64, 4 // bytes
	values := make([]T, n+line/size)
	skip := -uintptr(unsafe.Pointer(&values[0])) % line / size
	return values[skip:][:n]
}

// resized returns n aligned values, in the same memory if it has room.
func resized[T float32 | int32](values []T, n int) []T {
	if cap(values) < n {
		return aligned[T](n)
	}
	return values[:n]
}

// shifted is the matrix that starts some values later.
func (m Matrix) shifted(by int) Matrix { return Matrix{m.Rows, m.Cols, m.Stride, m.Data[by:]} }

// Row is the i-th row. It shares the matrix's memory.
func (m Matrix) Row(i int) []float32 { return m.Data[i*m.Stride:][:m.Cols] }

// RowSpan is the view of rows [from, to).
func (m Matrix) RowSpan(from, to int) Matrix {
	return Matrix{to - from, m.Cols, m.Stride, m.Data[min(from*m.Stride, len(m.Data)):]}
}

// ColSpan is the view of columns [from, to).
func (m Matrix) ColSpan(from, to int) Matrix {
	return Matrix{m.Rows, to - from, m.Stride, m.Data[min(from, len(m.Data)):]}
}

// Clear sets every element to zero.
func (m Matrix) Clear() {
	for i := range m.Rows {
		clear(m.Row(i))
	}
}

// Fill copies row into every row.
func (m Matrix) Fill(row []float32) { m.CopyFrom(Repeated(row, m.Rows)) }

// CopyFrom copies the rows of src.
func (m Matrix) CopyFrom(src Matrix) {
	if m.Cols <= panelCols && src.Cols == m.Cols && m.Rows > 1 && m.Cols > 0 {
		m.mustBe(m.Rows, m.Cols)
		src.RowSpan(0, m.Rows).mustBe(m.Rows, m.Cols)
		copyRows(&turn{m.Data, src.Data, m.Rows, m.Cols, m.Stride, src.Stride}) // a call for each short row would take longer than the copy
		return
	}
	for i := range m.Rows {
		copy(m.Row(i), src.Row(i))
	}
}

func copyRowsPortable(p *turn) {
	for i := range p.rows {
		copy(p.dst[i*p.dstDown:][:p.cols], p.src[i*p.srcDown:])
	}
}

// Transpose sets dst = srcᵀ. They must not overlap.
func Transpose(dst, src Matrix) {
	src.mustBe(src.Rows, src.Cols)
	dst.mustBe(src.Cols, src.Rows)
	const narrow = 3 // up to here, most of a tile of vectors would be empty
	t := turn{dst.Data, src.Data, src.Rows, src.Cols, dst.Stride, src.Stride}
	if min(src.Rows, src.Cols) <= narrow {
		transposePortable(&t)
	} else {
		transpose(&t)
	}
}

// A turn is a matrix to transpose or to copy. Its rows and columns are the source's.
type turn struct {
	dst, src                     []float32
	rows, cols, dstDown, srcDown int
}

// transposePortable runs along the longer side.
func transposePortable(p *turn) {
	if p.rows <= p.cols {
		for i := range p.rows {
			dst, to, step := p.dst, i, p.dstDown
			for _, v := range p.src[i*p.srcDown:][:p.cols] {
				dst[to] = v
				to += step
			}
		}
		return
	}
	for j := range p.cols {
		row, src, from, step := p.dst[j*p.dstDown:][:p.rows], p.src, j, p.srcDown
		for i := range row {
			row[i] = src[from]
			from += step
		}
	}
}

// mustBe stands in for the bounds checks that assembly does not make.
func (m Matrix) mustBe(rows, cols int) {
	if m.Rows != rows || m.Cols != cols || rows < 0 || cols < 0 {
		panic(fmt.Sprintf("kernel: a matrix is %d×%d where %d×%d is needed", m.Rows, m.Cols, rows, cols))
	}
	if rows > 0 && cols > 0 && (m.Stride < 0 || (rows-1)*m.Stride+cols > len(m.Data)) {
		panic(fmt.Sprintf("kernel: %d values do not hold %d×%d at stride %d", len(m.Data), rows, cols, m.Stride))
	}
}

// DivideUp returns how many parts of a size cover n, which must not be negative.
func DivideUp(n, size int) int { return (n + size - 1) / size }

// RoundUp returns the least multiple that is at least n, which must not be negative.
func RoundUp(n, multiple int) int { return DivideUp(n, multiple) * multiple }
