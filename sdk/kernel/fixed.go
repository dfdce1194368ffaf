package kernel

import (
	"math"

	"github.com/tphakala/simd/f32"
)

//go:generate go run -modfile=../../tools.mod generate_network.go -out network_amd64.s -stubs network_amd64.go -pkg kernel

const (
	// fixedLength is the Euclidean length that each vector is scaled to before it is rounded. No element
	// then exceeds 16 bits, and by the Cauchy–Schwarz inequality no sum of products exceeds 32.
	fixedLength = math.MaxInt16
	fixedCols   = 64 // columns that are multiplied at once
)

// VNNI reports whether [Fixed] has its vector form, which is about twice as fast as [Packed]. Without it, Packed is the faster.
func VNNI() bool { return inUse >= avx512VNNI }

// Fixed is a right-hand factor in 16-bit integers, laid out for repeated products. An element of a product is off by
// about 1e-5 of the lengths of its row and its column, multiplied. It is safe for concurrent use.
type Fixed struct {
	rows, cols int
	panels     [][2]int16 // for each fixedCols columns, all their rows, two at a time
	steps      []float32  // what one unit of each column stands for
}

// FixT rounds and lays out bᵀ.
func FixT(b Matrix) *Fixed {
	b.mustBe(b.Rows, b.Cols)
	padded, pairs := (b.Rows+fixedCols-1)/fixedCols*fixedCols, (b.Cols+1)/2
	f := &Fixed{b.Cols, b.Rows, make([][2]int16, padded*pairs), make([]float32, padded)}
	levels := make([]int16, 2*pairs)
	for col := range f.cols {
		f.steps[col] = round(levels, b.Row(col))
		panel := f.panel(col)
		for k := range pairs {
			panel[k*fixedCols] = [2]int16(levels[2*k:])
		}
	}
	return f
}

// panel starts at a column's first pair of rows. Its next pair is fixedCols further on.
func (f *Fixed) panel(col int) [][2]int16 {
	return f.panels[col/fixedCols*fixedCols*((f.rows+1)/2)+col%fixedCols:]
}

// round sets levels to the values in units of the step that it returns.
func round(levels []int16, values []float32) (step float32) {
	length := float32(math.Sqrt(float64(Dot(values, values))))
	if length == 0 {
		clear(levels)
		return 0
	}
	f32.Float32ToInt16Scale(levels[:len(values)], values, fixedLength/length)
	return length / fixedLength
}

// A fixedPanel is the product of some rounded rows of A and fixedCols columns of B. Steps are in values.
type fixedPanel struct {
	a                         *int16
	b                         *[2]int16
	c, aSteps, bSteps, offset *float32
	rows, pairs, cDown        int
	columns                   uint64 // a bit for each that c has
}

// fixedRows is how many rows of A are rounded at once. They stay in the second-level cache.
const fixedRows = 96

// A Rounding is scratch space for [Fixed.Affine]. The zero value is ready for use.
type Rounding struct {
	levels []int16
	steps  [fixedRows]float32
}

// Affine sets c = a·f, plus offset in every row.
func (f *Fixed) Affine(c, a Matrix, offset []float32, scratch *Rounding) {
	a.mustBe(a.Rows, f.rows)
	c.mustBe(a.Rows, f.cols)
	offset, pairs := offset[:f.cols], (f.rows+1)/2
	if len(scratch.levels) < fixedRows*2*pairs {
		scratch.levels = make([]int16, fixedRows*2*pairs)
	}
	for top := 0; top < a.Rows; top += fixedRows {
		out := c.RowSpan(top, min(top+fixedRows, a.Rows))
		for i := range out.Rows { // whatever follows an odd row's last level meets a zero of f
			scratch.steps[i] = round(scratch.levels[i*2*pairs:][:f.rows], a.Row(top+i))
		}
		if !VNNI() || pairs == 0 {
			f.affinePortable(out, scratch, offset)
			continue
		}
		p := fixedPanel{a: &scratch.levels[0], aSteps: &scratch.steps[0], rows: out.Rows, pairs: pairs, cDown: c.Stride}
		for left := 0; left < f.cols; left += fixedCols {
			p.b, p.bSteps, p.offset, p.c = &f.panel(left)[0], &f.steps[left], &offset[left], &out.Data[left]
			p.columns = math.MaxUint64 >> max(left+fixedCols-f.cols, 0)
			fixedPanelVNNI(&p)
		}
	}
}

func (f *Fixed) affinePortable(c Matrix, a *Rounding, offset []float32) {
	pairs := (f.rows + 1) / 2
	for i := range c.Rows {
		left := a.levels[i*2*pairs:]
		for col := range f.cols {
			var sum int32
			for k := range f.rows {
				sum += int32(left[k]) * int32(f.panel(col)[k/2*fixedCols][k%2])
			}
			c.Row(i)[col] = float32(sum)*f.steps[col]*a.steps[i] + offset[col]
		}
	}
}
