//go:build ignore

package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// ahead is how many bytes early a stream is fetched. Callers work in blocks too
// short for the processor to notice the stream itself.
const ahead = 6 << 10

func pad() {
	masks := GLOBL("laneMasks", RODATA|NOPTR)
	for lane := range 16 {
		DATA(4*lane, U32(math.MaxUint32*uint32(1-lane/8)))
	}
	begin("padVector")
	dst, end := span(Param("dst"))
	src, labels, width := load(Param("src").Base()), bytesOf(Param("labels")), bytesOf(Param("width"))
	last, table := copyOf(width), GP64()
	SUBQ(Imm(vectorBytes), last)
	LEAQ(masks, table)
	ADDQ(width, table)
	SUBQ(labels, table)
	mask, infinity := vector(Mem{Base: table}), constant(math.Inf(1))
	until(dst, end, width, func() {
		tail := YMM()
		PREFETCHT0(Mem{Base: src, Disp: ahead})
		PREFETCHT0(Mem{Base: src, Disp: ahead + 64})
		VMASKMOVPS(at(src, last), mask, tail)
		VBLENDVPS(mask, tail, infinity, tail)
		least, offset := vector(tail), zeroed()
		until(offset, last, Imm(vectorBytes), func() { VMINPS(at(src, offset), least, least) })
		reduce(least, VMINPS)
		XORQ(offset, offset)
		until(offset, last, Imm(vectorBytes), func() {
			v := vector(at(src, offset))
			VSUBPS(least, v, v)
			VMOVUPS(v, at(dst, offset))
		})
		VSUBPS(least, tail, tail)
		VMOVUPS(tail, at(dst, last))
		ADDQ(labels, src)
	})
}

// decay writes exp(−x) as 2ⁿ·exp(r), with |r| ≤ ln(2)/2 and a Taylor series for exp(r).
func decay() {
	begin("decayVector")
	const ln2High = 355.0 / 512 // its product with n is exact
	costs, end := span(Param("costs"))
	negligible, perLn2 := constant(70), constant(-1/math.Ln2)
	high, low := constant(-ln2High), constant(ln2High-math.Ln2)
	one := constant(1)
	series := []VecVirtual{one, one}
	for n, factorial := 2.0, 2.0; n <= 6; n, factorial = n+1, factorial*(n+1) {
		series = append(series, constant(1/factorial))
	}
	until(costs, end, Imm(vectorBytes), func() {
		r, n, matters := vector(Mem{Base: costs}), YMM(), YMM()
		VCMPPS(Imm(1), negligible, r, matters) // less than
		VMINPS(negligible, r, r)
		VMULPS(perLn2, r, n)
		VROUNDPS(Imm(0), n, n)
		VFMSUB231PS(high, n, r)
		VFMADD231PS(low, n, r)
		sum := vector(series[len(series)-1])
		for i := len(series) - 2; i >= 0; i-- {
			VFMADD213PS(series[i], r, sum)
		}
		VCVTPS2DQ(n, n)
		VPSLLD(Imm(23), n, n)
		VPADDD(n, sum, sum)
		VANDPS(matters, sum, sum)
		VMOVUPS(sum, Mem{Base: costs})
	})
}

func lower() {
	begin("lowerVector")
	row, end := span(Param("rows"))
	width, scale := bytesOf(Param("width")), broadcast(Load(Param("scale"), XMM()))
	until(row, end, width, func() {
		least := rowTotal(row, width, VMINPS)
		eachVector(width, func(offset Register) {
			v := vector(at(row, offset))
			VSUBPS(least, v, v)
			VMULPS(scale, v, v)
			VMOVUPS(v, at(row, offset))
		})
	})
}

func normalise() {
	begin("normaliseVector")
	row, end := span(Param("rows"))
	dst, width, one := load(Param("dst").Base()), bytesOf(Param("width")), constant(1)
	until(row, end, width, func() {
		scale := rowTotal(row, width, VADDPS)
		VDIVPS(scale, one, scale)
		eachVector(width, func(offset Register) {
			v := YMM()
			VMULPS(at(row, offset), scale, v)
			VMOVUPS(v, at(dst, offset))
		})
		ADDQ(width, dst)
	})
}

// rowTotal combines a row's values, and leaves the result in every lane.
func rowTotal(row, width Register, combine operation) VecVirtual {
	total, offset := vector(Mem{Base: row}), GP64()
	MOVQ(U32(vectorBytes), offset)
	until(offset, width, Imm(vectorBytes), func() { combine(at(row, offset), total, total) })
	reduce(total, combine)
	return total
}

func deduct() {
	begin("deductVector")
	shares, end := span(Param("shares"))
	dst, src, width, zero := load(Param("dst").Base()), load(Param("src").Base()), bytesOf(Param("width")), zeros()
	until(shares, end, Imm(4), func() {
		share := broadcast(Mem{Base: shares})
		eachVector(width, func(offset Register) {
			v := vector(at(dst, offset))
			VFNMADD231PS(at(src, offset), share, v)
			VMAXPS(zero, v, v)
			VMOVUPS(v, at(dst, offset))
		})
		ADDQ(width, dst)
		ADDQ(width, src)
	})
}

func argMax() {
	begin("argMaxVector")
	place, end := span(Param("places"))
	row, width := load(Param("rows").Base()), bytesOf(Param("width"))
	until(place, end, Imm(4), func() {
		most, first := vector(Mem{Base: row}), zeroed()
		eachVector(width, func(offset Register) { VMAXPS(at(row, offset), most, most) })
		reduce(most, VMAXPS)
		// The vectors go from last to first, so that the first match is the one that stays.
		offset, top, equal, found := copyOf(width), newLabel(), YMM(), GP64()
		Label(top)
		VCMPPS(Imm(0), Mem{Base: row, Index: offset, Scale: 1, Disp: -vectorBytes}, most, equal)
		VMOVMSKPS(equal, found.As32())
		BSFQ(found, found)
		LEAQ(Mem{Base: offset, Index: found, Scale: 4, Disp: -vectorBytes}, found)
		CMOVQNE(found, first)
		SUBQ(Imm(vectorBytes), offset)
		JG(LabelRef(top))
		SHRQ(Imm(2), first)
		MOVL(first.(GPVirtual).As32(), Mem{Base: place})
		ADDQ(width, row)
	})
}
