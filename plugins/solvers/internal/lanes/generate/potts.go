//go:build ignore

package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// The layouts of lanes.Node and lanes.Link.
const (
	nodeFirst, nodeLater, nodeShare, nodeBytes = 0, 4, 8, 12
	linkWeight, linkBytes                      = 4, 8
)

// A run holds the registers of a walk over some nodes.
type run struct {
	width, links, messages, belief Register
	node, unary                    Register // the current node, and its row
	sending                        Register // the offset in a node of the first link that it sends along
}

// eachNode repeats body for each node of the function's run.
func eachNode(body func(r run)) {
	p, r := Dereference(Param("p")), Param("r")
	w := run{
		width: bytesOf(p.Field("Width")), links: load(p.Field("Links").Base()), messages: load(p.Field("Messages").Base()),
		belief: load(Param("scratch").Base()), node: load(p.Field("Nodes").Base()), unary: load(p.Field("Unary").Base()),
		sending: GP64(),
	}
	// The steps and the count are read once a node, so they can do without registers.
	nodeStep, unaryStep, left := AllocLocal(8), AllocLocal(8), AllocLocal(8)
	first, last, step := load(r.Field("From")), load(r.Field("To")), GP64()
	MOVQ(last, left)
	SUBQ(first, left)
	MOVQ(U32(1), step)
	MOVQ(U32(nodeLater), w.sending)
	backward, forward := Load(r.Field("Backward"), GP8()), newLabel()
	TESTB(backward, backward)
	JZ(LabelRef(forward))
	LEAQ(Mem{Base: last, Disp: -1}, first)
	NEGQ(step)
	MOVQ(U32(nodeFirst), w.sending)
	Label(forward)
	IMUL3Q(Imm(nodeBytes), step, last)
	MOVQ(last, nodeStep)
	IMULQ(w.width, step)
	MOVQ(step, unaryStep)
	IMUL3Q(Imm(nodeBytes), first, last)
	ADDQ(last, w.node)
	IMULQ(w.width, first)
	ADDQ(first, w.unary)

	top, done := newLabel(), newLabel()
	Label(top)
	DECQ(left)
	JL(LabelRef(done))
	body(w)
	ADDQ(nodeStep, w.node)
	ADDQ(unaryStep, w.unary)
	JMP(LabelRef(top))
	Label(done)
}

// eachLink repeats body for the links between two indices.
func (r run) eachLink(from, to Mem, body func(link Register)) {
	link, end := GP64(), GP64()
	MOVLQSX(from, link)
	MOVLQSX(to, end)
	LEAQ(Mem{Base: r.links, Index: link, Scale: linkBytes}, link)
	LEAQ(Mem{Base: r.links, Index: end, Scale: linkBytes}, end)
	until(link, end, Imm(linkBytes), func() { body(link) })
}

// eachSending repeats body for the links that the node sends along: from First
// to Later, or from Later to the next node's First.
func (r run) eachSending(body func(link Register)) {
	const stretch = (nodeBytes - nodeLater) / nodeLater
	r.eachLink(at(r.node, r.sending), Mem{Base: r.node, Index: r.sending, Scale: stretch, Disp: nodeLater}, body)
}

// message is the address of the row that comes in along a link, or goes out.
func (r run) message(link Register, outgoing bool) Register {
	row := GP64()
	MOVLQSX(Mem{Base: link}, row)
	if outgoing {
		XORQ(Imm(1), row)
	}
	IMULQ(r.width, row)
	ADDQ(r.messages, row)
	return row
}

// believe combines the node's row with all its messages, and shows each vector to seen.
func (r run) believe(combine operation, seen func(VecVirtual)) {
	eachVector(r.width, func(offset Register) {
		belief := vector(at(r.unary, offset))
		r.eachLink(Mem{Base: r.node}, Mem{Base: r.node, Disp: nodeBytes}, func(link Register) {
			combine(at(r.message(link, false), offset), belief, belief)
		})
		VMOVUPS(belief, at(r.belief, offset))
		seen(belief)
	})
}

func minSum() {
	begin("minSumVector")
	infinity, total := constant(math.Inf(1)), zeros().AsX()
	eachNode(func(r run) {
		least, share, double := vector(infinity), broadcast(Mem{Base: r.node, Disp: nodeShare}), XMM()
		r.believe(VADDPS, func(belief VecVirtual) { VMINPS(belief, least, least) })
		reduce(least, VMINPS)
		VCVTPS2PD(least.AsX(), double)
		VADDSD(double, total, total)
		VMULPS(share, least, least)
		r.eachSending(func(link Register) {
			// The least belief is taken off last, so that the two minima need not wait for each other.
			message, ceiling := r.message(link, false), vector(infinity)
			eachVector(r.width, func(offset Register) {
				v := vector(at(message, offset))
				VFMSUB231PS(at(r.belief, offset), share, v)
				VMINPS(v, ceiling, ceiling)
				VMOVUPS(v, at(message, offset))
			})
			reduce(ceiling, VMINPS)
			VADDPS(broadcast(Mem{Base: link, Disp: linkWeight}), ceiling, ceiling)
			eachVector(r.width, func(offset Register) {
				v := YMM()
				VMINPS(at(message, offset), ceiling, v)
				VSUBPS(least, v, v)
				VMOVUPS(v, at(message, offset))
			})
		})
	})
	returnFloat(total, VMOVSD)
}

func sumProduct() {
	begin("sumProductVector")
	one, unsigned, change, keep := constant(1), bits(math.MaxInt32), zeros(), YMM()
	step := broadcast(Load(Param("step"), XMM()))
	VSUBPS(step, one, keep)
	eachNode(func(r run) {
		r.believe(VMULPS, func(VecVirtual) {})
		r.eachSending(func(link Register) {
			in, cavity, sum := r.message(link, false), GP64(), zeros()
			LEAQ(at(r.belief, r.width), cavity)
			eachVector(r.width, func(offset Register) {
				v := vector(at(r.belief, offset))
				VDIVPS(at(in, offset), v, v)
				VADDPS(v, sum, sum)
				VMOVUPS(v, at(cavity, offset))
			})
			reduce(sum, VADDPS)
			out, weight, scale := r.message(link, true), broadcast(Mem{Base: link, Disp: linkWeight}), YMM()
			VSUBPS(weight, one, scale)
			VDIVPS(sum, scale, scale)
			eachVector(r.width, func(offset Register) {
				v, old, gap := vector(at(cavity, offset)), vector(at(out, offset)), YMM()
				VFMADD213PS(weight, scale, v)
				VSUBPS(old, v, gap)
				VANDPS(unsigned, gap, gap)
				VDIVPS(old, gap, gap)
				VMAXPS(gap, change, change)
				VMULPS(step, v, v)
				VFMADD231PS(keep, old, v)
				VMOVUPS(v, at(out, offset))
			})
		})
	})
	reduce(change, VMAXPS)
	returnFloat(change.AsX(), VMOVSS)
}

func returnFloat(x Register, move operation) {
	result, err := ReturnIndex(0).Resolve()
	if err != nil {
		panic(err)
	}
	move(x, result.Addr)
}
