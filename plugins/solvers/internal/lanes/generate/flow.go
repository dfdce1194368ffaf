//go:build ignore

package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const chunkNodes = 16

// integers are the instructions for one size of flow. AVX2 lacks some of them for 64 bits.
type integers struct {
	bytes                              int
	add, subtract, min, max, broadcast operation
	shiftRight                         func(b, a, result Op)
	signs                              func(from, to Op)
	swapPairs, secondOfEachPair        uint64 // the orders for VPSHUFD and VPBLENDD
}

var narrow = integers{
	bytes: 4, broadcast: VPBROADCASTD, add: VPADDD, subtract: VPSUBD, min: VPMINSD, max: VPMAXSD, signs: VMOVMSKPS, swapPairs: 0xb1, secondOfEachPair: 0xaa,
	shiftRight: func(counts, v, result Op) { VPSRAVD(counts, v, result) },
}

var wide = integers{
	bytes: 8, broadcast: VPBROADCASTQ, add: VPADDQ, subtract: VPSUBQ, signs: VMOVMSKPD, swapPairs: 0x4e, secondOfEachPair: 0xcc,
	min: func(ops ...Op) { VBLENDVPD(greaterWide(ops[0], ops[1]), ops[0], ops[1], ops[2]) },
	max: func(ops ...Op) { VBLENDVPD(greaterWide(ops[0], ops[1]), ops[1], ops[0], ops[2]) },
	shiftRight: func(counts, v, result Op) {
		sign := greaterWide(v, zeros())
		VPXOR(sign, v, result)
		VPSRLVQ(counts, result, result)
		VPXOR(sign, result, result)
	},
}

// greaterWide is all ones where a > b.
func greaterWide(b, a Op) VecVirtual {
	mask := YMM()
	VPCMPGTQ(b, a, mask)
	return mask
}

func (n integers) begin(name string) { begin(fmt.Sprintf("%s%dVector", name, 8*n.bytes)) }

// pointer loads an unsafe.Pointer, a type that Load does not know.
func pointer(name string) Register {
	place, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	r := GP64()
	MOVQ(place.Addr, r)
	return r
}

// eachChunk repeats body for each chunk. Its argument finds one of the chunk's vectors in an array.
func (n integers) eachChunk(body func(vectors int, in func(array Register, vector int) Mem)) {
	chunks, end := span(Param("chunks"))
	until(chunks, end, Imm(4), func() {
		node := GP64()
		MOVL(Mem{Base: chunks}, node.As32())
		body(chunkNodes*n.bytes/vectorBytes, func(array Register, vector int) Mem {
			return Mem{Base: array, Index: node, Scale: uint8(n.bytes), Disp: vector * vectorBytes}
		})
	})
}

// shifts has the parameter shift in every lane.
func (n integers) shifts() VecVirtual {
	v := YMM()
	VMOVQ(load(Param("shift")), v.AsX())
	n.broadcast(v.AsX(), v)
	return v
}

func (n integers) level()      { n.levelArcs("level", false) }
func (n integers) levelPairs() { n.levelArcs("levelPairs", true) }

func (n integers) share()      { n.shareArcs("share", false) }
func (n integers) sharePairs() { n.shareArcs("sharePairs", true) }

// send loads the arrays of some arcs. It returns what sends a flow, given the excess of
// tails and heads, along one vector of them. With pairs, each head is the lane after its tail.
func (n integers) send(pairs bool) func(in func(array Register) Mem, wanted func(tail, head Op) VecVirtual) {
	tails, heads, outs, backs, zero := pointer("tails"), pointer("heads"), pointer("out"), pointer("back"), zeros()
	return func(in func(Register) Mem, wanted func(tail, head Op) VecVirtual) {
		tail, out, back := vector(in(tails)), vector(in(outs)), vector(in(backs))
		head, other := YMM(), YMM()
		if pairs {
			VPSHUFD(Imm(n.swapPairs), tail, head)
		} else {
			VMOVUPS(in(heads), head)
		}
		flow := wanted(tail, head)
		n.min(out, flow, flow)
		n.subtract(back, zero, other)
		n.max(other, flow, flow)
		if pairs {
			VPBLENDD(Imm(n.secondOfEachPair), zero, flow, flow)
			VPSHUFD(Imm(n.swapPairs), flow, other)
			n.add(other, tail, tail)
		} else {
			n.add(flow, head, head)
			VMOVUPS(head, in(heads))
		}
		n.subtract(flow, tail, tail)
		n.subtract(flow, out, out)
		n.add(flow, back, back)
		VMOVUPS(tail, in(tails))
		VMOVUPS(out, in(outs))
		VMOVUPS(back, in(backs))
	}
}

