package kernel

import "sync"

// Every element of a product is one chain of multiply-adds in the order of the
// shared index. Blocking changes only when the links are computed, which is why
// a row's result does not depend on the rows around it.

const (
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
	paired     bool      // whether rows are rounded, and held two in one
	panels     []float32 // for each panelCols columns, all their rows
}

// Pack lays out b.
func Pack(b Matrix) *Packed { return new(Packed).fill(plain(b)) }

// PackT lays out bᵀ.
func PackT(b Matrix) *Packed { return new(Packed).fill(transposed(b)) }

// Repack lays out b in p's memory, in place of what was there.
func (p *Packed) Repack(b Matrix) { p.fill(plain(b)) }

// MulAT sets c = aᵀ·p.
func (p *Packed) MulAT(c, a Matrix) { product(c, transposed(a), p.factor(), Extras{}) }

// Mul sets c = a·p.
func (p *Packed) Mul(c, a Matrix) { product(c, plain(a), p.factor(), Extras{}) }

// MulAdd adds a·p to c.
func (p *Packed) MulAdd(c, a Matrix) { product(c, plain(a), p.factor(), Extras{Start: c}) }

// Affine sets c = a·p, plus offset in every row.
func (p *Packed) Affine(c, a Matrix, offset []float32) {
	p.Product(c, a, Extras{Start: Repeated(offset, c.Rows)})
}

// Extras are what a product can do in the same pass.
type Extras struct {
	// Start is added to the result, unless it is the zero Matrix. It may be the result itself.
	Start Matrix
	// Taps make the left factor several matrices side by side. Each has a's shape, and starts that many
	// values into its data. A convolution is then one product. At [Half] precision, a needs an even number of columns.
	Taps []int
	// Rectify raises negative results to zero.
	Rectify bool
}

var noTaps = []int{0}

// Product sets c = a·p, with extras.
func (p *Packed) Product(c, a Matrix, extras Extras) {
	for _, tap := range extras.Taps {
		a.shifted(tap).mustBe(a.Rows, a.Cols)
	}
	product(c, plain(a), p.factor(), extras)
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
	paired                  bool
	data                    []float32
}

// depth is the rows of a panel.
func (p *Packed) depth() int {
	if p.paired {
		return (p.rows + 1) / 2
	}
	return p.rows
}

func (p *Packed) factor() factor {
	return factor{p.rows, p.cols, panelCols, p.depth() * panelCols, p.paired, p.panels}
}

func (p *Packed) fill(b operand) *Packed {
	p.rows, p.cols = b.rows, b.cols
	p.panels = resized(p.panels, RoundUp(b.cols, panelCols)*p.depth())
	for left := 0; left < b.cols && b.rows > 0; left += panelCols {
		panel := Matrix{p.depth(), min(panelCols, b.cols-left), panelCols, p.panels[left*p.depth():]}
		if p.paired {
			pairInto(panel, b, left)
		} else {
			b.read(panel, 0, left)
		}
	}
	return p
}

// read fills dst from a row and a column on.
func (o operand) read(dst Matrix, top, left int) {
	data := o.data[top*o.down+left*o.across:]
	if o.across == 1 {
		dst.CopyFrom(Matrix{dst.Rows, dst.Cols, o.down, data})
	} else {
		Transpose(dst, Matrix{dst.Cols, dst.Rows, o.across, data})
	}
}

var packings = sync.Pool{New: func() any { return new(Packed) }}

func packAndMul(c Matrix, a, b operand, start Matrix) {
	p := packings.Get().(*Packed)
	product(c, a, p.fill(b).factor(), Extras{Start: start})
	packings.Put(p)
}

func mul(c Matrix, a operand, b Matrix, start Matrix) {
	right := plain(b)
	if a.rows >= packRows && b.Stride > packStride {
		packAndMul(c, a, right, start)
		return
	}
	product(c, a, factor{b.Rows, b.Cols, b.Stride, panelCols, false, b.Data}, Extras{Start: start})
}
