package kernel

import (
	"slices"
	"sync"
)

// Every element of a product is one chain of multiply-adds in the order of the
// shared index. Blocking changes only when the links are computed, which is why
// a row's result does not depend on the rows around it.

const (
	lanes      = 8   // values in an AVX2 register
	panelCols  = 16  // columns of B that are packed together
	blockDepth = 256 // rows of a panel that stay in the first-level cache
	blockRows  = 96  // rows of A that stay in the second-level cache
	packRows   = 48  // rows of A from which packing B pays
	packStride = 96  // values between rows of B up to which the cache holds them well unpacked
)

// Mul sets c = a·b. In all products, c must not overlap a or b. The rows of a may
// overlap each other, which makes a product a convolution.
func Mul(c, a, b Matrix) { mul(c, plain(a), b, Matrix{}) }

// MulAdd adds a·b to c.
func MulAdd(c, a, b Matrix) { mul(c, plain(a), b, c) }

// MulAT sets c = aᵀ·b.
func MulAT(c, a, b Matrix) { mul(c, transposed(a), b, Matrix{}) }

// MulATAdd adds aᵀ·b to c.
func MulATAdd(c, a, b Matrix) { mul(c, transposed(a), b, c) }

// MulBT sets c = a·bᵀ.
func MulBT(c, a, b Matrix) { packAndMul(c, plain(a), transposed(b), Matrix{}) }

// Packed is a right-hand factor laid out for repeated products. It holds a
// copy of the values, and is safe for concurrent use.
type Packed struct {
	rows, cols int
	panels     []float32 // for each panelCols columns, all their rows
}

// Pack lays out b.
func Pack(b Matrix) *Packed { return new(Packed).fill(plain(b)) }

// PackT lays out bᵀ.
func PackT(b Matrix) *Packed { return new(Packed).fill(transposed(b)) }

// Repack lays out b in p's memory, in place of what was there.
func (p *Packed) Repack(b Matrix) { p.fill(plain(b)) }

// MulAT sets c = aᵀ·p.
func (p *Packed) MulAT(c, a Matrix) { product(c, transposed(a), p.factor(), Matrix{}) }

// Mul sets c = a·p.
func (p *Packed) Mul(c, a Matrix) { product(c, plain(a), p.factor(), Matrix{}) }

// MulAdd adds a·p to c.
func (p *Packed) MulAdd(c, a Matrix) { product(c, plain(a), p.factor(), c) }

// Affine sets c = a·p, plus offset in every row.
func (p *Packed) Affine(c, a Matrix, offset []float32) {
	product(c, plain(a), p.factor(), Matrix{Rows: c.Rows, Cols: len(offset), Data: offset})
}

// operand is a matrix whose element (i, j) is data[i*down+j*across].
type operand struct {
	rows, cols, down, across int
	data                     []float32
}

func plain(m Matrix) operand {
	m.mustBe(m.Rows, m.Cols)
	return operand{m.Rows, m.Cols, m.Stride, 1, m.Data}
}

func transposed(m Matrix) operand {
	m.mustBe(m.Rows, m.Cols)
	return operand{m.Cols, m.Rows, 1, m.Stride, m.Data}
}

// factor is a matrix in panels: row k of panel p starts at data[p*panel+k*down].
type factor struct {
	rows, cols, down, panel int
	data                    []float32
}

func (p *Packed) factor() factor {
	return factor{p.rows, p.cols, panelCols, p.rows * panelCols, p.panels}
}

func (p *Packed) fill(b operand) *Packed {
	size := (b.cols + panelCols - 1) / panelCols * panelCols * b.rows
	p.rows, p.cols, p.panels = b.rows, b.cols, slices.Grow(p.panels[:0], size)[:size]
	for left := 0; left < b.cols; left += panelCols {
		width := min(panelCols, b.cols-left)
		for k := range b.rows {
			dst, src := p.panels[left*b.rows+k*panelCols:][:width], b.data[k*b.down+left*b.across:]
			if b.across == 1 {
				copy(dst, src)
				continue
			}
			for j := range dst {
				dst[j] = src[j*b.across]
			}
		}
	}
	return p
}