func (n integers) levelArcs(name string, pairs bool) {
	n.begin(name)
	send, shifts := n.send(pairs), n.shifts()
	n.eachChunk(func(vectors int, in func(Register, int) Mem) {
		for i := range vectors {
			send(func(array Register) Mem { return in(array, i) }, func(tail, head Op) VecVirtual {
				gap, part := YMM(), YMM()
				n.subtract(head, tail, gap)
				n.shiftRight(shifts, gap, part)
				n.subtract(part, gap, gap)
				return gap
			})
		}
	})
}

func (n integers) shareArcs(name string, pairs bool) {
	n.begin(name)
	send, shifts, before, after := n.send(pairs), n.shifts(), pointer("before"), pointer("after")
	offset, end := zeroed(), load(Param("count")) // in the bytes of before and after, which have half as many values
	IMUL3Q(Imm(uint64(n.bytes/2)), end, end)
	until(offset, end, Imm(vectorBytes/2), func() {
		send(func(array Register) Mem { return Mem{Base: array, Index: offset, Scale: 2} }, func(_, _ Op) VecVirtual {
			lost := YMM()
			VMOVUPS(at(before, offset), lost.AsX())
			n.subtract(at(after, offset), lost.AsX(), lost.AsX())
			if n.bytes == 4 {
				VPMOVZXDQ(lost.AsX(), lost)
			} else {
				const intoEvenLanes = 0xd8 // the upper half is zero
				VPERMQ(Imm(intoEvenLanes), lost, lost)
			}
			n.shiftRight(shifts, lost, lost)
			return lost
		})
	})
}

func (n integers) unsettled() {
	n.begin("unsettled")
	masks, tails, outs, backs := load(Param("masks").Base()), pointer("excess"), pointer("out"), pointer("back")
	heads, zero := load(Param("offset")), zeros()
	LEAQ(Mem{Base: backs, Index: heads, Scale: uint8(n.bytes)}, backs)
	LEAQ(Mem{Base: tails, Index: heads, Scale: uint8(n.bytes)}, heads)
	negated := func(v Op) VecVirtual {
		result := YMM()
		n.subtract(v, zero, result)
		return result
	}
	n.eachChunk(func(vectors int, in func(Register, int) Mem) {
		mask := GP32()
		MOVWLZX(Mem{Base: masks}, mask)
		for i := range vectors {
			tail, head, sends, takes := vector(in(tails, i)), vector(in(heads, i)), YMM(), YMM()
			VPANDN(negated(tail), negated(head), sends)
			VPAND(negated(in(outs, i)), sends, sends)
			VPANDN(tail, head, takes)
			VPAND(negated(in(backs, i)), takes, takes)
			VPOR(sends, takes, takes)
			signs := GP32()
			n.signs(takes, signs)
			SHLL(Imm(uint64(i*vectorBytes/n.bytes)), signs)
			ORL(signs, mask)
		}
		MOVW(mask.As16(), Mem{Base: masks})
		ADDQ(Imm(2), masks)
	})
}

func (n integers) addToBlocks() {
	n.begin("addToBlocks")
	blocks, line, end, shifts := pointer("blocks"), pointer("line"), load(Param("count")), n.shifts()
	LEAQ(Mem{Base: line, Index: end, Scale: uint8(n.bytes)}, end)
	until(line, end, Imm(2*vectorBytes), func() {
		const evenLanes, evenPairs, innerQuartersSwapped = 0x88, 0x44, 0xd8
		order, v := uint64(evenLanes), vector(Mem{Base: line})
		if n.bytes == 8 {
			order = evenPairs
		}
		VSHUFPS(Imm(order), Mem{Base: line, Disp: vectorBytes}, v, v)
		VPERMQ(Imm(innerQuartersSwapped), v, v)
		n.shiftRight(shifts, v, v)
		n.add(Mem{Base: blocks}, v, v)
		VMOVUPS(v, Mem{Base: blocks})
		ADDQ(Imm(vectorBytes), blocks)
	})
}
