//go:build ignore

package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func inEveryLane(value Register) VecVirtual {
	v := YMM()
	VMOVD(value, v.AsX())
	VPBROADCASTD(v.AsX(), v)
	return v
}

func state() {
	begin("stateVector")
	m := Dereference(Param("m"))
	array := func(name string) Register { return load(m.Field(name).Base()) }
	labels, movable, gains, weights, capacities := array("Labels"), array("Movable"), array("Gains"), array("Weights"), array("Capacities")
	label, others := inEveryLane(Load(m.Field("Label"), GP32())), bytesOf(m.Field("Offset"))
	otherMovable := copyOf(others)
	ADDQ(labels, others)
	ADDQ(movable, otherMovable)
	narrow.eachChunk(func(vectors int, in func(Register, int) Mem) {
		for i := range vectors {
			weight, other, both := vector(in(weights, i)), vector(in(others, i)), vector(in(otherMovable, i))
			same, half, gain, capacity := YMM(), YMM(), YMM(), YMM()
			VPAND(in(movable, i), weight, weight)
			VPCMPEQD(in(labels, i), other, same)
			VPSRLD(Imm(1), weight, half)
			VPANDN(half, same, half)
			VPAND(weight, same, same)

			VPCMPEQD(label, other, gain)
			VPAND(weight, gain, gain)
			VPSUBD(same, gain, gain)
			VBLENDVPS(both, half, gain, gain)
			VPADDD(in(gains, i), gain, gain)
			VMOVUPS(gain, in(gains, i))

			VPOR(same, half, capacity)
			VPAND(both, capacity, capacity)
			VMOVUPS(capacity, in(capacities, i))
		}
	})
}

func addSavings() {
	begin("addSavingsVector")
	sums, end, offset := load(Param("sums").Base()), bytesOf(Param("sums").Len()), zeroed()
	paid, costs, least := load(Param("paid").Base()), load(Param("costs").Base()), inEveryLane(Load(Param("least"), GP32()))
	until(offset, end, Imm(vectorBytes), func() {
		v := vector(at(paid, offset))
		VPSUBD(at(costs, offset), v, v)
		VPMAXSD(least, v, v)
		VPADDD(at(sums, offset), v, v)
		VMOVUPS(v, at(sums, offset))
	})
}
