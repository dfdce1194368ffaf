//go:build ignore

// This program writes the AVX2 form of polarPortable.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func main() {
	TEXT("polarAVX2", NOSPLIT, "func(slots []int32, dx, dy []float32, tiny, scale float32)")
	Pragma("noescape")
	slots, count := Load(Param("slots").Base(), GP64()), Load(Param("slots").Len(), GP64())
	dx, dy := Load(Param("dx").Base(), GP64()), Load(Param("dy").Base(), GP64())
	broadcast := func(name string) VecVirtual {
		all := YMM()
		VBROADCASTSS(Load(Param(name), XMM()), all)
		return all
	}
	tiny, scale, sign, i := broadcast("tiny"), broadcast("scale"), YMM(), GP64()
	VPCMPEQD(sign, sign, sign)
	VPSLLD(Imm(31), sign, sign)
	XORQ(i, i)
	at := func(base Register) Mem { return Mem{Base: base, Index: i, Scale: 4} }

	Label("next")
	CMPQ(i, count)
	JGE(LabelRef("done"))
	x, y, length, spare := YMM(), YMM(), YMM(), YMM()
	VMOVUPS(at(dx), x)
	VMOVUPS(at(dy), y)
	VMULPS(x, x, length)
	VFMADD231PS(y, y, length)
	VSQRTPS(length, length)
	VMOVUPS(length, at(dx))
	VANDNPS(x, sign, length)
	VANDNPS(y, sign, spare)
	VADDPS(spare, length, length)
	VADDPS(tiny, length, length)
	VANDPS(y, sign, spare)
	VXORPS(spare, x, x)
	VDIVPS(length, x, x)
	VFMADD213PS(scale, scale, x)
	VCVTTPS2DQ(x, x)
	VMOVDQU(x, at(slots))
	ADDQ(Imm(8), i)
	JMP(LabelRef("next"))

	Label("done")
	VZEROUPPER()
	RET()
	Generate()
}
