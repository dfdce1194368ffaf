package kernel

import (
	"math"
	"slices"

	"github.com/tphakala/simd/f32"
)

// The functions here work on len(dst) values. dst may be one of the sources.
// The library takes the widest vectors that the processor has, whichever vector path is in use. So it
// is given only work whose result is the same at any width.

// lanes is the fewest values that are worth a call to vector code.
const lanes = 8

// Axpy adds scale·src to dst.
func Axpy(dst []float32, scale float32, src []float32) {
	src = src[:len(dst)]
	if inUse != portable && len(dst) >= lanes {
		f32.AddScaled(dst, scale, src)
		return
	}
	for i := range dst {
		dst[i] += scale * src[i]
	}
}

// A reduction is the argument of the routines that add values up.
type reduction struct {
	a, b  []float32
	total float32
}

// Dot is the sum of a[i]·b[i].
func Dot(a, b []float32) float32 {
	if len(a) < lanes {
		return dotInOrder(a, b)
	}
	var p reduction // a literal would be built aside and copied, which takes longer than a short sum
	p.a, p.b = a, b[:len(a)]
	dot(&p)
	return p.total
}

func dotPortable(p *reduction) { p.total = dotInOrder(p.a, p.b) }

func dotInOrder(a, b []float32) (total float32) {
	for i, v := range b[:len(a)] {
		total += a[i] * v
	}
	return total
}

// Sum adds up src.
func Sum(src []float32) float32 {
	if len(src) < lanes {
		return sumInOrder(src)
	}
	var p reduction
	p.a = src
	sum(&p)
	return p.total
}

func sumPortable(p *reduction) { p.total = sumInOrder(p.a) }

func sumInOrder(src []float32) (total float32) {
	for _, v := range src {
		total += v
	}
	return total
}

// Scale sets dst = scale·src.
func Scale(dst []float32, scale float32, src []float32) {
	src = src[:len(dst)]
	if inUse != portable && len(dst) >= lanes {
		f32.Scale(dst, src, scale)
		return
	}
	for i := range dst {
		dst[i] = scale * src[i]
	}
}

// Mix sets dst[i] = aWeight·a[i] + bWeight·b[i] + offset.
func Mix(dst []float32, aWeight float32, a []float32, bWeight float32, b []float32, offset float32) {
	mix(&mixture{dst, a[:len(dst)], b[:len(dst)], &[3]float32{aWeight, bWeight, offset}})
}

type mixture struct {
	dst, a, b []float32
	weights   *[3]float32
}

func mixPortable(p *mixture) {
	for i := range p.dst {
		p.dst[i] = p.weights[0]*p.a[i] + p.weights[1]*p.b[i] + p.weights[2]
	}
}

// Hypot sets dst[i] to the length of (a[i], b[i]).
func Hypot(dst, a, b []float32) { hypot(&operands{dst, a[:len(dst)], b[:len(dst)]}) }

func hypotPortable(p *operands) {
	for i := range p.dst {
		p.dst[i] = float32(math.Sqrt(float64(p.a[i]*p.a[i] + p.b[i]*p.b[i])))
	}
}

// Times sets dst[i] = a[i]·b[i].
func Times(dst, a, b []float32) {
	a, b = a[:len(dst)], b[:len(dst)]
	if inUse != portable && len(dst) >= lanes {
		f32.Mul(dst, a, b)
		return
	}
	for i := range dst {
		dst[i] = a[i] * b[i]
	}
}

// Divide sets dst[i] = a[i]/b[i].
func Divide(dst, a, b []float32) {
	a, b = a[:len(dst)], b[:len(dst)]
	if inUse != portable {
		f32.Div(dst, a, b)
		return
	}
	for i := range dst {
		dst[i] = a[i] / b[i]
	}
}

// Clamp limits src to [low, high].
func Clamp(dst, src []float32, low, high float32) {
	src = src[:len(dst)]
	if inUse != portable {
		f32.Clamp(dst, src, low, high)
		return
	}
	for i, v := range src {
		dst[i] = min(max(v, low), high)
	}
}

// Abs takes absolute values.
func Abs(dst, src []float32) {
	if inUse == portable {
		each(dst, src, math.Abs)
		return
	}
	f32.Abs(dst, src[:len(dst)])
}

// Extend lowers low[i] and raises high[i] as far as row[i], unless that is NaN.
func Extend(low, high, row []float32) { extend(&operands{low[:len(row)], high[:len(row)], row}) }

func extendPortable(p *operands) {
	low, high := p.dst, p.a
	for i, v := range p.b {
		if v < low[i] {
			low[i] = v
		}
		if v > high[i] {
			high[i] = v
		}
	}
}

// Gate zeroes dst[i] unless gates[i] is positive, as the gradient of a rectified unit needs.
func Gate(dst, gates []float32) { gate(&operands{dst: dst, a: gates[:len(dst)]}) }

func gatePortable(p *operands) {
	for i, gate := range p.a {
		if !(gate > 0) {
			p.dst[i] = 0
		}
	}
}

// Sqrt takes square roots.
func Sqrt(dst, src []float32) {
	if inUse == portable {
		each(dst, src, math.Sqrt)
		return
	}
	f32.Sqrt(dst, src[:len(dst)])
}

// expLimit bounds Exp's argument so that results are finite and never denormal.
const expLimit = 80

// Exp takes exponentials, to a relative error of 1e-5. Arguments are clamped to ±80.
func Exp(dst, src []float32) { exp(&operands{dst: dst, a: src[:len(dst)]}) }

func expPortable(p *operands) {
	for i, v := range p.a {
		p.dst[i] = floorExp(min(v, expLimit), -expLimit)
	}
}

// Log takes natural logarithms.
func Log(dst, src []float32) {
	if inUse == portable {
		each(dst, src, math.Log)
		return
	}
	// The library would round the values after the last whole vector by another rule, and a result would depend on its place.
	var tail [lanes]float32
	body := len(dst) &^ (lanes - 1)
	copy(tail[:], src[body:len(dst)])
	f32.Log(dst[:body], src[:body])
	f32.Log(tail[:], tail[:])
	copy(dst[body:], tail[:])
}

// Tanh takes hyperbolic tangents, to an absolute error of 1e-5.
func Tanh(dst, src []float32) { tanh(&operands{dst: dst, a: src[:len(dst)]}) }

func tanhPortable(p *operands) { each(p.dst, p.a, math.Tanh) }

func each(dst, src []float32, f func(float64) float64) {
	for i, v := range src[:len(dst)] {
		dst[i] = float32(f(float64(v)))
	}
}

// ArgMax is the place of the first highest value, or 0 if a NaN hides it.
func ArgMax(src []float32) int {
	if inUse == portable || len(src) < lanes {
		return max(0, slices.Index(src, slices.Max(src)))
	}
	return max(0, slices.Index(src, f32.Max(src)))
}
