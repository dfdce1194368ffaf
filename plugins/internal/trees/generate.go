//go:build ignore

// This program writes the AVX2 loops of vectors.go and route.go.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Vectors of up to this many registers get a loop of their own.
const mostUnrolled = 3

const lessThan = 0x11 // a comparison that is false for NaN

// columnBytes is the size of one feature of the 32 rows that are routed together.
const columnBytes = 128

func main() {
	scatter()
	gather()
	rank()
	turn()
	sweep()
	Generate()
}

func scatter() {
	TEXT("scatterAVX2", NOSPLIT, "func(dst, src []float32, width int, keys []uint8, rows []int32)")
	Pragma("noescape")
	keys := Load(Param("keys").Base(), GP64())
	addRows("rows", func(to, from, bytes reg.GPVirtual, _ reg.Register) {
		MOVBQZX(Mem{Base: keys, Index: from, Scale: 1}, to)
		IMULQ(bytes, from)
	})
	RET()
}

func gather() {
	TEXT("gatherAVX2", NOSPLIT, "func(dst, src []float32, width int, picks []int32) bool")
	Pragma("noescape")
	ok := GP8()
	limit := Load(Param("src").Len(), GP64())
	SUBQ(Load(Param("width"), GP64()), limit)
	JL(LabelRef("outside"))
	SHLQ(Imm(2), limit)
	addRows("picks", func(to, from, bytes reg.GPVirtual, i reg.Register) {
		MOVQ(i, to)
		IMULQ(bytes, from)
		CMPQ(from, limit)
		JA(LabelRef("outside"))
	})
	MOVB(Imm(1), ok)
	Store(ok, ReturnIndex(0))
	RET()
	Label("outside")
	VZEROUPPER()
	MOVB(Imm(0), ok)
	Store(ok, ReturnIndex(0))
	RET()
}

// addRows loops over the named list of rows of src, adding each to a row of dst.
// locate is given the i-th entry in from. It turns that into an offset in
// bytes, and sets to to the row of dst.
func addRows(list string, locate func(to, from, bytes reg.GPVirtual, i reg.Register)) {
	dst, src := Load(Param("dst").Base(), GP64()), Load(Param("src").Base(), GP64())
	entries, count := Load(Param(list).Base(), GP64()), Load(Param(list).Len(), GP64())
	bytes, i := GP64(), GP64()
	Load(Param("width"), bytes)
	SHLQ(Imm(2), bytes)
	XORQ(i, i)
	TESTQ(count, count)
	JZ(LabelRef("done"))
	for registers := 1; registers <= mostUnrolled; registers++ {
		CMPQ(bytes, Imm(uint64(32*registers)))
		JE(LabelRef(fmt.Sprint("rows", registers)))
	}
	for registers := range mostUnrolled + 1 {
		loop := fmt.Sprint("rows", registers)
		Label(loop)
		to, from := GP64(), GP64()
		MOVLQZX(Mem{Base: entries, Index: i, Scale: 4}, from)
		locate(to, from, bytes, i)
		IMULQ(bytes, to)
		ADDQ(dst, to)
		ADDQ(src, from)
		for r := range registers {
			addVector(Mem{Base: to, Disp: 32 * r}, Mem{Base: from, Disp: 32 * r})
		}
		if registers == 0 {
			at := GP64()
			XORQ(at, at)
			Label("anyWidth")
			addVector(Mem{Base: to, Index: at, Scale: 1}, Mem{Base: from, Index: at, Scale: 1})
			ADDQ(Imm(32), at)
			CMPQ(at, bytes)
			JL(LabelRef("anyWidth"))
		}
		INCQ(i)
		CMPQ(i, count)
		JL(LabelRef(loop))
		JMP(LabelRef("done"))
	}
	Label("done")
	VZEROUPPER()
}

func addVector(to, from Mem) {
	sum := YMM()
	VMOVUPS(from, sum)
	VADDPS(to, sum, sum)
	VMOVUPS(sum, to)
}

