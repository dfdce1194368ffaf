package kernel

import (
	"math"
	"unsafe"

	"github.com/tphakala/simd/f32"
)

// fixedLength is the Euclidean length that each vector is scaled to before it is rounded. No element
// then exceeds 16 bits, and by the Cauchy–Schwarz inequality no sum of products exceeds 32.
const fixedLength = math.MaxInt16

// VNNI reports whether [Fixed] has its vector form, which is about twice as fast as [Packed]. Without it, Packed is the faster.
func VNNI() bool { return inUse >= avx512VNNI }

// Fixed is a right-hand factor in 16-bit integers, laid out for repeated products. An element of a product is off by
// about 1e-5 of the lengths of its row and its column, multiplied. It is safe for concurrent use.
type Fixed struct {
	rows   int
	levels *Packed   // two in the place of each value
	steps  []float32 // what one unit of each column stands for
}

// FixT rounds and lays out bᵀ.
func FixT(b Matrix) *Fixed {
	b.mustBe(b.Rows, b.Cols)
	levels, steps := NewMatrix(b.Rows, (b.Cols+1)/2), make([]float32, b.Rows)
	for col := range steps {
		steps[col] = roundToLevels(levels.Row(col), b.Row(col))
	}
	return &Fixed{b.Cols, PackT(levels), steps}
}

// roundToLevels fills pairs with the values in units of the step that it returns.
func roundToLevels(pairs, values []float32) (step float32) {
	length := float32(math.Sqrt(float64(Dot(values, values))))
	if length == 0 {
		clear(pairs)
		return 0
	}
	levels := unsafe.Slice((*int16)(unsafe.Pointer(&pairs[0])), 2*len(pairs))
	f32.Float32ToInt16Scale(levels[:len(values)], values, fixedLength/length)
	return length / fixedLength
}

// A Rounding is scratch space for [Fixed.Affine]. The zero value is ready for use.
type Rounding struct {
	levels []float32
	steps  [blockRows]float32
}

// Affine sets c = a·f, plus offset in every row.
func (f *Fixed) Affine(c, a Matrix, offset []float32, scratch *Rounding) {
	b := f.levels.factor()
	a.mustBe(a.Rows, f.rows)
	c.mustBe(a.Rows, b.cols)
	if b.rows == 0 {
		c.Fill(offset)
		return
	}
	scratch.levels = resized(scratch.levels, blockRows*b.rows)
	p := block{
		a: scratch.levels, b: b.data, start: offset[:b.cols], taps: noTaps, tapCount: 1, cols: b.cols, depth: b.rows,
		aDown: b.rows, aAcross: 1, bDown: b.down, bPanel: b.panel, cDown: c.Stride, aSteps: scratch.steps[:], bSteps: f.steps,
	}
	for top := 0; top < a.Rows; top += blockRows {
		p.rows, p.c = min(blockRows, a.Rows-top), c.RowSpan(top, a.Rows).Data
		for i := range p.rows { // whatever follows an odd row's last level meets a zero of f
			p.aSteps[i] = roundToLevels(p.a[i*b.rows:][:b.rows], a.Row(top+i))
		}
		denseLevels(&p)
	}
}

func denseLevelsPortable(p *block) {
	for i := range p.rows {
		for j := range p.cols {
			var sum int32
			p.eachTerm(i, j, func(a, b float32) { sum += multiplyLevels(int32(math.Float32bits(a)), int32(math.Float32bits(b))) })
			p.finish(i, j, float32(sum)*p.bSteps[j]*p.aSteps[i]+p.first(i, j))
		}
	}
}

// multiplyLevels adds the product of the low halves to that of the high ones.
func multiplyLevels(x, y int32) int32 {
	return int32(int16(x))*int32(int16(y)) + x>>halfBits*(y>>halfBits)
}
