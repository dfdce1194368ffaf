//go:build ignore

// This program writes the AVX2 forms of the dense and sparse products, and of Extend.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func main() {
	Package("github.com/potts/potts/sdk/kernel")
	masks := GLOBL("laneMasks", RODATA|NOPTR)
	for lane := range 16 {
		DATA(4*lane, U32(0xffffffff*uint32(1-lane/8)))
	}
	densePanel("widePanelAVX2", 2, nil)
	densePanel("narrowPanelAVX2", 1, &masks)
	sparseProduct()
	extend()
	Generate()
}

// field loads a word of the function's argument.
func field(name string) Register { return Load(Dereference(Param("p")).Field(name), GP64()) }

// step loads a count of values as a count of bytes.
func step(name string) Register {
	r := field(name)
	SHLQ(Imm(2), r)
	return r
}

func copyOf(r Register) Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

// startSums zeroes the sums, and calls load unless the test that it is given sets the zero flag.
func startSums(name string, sums []VecVirtual, test, load func()) {
	for _, sum := range sums {
		VXORPS(sum, sum, sum)
	}
	test()
	JZ(LabelRef(name + "_started"))
	load()
	Label(name + "_started")
}

func registers(n int, allocate func() VecVirtual) []VecVirtual {
	all := make([]VecVirtual, n)
	for i := range all {
		all[i] = allocate()
	}
	return all
}

// densePanel multiplies all rows of A by vectors×8 columns of B, six rows at a
// time while there are that many. With masks it touches only p.cols columns.
func densePanel(name string, vectors int, masks *Mem) {
	TEXT(name, NOSPLIT, "func(p *panel)")
	Pragma("noescape")
	move := func(from, to Op) { VMOVUPS(from, to) }
	if masks != nil {
		mask, table, cols := YMM(), GP64(), field("cols")
		LEAQ(*masks, table)
		NEGQ(cols)
		VMOVDQU(Mem{Base: table, Index: cols, Scale: 4, Disp: 32}, mask)
		move = func(from, to Op) { VMASKMOVPS(from, mask, to) }
	}
	a, c, start, rows := field("a"), field("c"), field("start"), field("rows")
	aDown, aAcross, bDown := step("aDown"), step("aAcross"), step("bDown")
	for _, height := range []int{6, 4, 2, 1} {
		tile := fmt.Sprint("rows", height)
		Label(tile)
		CMPQ(rows, Imm(uint64(height)))
		JL(LabelRef(tile + "_done"))
		sums := registers(height*vectors, YMM)
		eachSum := func(row, down Register, do func(at Mem, sum VecVirtual)) {
			for i := range height {
				for v := range vectors {
					do(Mem{Base: row, Disp: 32 * v}, sums[i*vectors+v])
				}
				ADDQ(down, row)
			}
		}
		startSums(tile, sums, func() { TESTQ(start, start) }, func() {
			eachSum(start, step("startDown"), func(at Mem, sum VecVirtual) { move(at, sum) })
		})

		b, depth := field("b"), field("depth")
		thirds := []Register{copyOf(a)} // each addresses three rows of A
		if height > 3 {
			thirds = append(thirds, GP64())
			LEAQ(Mem{Base: a, Index: aDown, Scale: 2}, thirds[1])
			ADDQ(aDown, thirds[1])
		}
		Label(tile + "_deeper")
		right := registers(vectors, YMM)
		for v := range right {
			move(Mem{Base: b, Disp: 32 * v}, right[v])
		}
		for i := range height {
			at, left := Mem{Base: thirds[i/3]}, YMM()
			if i%3 > 0 {
				at.Index, at.Scale = aDown, uint8(i%3)
			}
			VBROADCASTSS(at, left)
			for v := range right {
				VFMADD231PS(right[v], left, sums[i*vectors+v])
			}
		}
		for _, third := range thirds {
			ADDQ(aAcross, third)
		}
		ADDQ(bDown, b)
		DECQ(depth)
		JNZ(LabelRef(tile + "_deeper"))

		eachSum(c, step("cDown"), func(at Mem, sum VecVirtual) { move(sum, at) })
		for range height {
			ADDQ(aDown, a)
		}
		SUBQ(Imm(uint64(height)), rows)
		JMP(LabelRef(tile))
		Label(tile + "_done")
	}
	VZEROUPPER()
	RET()
}

