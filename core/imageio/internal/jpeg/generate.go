//go:build ignore

// This program writes the AVX2 forms of the loops in chroma.go.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func main() {
	double()
	convert()
	Generate()
}

func base(name string) Register { return Load(Param(name).Base(), GP64()) }

// repeated fills a vector with 32 bits.
func repeated(pattern uint32) VecVirtual {
	scalar, all := GP32(), YMM()
	MOVL(U32(pattern), scalar)
	VMOVD(scalar, all.AsX())
	VPBROADCASTD(all.AsX(), all)
	return all
}

// loop runs body for i = 0, step and so on below count, and ends the function.
func loop(count Register, step uint64, body func(i Register)) {
	i := GP64()
	XORQ(i, i)
	Label("next")
	CMPQ(i, count)
	JGE(LabelRef("done"))
	body(i)
	ADDQ(Imm(step), i)
	JMP(LabelRef("next"))
	Label("done")
	VZEROUPPER()
	RET()
}

func double() {
	TEXT("doubleAVX2", NOSPLIT, "func(out, near, far []uint8)")
	Doc("doubleAVX2 fills out with two pixels for each sample from the second on, 16 samples at a time.")
	Pragma("noescape")
	out, near, far, count := base("out"), base("near"), base("far"), Load(Param("out").Len(), GP64())
	SHRQ(Imm(1), count)
	three, seven, eight := repeated(0x30003), repeated(0x70007), repeated(0x80008)
	loop(count, 16, func(i Register) {
		blend := func(offset int) VecVirtual {
			sum, other := YMM(), YMM()
			VPMOVZXBW(Mem{Base: near, Index: i, Scale: 1, Disp: offset}, sum)
			VPMOVZXBW(Mem{Base: far, Index: i, Scale: 1, Disp: offset}, other)
			VPMULLW(three, sum, sum)
			VPADDW(other, sum, sum)
			return sum
		}
		left, here, right := blend(0), blend(1), blend(2)
		VPMULLW(three, here, here)
		for _, side := range [][2]VecVirtual{{left, eight}, {right, seven}} {
			VPADDW(here, side[0], side[0])
			VPADDW(side[1], side[0], side[0])
			VPSRLW(Imm(4), side[0], side[0])
		}
		VPSLLW(Imm(8), right, right)
		VPOR(left, right, right)
		VMOVDQU(right, Mem{Base: out, Index: i, Scale: 2})
	})
}

func convert() {
	// Packing leaves four reds, greens and blues in each half, and this puts them in turn.
	order := GLOBL("pixelOrder", RODATA|NOPTR)
	DATA(0, U64(0x0602090501080400))
	DATA(8, U64(0x0b07030a))

	TEXT("convertAVX2", NOSPLIT, "func(rgb, luma, cb, cr []uint8, weights *[6]int32)")
	Doc("convertAVX2 takes 8 pixels at a time. The weights are luma, an offset, crR, cbG, crG and cbB.")
	Pragma("noescape")
	rgb, luma, cb, cr := base("rgb"), base("luma"), base("cb"), base("cr")
	count, weights := Load(Param("luma").Len(), GP64()), Load(Param("weights"), GP64())
	weight := func(index int) VecVirtual {
		all := YMM()
		VPBROADCASTD(Mem{Base: weights, Disp: 4 * index}, all)
		return all
	}
	gain, offset, crR, cbG, crG, cbB := weight(0), weight(1), weight(2), weight(3), weight(4), weight(5)
	middle, shuffle := repeated(128), YMM()
	VBROADCASTI128(order, shuffle)
	loop(count, 8, func(i Register) {
		load := func(plane Register) VecVirtual {
			samples := YMM()
			VPMOVZXBD(Mem{Base: plane, Index: i, Scale: 1}, samples)
			return samples
		}
		grey, blue, red, green, part := load(luma), load(cb), load(cr), YMM(), YMM()
		VPMULLD(gain, grey, grey)
		VPADDD(offset, grey, grey)
		VPSUBD(middle, blue, blue)
		VPSUBD(middle, red, red)
		VPMULLD(cbG, blue, part)
		VPSUBD(part, grey, green)
		VPMULLD(crG, red, part)
		VPSUBD(part, green, green)
		VPMULLD(crR, red, red)
		VPADDD(grey, red, red)
		VPMULLD(cbB, blue, blue)
		VPADDD(grey, blue, blue)
		for _, band := range []VecVirtual{red, green, blue} {
			VPSRAD(Imm(16), band, band)
		}
		pixels := YMM()
		VPACKSSDW(green, red, pixels)
		VPACKSSDW(blue, blue, blue)
		VPACKUSWB(blue, pixels, pixels)
		VPSHUFB(shuffle, pixels, pixels)
		VMOVDQU(pixels.AsX(), Mem{Base: rgb})
		VEXTRACTI128(Imm(1), pixels, Mem{Base: rgb, Disp: 12})
		ADDQ(Imm(24), rgb)
	})
}
