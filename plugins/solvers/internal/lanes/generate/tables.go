//go:build ignore

package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func largestBits() {
	begin("largestBitsVector")
	values, end := span(Param("values"))
	unsigned, largest := bits(math.MaxInt32), []VecVirtual{zeros(), zeros()}
	until(values, end, Imm(2*vectorBytes), func() {
		for i, most := range largest {
			v := YMM()
			VPAND(Mem{Base: values, Disp: i * vectorBytes}, unsigned, v)
			VPMAXUD(v, most, most)
		}
	})
	VPMAXUD(largest[1], largest[0], largest[0])
	reduce(largest[0], VPMAXUD)
	result := GP32()
	VMOVD(largest[0].AsX(), result)
	Store(result, ReturnIndex(0))
}

func whole() {
	begin("wholeVector")
	src, end := span(Param("src"))
	dst, differ := load(Param("dst").Base()), zeros()
	until(src, end, Imm(vectorBytes), func() {
		v, rounded := vector(Mem{Base: src}), YMM()
		VCVTTPS2DQ(v, rounded)
		VMOVUPS(rounded, Mem{Base: dst})
		VCVTDQ2PS(rounded, rounded)
		VCMPPS(Imm(4), rounded, v, v) // unequal, or NaN
		VORPS(v, differ, differ)
		ADDQ(Imm(vectorBytes), dst)
	})
	result := GP32()
	VMOVMSKPS(differ, result)
	Store(result, ReturnIndex(0))
}

func doubleInfinity() VecVirtual {
	v := constant(math.Inf(1))
	VCVTPS2PD(v.AsX(), v)
	return v
}

// eachFour repeats body for every four of a row's float32 values. The last four
// overlap those before them, which does a minimum no harm.
func eachFour(rowBytes Register, body func(offset Register)) {
	offset, last := zeroed(), copyOf(rowBytes)
	SUBQ(Imm(16), last)
	until(offset, last, Imm(16), func() { body(offset) })
	body(last)
}

// doubleAt is the float64 that matches the float32 at an offset.
func doubleAt(base, offset Register) Mem { return Mem{Base: base, Index: offset, Scale: 2} }

func minOverRows() {
	begin("minOverRowsVector")
	out, cols := load(Param("out").Base()), bytesOf(Param("out").Len())
	in, rows := load(Param("in").Base()), bytesOf(Param("in").Len())
	table, infinity := load(Param("table").Base()), doubleInfinity()
	eachFour(cols, func(col Register) {
		least, row, entry := vector(infinity), zeroed(), GP64()
		LEAQ(at(table, col), entry)
		until(row, rows, Imm(4), func() {
			v, cost := YMM(), YMM()
			VCVTPS2PD(Mem{Base: entry}, v)
			VBROADCASTSD(doubleAt(in, row), cost)
			VADDPD(cost, v, v)
			VMINPD(v, least, least)
			ADDQ(cols, entry)
		})
		VMOVUPD(least, doubleAt(out, col))
	})
}

func minOverCols() {
	begin("minOverColsVector")
	out, rows := load(Param("out").Base()), bytesOf(Param("out").Len())
	in, cols := load(Param("in").Base()), bytesOf(Param("in").Len())
	table, infinity, row := load(Param("table").Base()), doubleInfinity(), zeroed()
	until(row, rows, Imm(4), func() {
		least, v := vector(infinity), YMM()
		eachFour(cols, func(col Register) {
			VCVTPS2PD(at(table, col), v)
			VADDPD(doubleAt(in, col), v, v)
			VMINPD(v, least, least)
		})
		VEXTRACTF128(Imm(1), least, v.AsX())
		VMINPD(v.AsX(), least.AsX(), least.AsX())
		VPERMILPD(Imm(1), least.AsX(), v.AsX())
		VMINPD(v.AsX(), least.AsX(), least.AsX())
		VMOVSD(least.AsX(), doubleAt(out, row))
		ADDQ(cols, table)
	})
}
