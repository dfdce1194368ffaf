//go:build ignore

package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const mostDims, unit = 32, 1 << 24

// The rounding modes of VROUNDPD.
const down, towardZero = 1, 3

func double(value float64) VecVirtual {
	r, v := GP64(), YMM()
	MOVQ(U64(math.Float64bits(value)), r)
	VMOVQ(r, v.AsX())
	VPBROADCASTQ(v.AsX(), v)
	return v
}

func broadcastWide(m Op) VecVirtual {
	v := YMM()
	VPBROADCASTQ(m, v)
	return v
}

// A quartet is the state of four points, one in each 64-bit lane. An axis is
// counted in fours, the size of a coordinate.
type quartet struct {
	dims, steps       Register
	fractions, sorted Mem // a vector for each axis; the axis stands after the binary point
	vertex            VecVirtual
}

func (q quartet) eachAxis(body func(axis Register)) {
	axis := zeroed()
	repeat(axis, q.dims, Imm(4), func() { body(axis) })
}

func (q quartet) step(axis Register) VecVirtual {
	return broadcastWide(Mem{Base: q.steps, Index: axis, Scale: 2})
}

func vectorAt(array Mem, axis Register) Mem { return array.Idx(axis, vectorBytes/4) }

// eachLane visits one place in each of four consecutive rows.
func eachLane(first Mem, rowBytes Register, scale uint8, visit func(lane uint64, place Mem)) {
	even := GP64()
	LEAQ(first, even)
	for lane := uint64(0); lane < 4; lane += 2 {
		visit(lane, Mem{Base: even})
		visit(lane+1, Mem{Base: even, Index: rowBytes, Scale: scale})
		if lane == 0 {
			LEAQ(Mem{Base: even, Index: rowBytes, Scale: 2 * scale}, even)
		}
	}
}

// column loads one value from each of four consecutive rows.
func column(first Mem, rowBytes Register) Register {
	x := zeros().AsX()
	eachLane(first, rowBytes, 1, func(lane uint64, place Mem) { VINSERTPS(Imm(lane<<4), place, x, x) })
	return x
}

func enclose() {
	Implement("encloseVector") // its frame is too large for NOSPLIT
	s := Dereference(Param("s"))
	q := quartet{
		dims: bytesOf(s.Field("Steps").Len()), steps: load(s.Field("Steps").Base()), vertex: YMM(),
		fractions: AllocLocal(mostDims * vectorBytes), sorted: AllocLocal((mostDims + 1) * vectorBytes),
	}
	scale, stretch := broadcastWide(Load(s.Field("Scale"), XMM())), broadcastWide(Load(s.Field("Stretch"), XMM()))
	whole, perUnit, perAxis := double(unit), double(1.0/unit), double(1.0/mostDims)
	unsigned := double(1<<52 + 1<<31) // added to a whole number, it leaves that plus 2³¹ in the low half
	VMULPD(whole, scale, scale)
	keys, weights, corners, pointsBytes := load(Param("keys").Base()), load(Param("weights").Base()), copyOf(q.dims), copyOf(q.dims)
	ADDQ(Imm(4), corners)
	SHLQ(Imm(2), pointsBytes)
	points, end := span(Param("points"))
	own := load(Param("own").Base())
	until(points, end, pointsBytes, func() {
		shift, tag := q.transpose(points), zeros()
		VMULPD(stretch, shift, shift)
		VPXOR(q.vertex, q.vertex, q.vertex)
		q.eachAxis(func(axis Register) {
			place, cell := YMM(), YMM()
			VCVTPS2PD(vectorAt(q.fractions, axis), place)
			VADDPD(shift, place, place)
			VMULPD(scale, place, place)
			VROUNDPD(Imm(towardZero), place, place)
			VMULPD(perUnit, place, cell)
			VROUNDPD(Imm(down), cell, cell)
			VFNMADD231PD(whole, cell, place)
			VADDPD(tag, place, place)
			VADDPD(perAxis, tag, tag)
			q.insert(axis, place)
			VADDPD(unsigned, cell, cell)
			q.advance(axis, cell)
		})
		VMOVUPS(zeros(), vectorAt(q.sorted, q.dims))
		above, threshold, corner := vector(whole), vector(whole), zeroed()
		repeat(corner, corners, Imm(4), func() {
			key, fraction := q.corner(threshold), YMM()
			eachLane(Mem{Base: keys, Index: corner, Scale: 2}, corners, 2, func(lane uint64, place Mem) {
				if lane == 2 {
					VEXTRACTI128(Imm(1), key, key.AsX())
				}
				VPEXTRQ(Imm(lane%2), key.AsX(), place)
			})
			VMOVUPS(vectorAt(q.sorted, corner), threshold)
			VROUNDPD(Imm(down), threshold, fraction)
			VSUBPD(fraction, above, above)
			VMULPD(perUnit, above, above)
			VCVTPD2PSY(above, above.AsX())
			eachLane(at(weights, corner), corners, 1, func(lane uint64, place Mem) { VEXTRACTPS(Imm(lane), above.AsX(), place) })
			VMOVUPS(fraction, above)
		})
		ownWeights(own, weights, corners)
		ADDQ(Imm(16), own)
		LEAQ(Mem{Base: keys, Index: corners, Scale: 8}, keys)
		LEAQ(Mem{Base: weights, Index: corners, Scale: 4}, weights)
	})
}