// sparseProduct computes each row of C in runs of columns that fit the registers.
func sparseProduct() {
	TEXT("sparseAVX2", NOSPLIT, "func(p *sparseBlock)")
	Pragma("noescape")
	entries, ends, start, rows := field("entries"), field("ends"), field("start"), field("rows")
	row, bDown, end := field("c"), step("bDown"), GP64()
	Label("row")
	MOVLQSX(Mem{Base: ends}, end)
	b, c, cols := field("b"), copyOf(row), field("cols")
	for _, width := range []int{64, 32, 16, 8, 4, 1} {
		run := fmt.Sprint("cols", width)
		vector, move, multiplyAdd := YMM, func(from, to Op) { VMOVUPS(from, to) }, func(x, y, sum Op) { VFMADD231PS(x, y, sum) }
		if width < 8 {
			vector = XMM
		}
		if width == 1 {
			move, multiplyAdd = func(from, to Op) { VMOVSS(from, to) }, func(x, y, sum Op) { VFMADD231SS(x, y, sum) }
		}
		Label(run)
		CMPQ(cols, Imm(uint64(width)))
		JL(LabelRef(run + "_done"))
		sums := registers(max(1, width/8), vector)
		add := Load(Dereference(Param("p")).Field("add"), GP8())
		startSums(run, sums, func() { TESTB(add, add) }, func() {
			for v, sum := range sums {
				move(Mem{Base: c, Disp: 32 * v}, sum)
			}
		})
		i, offset, weight := copyOf(start), GP64(), vector()
		JMP(LabelRef(run + "_test"))
		Label(run + "_entry")
		MOVL(Mem{Base: entries, Index: i, Scale: 8}, offset.As32())
		VBROADCASTSS(Mem{Base: entries, Index: i, Scale: 8, Disp: 4}, weight)
		IMULQ(bDown, offset)
		ADDQ(b, offset)
		for v, sum := range sums {
			multiplyAdd(Mem{Base: offset, Disp: 32 * v}, weight, sum)
		}
		INCQ(i)
		Label(run + "_test")
		CMPQ(i, end)
		JL(LabelRef(run + "_entry"))
		for v, sum := range sums {
			move(sum, Mem{Base: c, Disp: 32 * v})
		}
		ADDQ(U32(4*width), b)
		ADDQ(U32(4*width), c)
		SUBQ(Imm(uint64(width)), cols)
		JNZ(LabelRef(run))
		JMP(LabelRef("next"))
		Label(run + "_done")
	}
	Label("next")
	MOVQ(end, start)
	ADDQ(Imm(4), ends)
	ADDQ(step("cDown"), row)
	DECQ(rows)
	JNZ(LabelRef("row"))
	VZEROUPPER()
	RET()
}

// extend widens bounds to hold a row, whose length is a positive multiple of 8.
func extend() {
	TEXT("extendAVX2", NOSPLIT, "func(low, high, row []float32)")
	Pragma("noescape")
	i, value, bound := Load(Param("row").Len(), GP64()), YMM(), YMM()
	last := func(name string) Mem {
		return Mem{Base: Load(Param(name).Base(), GP64()), Index: i, Scale: 4, Disp: -32}
	}
	low, high, row := last("low"), last("high"), last("row")
	Label("vector")
	VMOVUPS(row, value)
	VMINPS(low, value, bound)
	VMOVUPS(bound, low)
	VMAXPS(high, value, bound)
	VMOVUPS(bound, high)
	SUBQ(Imm(8), i)
	JNZ(LabelRef("vector"))
	VZEROUPPER()
	RET()
}