// rank counts the edges below each of 32 values at a time.
func rank() {
	// Packing works within each half of a register, which leaves groups of four out of order.
	groups := GLOBL("groupOrder", RODATA|NOPTR)
	for i, group := range []uint32{0, 4, 1, 5, 2, 6, 3, 7} {
		DATA(4*i, U32(group))
	}
	TEXT("rankAVX2", NOSPLIT, "func(bins []uint8, values, edges []float32)")
	Pragma("noescape")
	bins, values := Load(Param("bins").Base(), GP64()), Load(Param("values").Base(), GP64())
	left, edges := Load(Param("values").Len(), GP64()), Load(Param("edges").Base(), GP64())
	order := YMM()
	VMOVDQU(groups, order)
	Label("values")
	SUBQ(Imm(32), left)
	JL(LabelRef("done"))
	var value, count [4]reg.VecVirtual
	for i := range value {
		value[i], count[i] = YMM(), YMM()
		VMOVUPS(Mem{Base: values, Disp: 32 * i}, value[i])
		VPXOR(count[i], count[i], count[i])
	}
	remaining, edge := Load(Param("edges").Len(), GP64()), YMM()
	Label("edges")
	VBROADCASTSS(Mem{Base: edges, Index: remaining, Scale: 4, Disp: -4}, edge)
	for i := range value {
		passed := YMM()
		VCMPPS(Imm(lessThan), value[i], edge, passed)
		VPSUBD(passed, count[i], count[i])
	}
	DECQ(remaining)
	JNZ(LabelRef("edges"))
	VPACKSSDW(count[1], count[0], count[0])
	VPACKSSDW(count[3], count[2], count[2])
	VPACKUSWB(count[2], count[0], count[0])
	VPERMD(count[0], order, count[0])
	VMOVDQU(count[0], Mem{Base: bins})
	ADDQ(Imm(32), bins)
	ADDQ(U32(128), values)
	JMP(LabelRef("values"))
	Label("done")
	VZEROUPPER()
	RET()
}

// turn transposes blocks of 8×8 along eight rows, into columns.
func turn() {
	TEXT("turnAVX2", NOSPLIT, "func(columns, rows []float32, stride, blocks int)")
	Pragma("noescape")
	dst, src := Load(Param("columns").Base(), GP64()), Load(Param("rows").Base(), GP64())
	stride, blocks := Load(Param("stride"), GP64()), Load(Param("blocks"), GP64())
	Label("block")
	var loaded, pairs, fours [8]reg.VecVirtual
	row := GP64()
	MOVQ(src, row)
	for i := range loaded {
		loaded[i], pairs[i], fours[i] = YMM(), YMM(), YMM()
		VMOVUPS(Mem{Base: row}, loaded[i])
		LEAQ(Mem{Base: row, Index: stride, Scale: 4}, row)
	}
	for i := 0; i < 8; i += 2 {
		VUNPCKLPS(loaded[i+1], loaded[i], pairs[i])
		VUNPCKHPS(loaded[i+1], loaded[i], pairs[i+1])
	}
	for i := range fours {
		first := i/4*4 + i%4/2
		VSHUFPS(Imm([]uint64{0x44, 0xee}[i%2]), pairs[first+2], pairs[first], fours[i])
	}
	for i := range 8 {
		column := YMM()
		VPERM2F128(Imm([]uint64{0x20, 0x31}[i/4]), fours[i%4+4], fours[i%4], column)
		VMOVUPS(column, Mem{Base: dst, Disp: i * columnBytes})
	}
	ADDQ(Imm(32), src)
	ADDQ(U32(8*columnBytes), dst)
	DECQ(blocks)
	JNZ(LabelRef("block"))
	VZEROUPPER()
	RET()
}

// sweep goes through the nodes in order, and moves on the rows that are at each.
func sweep() {
	TEXT("sweepAVX2", NOSPLIT, "func(at []int32, nodes *int32, count int, columns []float32) bool")
	Pragma("noescape")
	node, count := Load(Param("nodes"), GP64()), Load(Param("count"), GP64())
	columns, length := Load(Param("columns").Base(), GP64()), Load(Param("columns").Len(), GP64())
	SHLQ(Imm(2), length)
	var at [4]reg.VecVirtual
	for i := range at {
		at[i] = YMM()
		VPXOR(at[i], at[i], at[i])
	}
	index, offset := GP64(), GP64()
	XORQ(index, index)
	Label("node")
	CMPL(Mem{Base: node, Disp: 8}, index.As32())
	JE(LabelRef("next")) // a leaf
	MOVL(Mem{Base: node}, offset.As32())
	IMUL3Q(U32(columnBytes), offset, offset)
	CMPQ(offset, length)
	JAE(LabelRef("done"))
	here, threshold, left := YMM(), YMM(), YMM()
	VMOVD(index.As32(), here.AsX())
	VPBROADCASTD(here.AsX(), here)
	VBROADCASTSS(Mem{Base: node, Disp: 4}, threshold)
	VPBROADCASTD(Mem{Base: node, Disp: 8}, left)
	for i := range at {
		child, arrived := YMM(), YMM()
		VCMPPS(Imm(lessThan), Mem{Base: columns, Index: offset, Scale: 1, Disp: 32 * i}, threshold, child)
		VPSUBD(child, left, child)
		VPCMPEQD(here, at[i], arrived)
		VBLENDVPS(arrived, child, at[i], at[i])
	}
	Label("next")
	ADDQ(Imm(16), node)
	INCQ(index)
	CMPQ(index, count)
	JL(LabelRef("node"))
	Label("done")
	out, ok := Load(Param("at").Base(), GP64()), GP8()
	for i := range at {
		VMOVDQU(at[i], Mem{Base: out, Disp: 32 * i})
	}
	CMPQ(index, count)
	SETEQ(ok)
	Store(ok, ReturnIndex(0))
	VZEROUPPER()
	RET()
}
