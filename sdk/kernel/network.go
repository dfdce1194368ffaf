package kernel

import (
	"math"

	"github.com/tphakala/simd/f32"
)

// leastExponent is as far down as exponentials go here. The squares of smaller ones would be denormal, and slow.
const leastExponent = -30

// Standardise sets dst to src with a mean of 0 and a variance of nearly 1, as layer normalisation does.
func Standardise(dst, src []float32, epsilon float32) {
	n := float32(len(dst))
	f32.AddScalar(dst, src[:len(dst)], -Sum(src[:len(dst)])/n)
	Scale(dst, float32(1/math.Sqrt(float64(Dot(dst, dst)/n+epsilon))), dst)
}

// SoftmaxRow is [Softmax] in place, and quicker on one long row.
func SoftmaxRow(row []float32) { softmaxRow(&operands{dst: row}) }

func softmaxRowPortable(p *operands) {
	highest := float32(math.Inf(-1))
	for _, v := range p.dst {
		highest = max(highest, v)
	}
	for i, v := range p.dst {
		p.dst[i] = floorExp(v-highest, leastExponent)
	}
	Scale(p.dst, 1/Sum(p.dst), p.dst)
}

// The normal distribution's tail beyond x ≥ 0 is exp(−x²/2) times a polynomial in 1/(1 + tailRate·x),
// to within 1e-7 (Abramowitz and Stegun, 26.2.17). The generator has the same numbers.
const (
	tailRate                          = 0.2316419
	tail1, tail2, tail3, tail4, tail5 = 0.127414796, -0.142248368, 0.710706871, -0.726576014, 0.530702715
)

// GELU multiplies each value, in place, by the chance that a standard normal variable is below it.
func GELU(values []float32) { gelu(&operands{dst: values}) }

func geluPortable(p *operands) {
	for i, x := range p.dst {
		size := float32(math.Abs(float64(x)))
		bell, t := floorExp(-x*x/2, leastExponent), 1/(1+tailRate*size)
		p.dst[i] = max(x, 0) - size*bell*t*(tail1+t*(tail2+t*(tail3+t*(tail4+t*tail5))))
	}
}
