//go:build ignore

// This program writes the AVX-512 forms of the 16-bit product, SoftmaxRow and GELU.
package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func main() {
	Package("github.com/potts/potts/sdk/kernel")
	fixedPanel()
	softmax()
	gelu()
	Generate()
}

// field loads a word of the function's argument.
func field(name string) Register { return Load(Dereference(Param("p")).Field(name), GP64()) }

// fixedPanel multiplies all rows of A by 64 columns of B, six rows at a time while there are that many.
func fixedPanel() {
	const vectors = 4
	TEXT("fixedPanelVNNI", NOSPLIT, "func(p *fixedPanel)")
	Pragma("noescape")
	var masks [vectors]Register
	columns := field("columns")
	for v := range masks {
		masks[v] = K()
		KMOVW(columns.(GPVirtual).As32(), masks[v])
		SHRQ(Imm(16), columns)
	}
	a, c, aSteps, rows, aDown, cDown := field("a"), field("c"), field("aSteps"), field("rows"), field("pairs"), field("cDown")
	SHLQ(Imm(2), aDown)
	SHLQ(Imm(2), cDown)
	for _, height := range []int{6, 3, 1} {
		tile := fmt.Sprint("rows", height)
		Label(tile)
		CMPQ(rows, Imm(uint64(height)))
		JL(LabelRef(tile + "_done"))
		sums, zero := make([]VecVirtual, height*vectors), constant(0)
		for i := range sums {
			sums[i] = ZMM()
			VMOVAPS(zero, sums[i])
		}
		b, pairs := field("b"), field("pairs")
		thirds := []Register{GP64()} // each addresses three rows of A
		MOVQ(a, thirds[0])
		if height > 3 {
			thirds = append(thirds, GP64())
			LEAQ(Mem{Base: a, Index: aDown, Scale: 2}, thirds[1])
			ADDQ(aDown, thirds[1])
		}
		Label(tile + "_deeper")
		var right [vectors]VecVirtual
		for v := range right {
			right[v] = ZMM()
			VMOVDQU32(Mem{Base: b, Disp: 64 * v}, right[v])
		}
		for i := range height {
			at, left := Mem{Base: thirds[i/3]}, ZMM()
			if i%3 > 0 {
				at.Index, at.Scale = aDown, uint8(i%3)
			}
			VPBROADCASTD(at, left)
			for v := range right {
				VPDPWSSD(right[v], left, sums[i*vectors+v])
			}
		}
		for _, third := range thirds {
			ADDQ(Imm(4), third)
		}
		ADDQ(U32(64*vectors), b)
		DECQ(pairs)
		JNZ(LabelRef(tile + "_deeper"))

		bSteps, offset := field("bSteps"), field("offset")
		for i := range height {
			step := ZMM()
			VBROADCASTSS(Mem{Base: aSteps}, step)
			for v, sum := range sums[i*vectors:][:vectors] {
				VCVTDQ2PS(sum, sum)
				VMULPS(Mem{Base: bSteps, Disp: 64 * v}, sum, sum)
				VFMADD213PS(Mem{Base: offset, Disp: 64 * v}, step, masks[v], sum)
				VMOVUPS(sum, masks[v], Mem{Base: c, Disp: 64 * v})
			}
			ADDQ(Imm(4), aSteps)
			ADDQ(aDown, a)
			ADDQ(cDown, c)
		}
		SUBQ(Imm(uint64(height)), rows)
		JMP(LabelRef(tile))
		Label(tile + "_done")
	}
	VZEROUPPER()
	RET()
}

// constant returns a register with a number in every lane.
func constant(value float64) VecVirtual {
	bits, vector := GP32(), ZMM()
	MOVL(U32(math.Float32bits(float32(value))), bits)
	VPBROADCASTD(bits, vector)
	return vector
}

// polynomial returns code that evaluates one. Its coefficients are given from the highest power down.
func polynomial(coefficients ...float64) func(x VecVirtual) VecVirtual {
	var held []VecVirtual
	for _, c := range coefficients {
		held = append(held, constant(c))
	}
	return func(x VecVirtual) VecVirtual {
		sum := ZMM()
		VMOVAPS(held[0], sum)
		for _, c := range held[1:] {
			VFMADD213PS(c, x, sum)
		}
		return sum
	}
}