var packings = sync.Pool{New: func() any { return new(Packed) }}

func packAndMul(c Matrix, a, b operand, start Matrix) {
	p := packings.Get().(*Packed)
	product(c, a, p.fill(b).factor(), start)
	packings.Put(p)
}

func mul(c Matrix, a operand, b Matrix, start Matrix) {
	right := plain(b)
	if a.rows >= packRows && b.Stride > packStride {
		packAndMul(c, a, right, start)
		return
	}
	product(c, a, factor{b.Rows, b.Cols, b.Stride, panelCols, b.Data}, start)
}

// A panel is the product of some rows of A and a few columns of B.
// Steps are in values.
type panel struct {
	a, b, c, start                          *float32 // start is what the sums start from, or nil
	rows, cols, depth                       int
	aDown, aAcross, bDown, cDown, startDown int
	bAcross                                 int // from a row's first vector of B to its second
}

// product sets c = start + a·b. The zero Matrix stands for a start of zeros.
func product(c Matrix, a operand, b factor, start Matrix) {
	if a.cols != b.rows {
		panic("kernel: the factors' inner sizes differ")
	}
	c.mustBe(a.rows, b.cols)
	if start.Data != nil {
		start.mustBe(c.Rows, c.Cols)
	}
	if !avx2 || a.cols == 0 {
		productPortable(c, a, b, start)
		return
	}
	p := panel{aDown: a.down, aAcross: a.across, bDown: b.down, cDown: c.Stride}
	for top := 0; top < a.rows; top += blockRows {
		p.rows = min(blockRows, a.rows-top)
		for k := 0; k < a.cols; k += blockDepth {
			from := start
			if k > 0 {
				from = c
			}
			p.a, p.depth, p.startDown = &a.data[top*a.down+k*a.across], min(blockDepth, a.cols-k), from.Stride
			for left := 0; left < b.cols; left += p.cols {
				p.b = &b.data[left/panelCols*b.panel+k*b.down+left%panelCols]
				p.c, p.start = &c.Data[top*c.Stride+left], nil
				if from.Data != nil {
					p.start = &from.Data[top*from.Stride+left]
				}
				p.multiply(b.cols-left, b.panel)
			}
		}
	}
}

// multiply computes as many of the columns that are left as the registers hold, and sets p.cols to that number.
func (p *panel) multiply(left, nextPanel int) {
	switch {
	case avx512 && left > panelCols:
		p.cols, p.bAcross = min(2*panelCols, left), nextPanel
		widePanelAVX512(p)
	case avx512:
		p.cols = left
		narrowPanelAVX512(p)
	case left >= panelCols:
		p.cols, p.bAcross = panelCols, lanes
		widePanelAVX2(p)
	default:
		p.cols = min(lanes, left)
		narrowPanelAVX2(p)
	}
}

// productPortable keeps four sums in registers, and adds to each in order.
func productPortable(c Matrix, a operand, b factor, start Matrix) {
	if b.cols == 0 {
		return
	}
	if start.Data == nil {
		c.Clear()
	} else {
		c.CopyFrom(start)
	}
	for i := range a.rows {
		out := c.Row(i)
		for j := 0; j < b.cols; {
			left, right := i*a.down, j/panelCols*b.panel+j%panelCols
			if j+4 > b.cols {
				for k := range a.cols {
					out[j] += a.data[left+k*a.across] * b.data[right+k*b.down]
				}
				j++
				continue
			}
			s0, s1, s2, s3 := out[j], out[j+1], out[j+2], out[j+3]
			for range a.cols {
				x, y := a.data[left], b.data[right:right+4:right+4]
				s0, s1, s2, s3 = s0+x*y[0], s1+x*y[1], s2+x*y[2], s3+x*y[3]
				left, right = left+a.across, right+b.down
			}
			out[j], out[j+1], out[j+2], out[j+3] = s0, s1, s2, s3
			j += 4
		}
	}
}
