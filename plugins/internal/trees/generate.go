//go:build ignore

// This program writes the AVX2 loops of vectors.go and sweep.go.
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

// columnBytes is the size of one feature of the 32 rows that are ranked together.
const columnBytes = 128

func main() {
	scatter()
	gather()
	rank()
	turn()
	sweep()
	vote()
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

// rank counts the turned edges below each of 32 values at a time: first the whole groups, and then within the next group.
// After each 32 it moves on by binStep bins and by edgeStep edges.
func rank() {
	// Packing works within each half of a register, which leaves groups of four out of order.
	groups := GLOBL("groupOrder", RODATA|NOPTR)
	for i, group := range []uint32{0, 4, 1, 5, 2, 6, 3, 7} {
		DATA(4*i, U32(group))
	}
	TEXT("rankAVX2", NOSPLIT, "func(bins []uint8, values []float32, edges *float32, binStep, edgeStep int)")
	Pragma("noescape")
	bins, values := Load(Param("bins").Base(), GP64()), Load(Param("values").Base(), GP64())
	left, edges := Load(Param("values").Len(), GP64()), Load(Param("edges"), GP64())
	binStep, edgeStep := Load(Param("binStep"), GP64()), Load(Param("edgeStep"), GP64())
	order := YMM()
	VMOVDQU(groups, order)
	Label("values")
	SUBQ(Imm(32), left)
	JL(LabelRef("done"))
	var value, group, count [4]reg.VecVirtual
	for i := range value {
		value[i], group[i], count[i] = YMM(), YMM(), YMM()
		VMOVUPS(Mem{Base: values, Disp: 32 * i}, value[i])
		VPXOR(group[i], group[i], group[i])
	}
	countIfPassed := func(edge, value, count reg.VecVirtual) {
		passed := YMM()
		VCMPPS(Imm(lessThan), value, edge, passed)
		VPSUBD(passed, count, count)
	}
	for g := range 7 {
		last := YMM()
		VBROADCASTSS(Mem{Base: edges, Disp: 7*32 + 4*g}, last)
		for i := range value {
			countIfPassed(last, value[i], group[i])
		}
	}
	for i := range value {
		VPSLLD(Imm(3), group[i], count[i])
		for place := range 7 {
			edge := YMM()
			VPERMPS(Mem{Base: edges, Disp: 32 * place}, group[i], edge)
			countIfPassed(edge, value[i], count[i])
		}
	}
	VPACKSSDW(count[1], count[0], count[0])
	VPACKSSDW(count[3], count[2], count[2])
	VPACKUSWB(count[2], count[0], count[0])
	VPERMD(count[0], order, count[0])
	VMOVDQU(count[0], Mem{Base: bins})
	ADDQ(binStep, bins)
	LEAQ(Mem{Base: edges, Index: edgeStep, Scale: 4}, edges)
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

// sweptRows is that of sweep.go.
const sweptRows = 256

// sweep goes through a tree's splits in order, and moves on the rows that are at each.
func sweep() {
	TEXT("sweepAVX2", NOSPLIT, "func(leaves []uint8, splits *uint32, count int, bins []uint8)")
	Pragma("noescape")
	split, count := Load(Param("splits"), GP64()), Load(Param("count"), GP64())
	bins, column := Load(Param("bins").Base(), GP64()), GP64()
	var at [sweptRows / 32]reg.VecVirtual
	for i := range at {
		at[i] = YMM()
		VPXOR(at[i], at[i], at[i])
	}
	Label("split")
	bin, from, to := YMM(), YMM(), YMM()
	MOVL(Mem{Base: split}, column.As32())
	ADDQ(bins, column)
	VPBROADCASTD(Mem{Base: split, Disp: 4}, bin)
	VPBROADCASTD(Mem{Base: split, Disp: 8}, from)
	VPBROADCASTD(Mem{Base: split, Disp: 12}, to)
	for i := range at {
		stays, moves := YMM(), YMM()
		VPCMPGTB(Mem{Base: column, Disp: 32 * i}, bin, stays)
		VPCMPEQB(from, at[i], moves)
		VPANDN(moves, stays, moves)
		VPBLENDVB(moves, to, at[i], at[i])
	}
	ADDQ(Imm(16), split)
	DECQ(count)
	JNZ(LabelRef("split"))
	leaves := Load(Param("leaves").Base(), GP64())
	for i := range at {
		VMOVDQU(at[i], Mem{Base: leaves, Disp: 32 * i})
	}
	VZEROUPPER()
	RET()
}

// vote sums, for eight rows at a time, the first vector of values and that of the row's leaf in each tree.
func vote() {
	TEXT("voteAVX2", NOSPLIT, "func(scores, values []float32, stride int, leaves []uint8)")
	Pragma("noescape")
	scores, left := Load(Param("scores").Base(), GP64()), Load(Param("scores").Len(), GP64())
	values, stride := Load(Param("values").Base(), GP64()), Load(Param("stride"), GP64())
	leaves, length := Load(Param("leaves").Base(), GP64()), Load(Param("leaves").Len(), GP64())
	Label("rows")
	var sums [8]reg.VecVirtual
	for i := range sums {
		sums[i] = YMM()
		VMOVUPS(Mem{Base: values}, sums[i])
	}
	tree, offset := GP64(), GP64()
	LEAQ(Mem{Base: values, Disp: 32}, tree)
	XORQ(offset, offset)
	Label("tree")
	for i := range sums {
		leaf := GP64()
		MOVBLZX(Mem{Base: leaves, Index: offset, Scale: 1, Disp: i}, leaf.As32())
		SHLL(Imm(5), leaf.As32())
		VADDPS(Mem{Base: tree, Index: leaf, Scale: 1}, sums[i], sums[i])
	}
	LEAQ(Mem{Base: tree, Index: stride, Scale: 4}, tree)
	ADDQ(U32(sweptRows), offset)
	CMPQ(offset, length)
	JL(LabelRef("tree"))
	for i := range sums {
		VMOVUPS(sums[i], Mem{Base: scores, Disp: 32 * i})
	}
	ADDQ(U32(8*32), scores)
	ADDQ(Imm(8), leaves)
	SUBQ(Imm(8*8), left)
	JG(LabelRef("rows"))
	VZEROUPPER()
	RET()
}