// transpose puts the points' coordinates where their fractions will be, and returns their sums.
func (q quartet) transpose(points Register) VecVirtual {
	sums := zeros()
	q.eachAxis(func(axis Register) {
		x := column(at(points, axis), q.dims)
		VMOVUPS(x, vectorAt(q.fractions, axis))
		VADDPS(x, sums.AsX(), sums.AsX())
	})
	VCVTPS2PD(sums.AsX(), sums)
	return sums
}

// insert records an axis's fractions, and sorts them in among those of the axes before.
func (q quartet) insert(axis Register, fraction VecVirtual) {
	VMOVUPS(fraction, vectorAt(q.fractions, axis))
	rank := zeroed()
	until(rank, axis, Imm(4), func() {
		other, greater := vector(vectorAt(q.sorted, rank)), YMM()
		VMAXPD(other, fraction, greater)
		VMINPD(other, fraction, fraction)
		VMOVUPS(greater, vectorAt(q.sorted, rank))
	})
	VMOVUPS(fraction, vectorAt(q.sorted, axis))
}

// advance moves the vertex along an axis, by the low half of each lane of cells.
func (q quartet) advance(axis Register, cells VecVirtual) {
	low, high := q.step(axis), YMM()
	VPSRLQ(Imm(32), low, high)
	VPMULUDQ(cells, low, low)
	VPMULUDQ(cells, high, high)
	VPSLLQ(Imm(32), high, high)
	VPADDQ(low, q.vertex, q.vertex)
	VPADDQ(high, q.vertex, q.vertex)
}

// corner is one step from the vertex along each axis whose fraction reaches a threshold.
func (q quartet) corner(threshold VecVirtual) VecVirtual {
	key := vector(q.vertex)
	q.eachAxis(func(axis Register) {
		taken := YMM()
		VCMPPD(Imm(2), vectorAt(q.fractions, axis), threshold, taken) // at most
		VPAND(q.step(axis), taken, taken)
		VPADDQ(taken, key, key)
	})
	return key
}

// ownWeights sums own = w·(w + 2·near) and round = w·(w + far) apart, and weighs the
// second by 2·around, which it finds by halving once for each corner.
func ownWeights(dst, weights, corners Register) {
	own, round, near, far := zeros().AsX(), zeros().AsX(), zeros().AsX(), zeros().AsX()
	half, twiceAround, corner := constant(0.5).AsX(), constant(2).AsX(), zeroed()
	repeat(corner, corners, Imm(4), func() {
		w, both := column(at(weights, corner), corners), XMM()
		VADDPS(w, near, both)
		VADDPS(both, near, near)
		VFMADD231PS(w, near, own)
		VMULPS(half, both, near)
		VADDPS(w, far, far)
		VFMADD231PS(w, far, round)
		VADDPS(far, far, far)
		VMULPS(half, twiceAround, twiceAround)
	})
	VFMADD231PS(twiceAround, round, own)
	VMOVUPS(own, Mem{Base: dst})
}
