//go:build ignore

// This program writes the vector forms of the dense and sparse products, of Extend and of Gate.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// laneMasks is eight lanes of ones and then eight of zeros.
var laneMasks Mem

func main() {
	Package("github.com/potts/potts/sdk/kernel")
	laneMasks = GLOBL("laneMasks", RODATA|NOPTR)
	for lane := range 16 {
		DATA(4*lane, U32(0xffffffff*uint32(1-lane/8)))
	}
	// The tallest tile's sums fill three quarters of the registers.
	in16, in32 := []int{6, 4, 2, 1}, []int{12, 8, 4, 2, 1}
	densePanel("widePanelAVX2", tiling{YMM, 2, in16, func() mover { return moveWhole }})
	densePanel("narrowPanelAVX2", tiling{YMM, 1, in16, maskedYMM})
	densePanel("widePanelAVX512", tiling{ZMM, 2, in32, maskedZMM})
	densePanel("narrowPanelAVX512", tiling{ZMM, 1, in32, maskedZMM})
	sparseProduct()
	extend()
	gate()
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

// A tiling says how a dense product uses one set of vector registers.
type tiling struct {
	vector  func() VecVirtual
	vectors int   // across a tile
	heights []int // of the tiles, each used while that many rows are left
	// lastMover returns the instruction that moves a row's last vector, which may be partly used.
	lastMover func() mover
}

type mover func(from, to Op)

func moveWhole(from, to Op) { VMOVUPS(from, to) }

// maskedYMM moves the first p.cols lanes.
func maskedYMM() mover {
	mask, table, cols := YMM(), GP64(), field("cols")
	LEAQ(laneMasks, table)
	NEGQ(cols)
	VMOVDQU(Mem{Base: table, Index: cols, Scale: 4, Disp: 32}, mask)
	return func(from, to Op) { VMASKMOVPS(from, mask, to) }
}

// maskedZMM moves the lanes that p.cols leaves for the last vector.
func maskedZMM() mover {
	mask, bits := K(), GP32()
	MOVQ(field("cols"), RCX)
	NEGQ(RCX)
	ANDQ(Imm(15), RCX)
	MOVL(U32(0xffff), bits)
	SHRL(CL, bits)
	KMOVW(bits, mask)
	return func(from, to Op) {
		if IsMem(to) {
			VMOVUPS(from, mask, to)
		} else {
			VMOVUPS_Z(from, mask, to)
		}
	}
}

// densePanel multiplies all rows of A by one or two vectors' worth of columns of B.
func densePanel(name string, t tiling) {
	TEXT(name, NOSPLIT, "func(p *panel)")
	Pragma("noescape")
	moves := []mover{moveWhole, t.lastMover()}[2-t.vectors:]
	a, c, start, rows := field("a"), field("c"), field("start"), field("rows")
	aDown, aAcross, bDown := step("aDown"), step("aAcross"), step("bDown")
	for _, height := range t.heights {
		tile := fmt.Sprint("rows", height)
		Label(tile)
		CMPQ(rows, Imm(uint64(height)))
		JL(LabelRef(tile + "_done"))
		sums := registers(height*t.vectors, t.vector)
		eachSum := func(row, down Register, do func(move mover, at Mem, sum VecVirtual)) {
			for i := range height {
				for v, move := range moves {
					sum := sums[i*t.vectors+v]
					do(move, Mem{Base: row, Disp: int(sum.Size()) * v}, sum)
				}
				ADDQ(down, row)
			}
		}
		startSums(tile, sums, func() { TESTQ(start, start) }, func() {
			eachSum(start, step("startDown"), func(move mover, at Mem, sum VecVirtual) { move(at, sum) })
		})

		b, depth := field("b"), field("depth")
		columns := []Mem{{Base: b}}
		if t.vectors > 1 {
			columns = append(columns, Mem{Base: b, Index: field("bAcross"), Scale: 4})
		}
		thirds := rowPointers(a, aDown, height)
		Label(tile + "_deeper")
		right := registers(t.vectors, t.vector)
		for v, move := range moves {
			move(columns[v], right[v])
		}
		for i := range height {
			at, left := Mem{Base: thirds[i/3]}, t.vector()
			if i%3 > 0 {
				at.Index, at.Scale = aDown, uint8(i%3)
			}
			VBROADCASTSS(at, left)
			for v := range right {
				VFMADD231PS(right[v], left, sums[i*t.vectors+v])
			}
		}
		for _, third := range thirds {
			ADDQ(aAcross, third)
		}
		ADDQ(bDown, b)
		DECQ(depth)
		JNZ(LabelRef(tile + "_deeper"))

		eachSum(c, step("cDown"), func(move mover, at Mem, sum VecVirtual) { move(sum, at) })
		skipped := GP64()
		IMUL3Q(Imm(uint64(height)), aDown, skipped)
		ADDQ(skipped, a)
		SUBQ(Imm(uint64(height)), rows)
		JMP(LabelRef(tile))
		Label(tile + "_done")
	}
	VZEROUPPER()
	RET()
}

// rowPointers returns a register for every third row, since one can address three.
func rowPointers(first, down Register, rows int) []Register {
	pointers := []Register{copyOf(first)}
	for i := 1; 3*i < rows; i++ {
		next := GP64()
		LEAQ(Mem{Base: pointers[i-1], Index: down, Scale: 2}, next)
		ADDQ(down, next)
		pointers = append(pointers, next)
	}
	return pointers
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
	low, high, row := lastVector("low", i), lastVector("high", i), lastVector("row", i)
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

// gate zeroes values where the gates are not positive. Their number is a positive multiple of 8.
func gate() {
	TEXT("gateAVX2", NOSPLIT, "func(values, gates []float32)")
	Pragma("noescape")
	i, zero, kept := Load(Param("values").Len(), GP64()), YMM(), YMM()
	values, gates := lastVector("values", i), lastVector("gates", i)
	VXORPS(zero, zero, zero)
	Label("vector")
	const lessThan = 0x11
	VCMPPS(Imm(lessThan), gates, zero, kept)
	VANDPS(values, kept, kept)
	VMOVUPS(kept, values)
	SUBQ(Imm(8), i)
	JNZ(LabelRef("vector"))
	VZEROUPPER()
	RET()
}

// lastVector addresses the eight values of a slice argument that end at an index.
func lastVector(name string, end Register) Mem {
	return Mem{Base: Load(Param(name).Base(), GP64()), Index: end, Scale: 4, Disp: -32}
}