// exponential returns code that sets x to exp(rate·x): a power of two, times Taylor's series for the rest.
func exponential(rate float64) func(x VecVirtual) {
	const leastExponent, degree = -30, 6
	series := []float64{1}
	for power := 1.0; power <= degree; power++ {
		series = append([]float64{series[0] * math.Ln2 / power}, series...)
	}
	toBinary, least, ofRest := constant(rate*math.Log2E), constant(leastExponent*math.Log2E), polynomial(series...)
	return func(x VecVirtual) {
		whole := ZMM()
		VMULPS(toBinary, x, x)
		VMAXPS(x, least, x) // in this order a NaN stays
		VRNDSCALEPS(Imm(0), x, whole)
		VSUBPS(whole, x, x)
		VSCALEFPS(whole, ofRest(x), x)
	}
}

// eachVector emits a loop over the argument, which is not empty. The mask has the lanes that lie within it.
func eachVector(name string, body func(at Mem, mask Register)) {
	at, left, bits, mask := Load(Param("values").Base(), GP64()), Load(Param("values").Len(), GP64()), GP64(), K()
	KXNORW(mask, mask, mask)
	Label(name)
	CMPQ(left, Imm(16))
	JGE(LabelRef(name + "_body"))
	MOVQ(I32(-1), bits)
	BZHIQ(left, bits, bits)
	KMOVW(bits.As32(), mask)
	Label(name + "_body")
	body(Mem{Base: at}, mask)
	ADDQ(Imm(64), at)
	SUBQ(Imm(16), left)
	JG(LabelRef(name))
}

// acrossLanes leaves in every lane the result of combining them all.
func acrossLanes(x VecVirtual, combine func(...Op)) {
	const swapHalves, swapNeighbours = 0x4e, 0xb1
	other := ZMM()
	for _, order := range []uint64{swapHalves, swapNeighbours} {
		VSHUFF32X4(Imm(order), x, x, other)
		combine(other, x, x)
		VPERMILPS(Imm(order), x, other)
		combine(other, x, x)
	}
}

func softmax() {
	TEXT("softmaxAVX512", NOSPLIT, "func(values []float32)")
	Pragma("noescape")
	highest, total, scale, exp, x := constant(math.Inf(-1)), constant(0), constant(1), exponential(1), ZMM()
	eachVector("highest", func(at Mem, mask Register) { VMAXPS(at, highest, mask, highest) })
	acrossLanes(highest, VMAXPS)
	eachVector("raise", func(at Mem, mask Register) {
		VMOVUPS_Z(at, mask, x)
		VSUBPS(highest, x, x)
		exp(x)
		VADDPS(x, total, mask, total)
		VMOVUPS(x, mask, at)
	})
	acrossLanes(total, VADDPS)
	VDIVPS(total, scale, scale)
	eachVector("divide", func(at Mem, mask Register) {
		VMULPS_Z(at, scale, mask, x)
		VMOVUPS(x, mask, at)
	})
	VZEROUPPER()
	RET()
}

// gelu follows its twin, which explains the numbers.
func gelu() {
	TEXT("geluAVX512", NOSPLIT, "func(values []float32)")
	Pragma("noescape")
	zero, one, sign, exp := constant(0), constant(1), constant(math.Copysign(0, -1)), exponential(-0.5)
	divisor, tail := polynomial(0.2316419, 1), polynomial(0.530702715, -0.726576014, 0.710706871, -0.142248368, 0.127414796, 0)
	eachVector("vector", func(at Mem, mask Register) {
		x, size, bell, t := ZMM(), ZMM(), ZMM(), ZMM()
		VMOVUPS_Z(at, mask, x)
		VANDNPS(x, sign, size)
		VMULPS(x, x, bell)
		exp(bell)
		VDIVPS(divisor(size), one, t)
		VMULPS(tail(t), bell, bell)
		VMAXPS(x, zero, x)
		VFNMADD231PS(size, bell, x)
		VMOVUPS(x, mask, at)
	})
	VZEROUPPER()
	RET()
}
