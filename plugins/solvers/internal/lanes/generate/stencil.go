//go:build ignore

package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func gather() {
	begin("gatherVector")
	eachStretch(func(s stretch) {
		s.eachRow(func(point Register) {
			sums := zeroVectors(s.vectors)
			s.gather(sums)
			for i, sum := range sums {
				VMOVUPS(sum, nth(point, i))
			}
		})
	})
}

func addOthers() {
	begin("addOthersVector")
	scale, zero := broadcast(Load(Param("scale"), XMM())), zeros()
	eachStretch(func(s stretch) {
		values, shares := load(Param("values").Base()), load(Param("shares").Base())
		ADDQ(s.offset, values)
		s.eachRow(func(point Register) {
			sums, share := zeroVectors(s.vectors), broadcast(Mem{Base: shares})
			for i := range sums {
				VFNMADD231PS(nth(values, i), share, sums[i])
			}
			s.gather(sums)
			for i, sum := range sums {
				VMAXPS(zero, sum, sum)
				VFMADD213PS(nth(point, i), scale, sum)
				VMOVUPS(sum, nth(point, i))
			}
			ADDQ(s.width, values)
			ADDQ(Imm(4), shares)
		})
	})
}

func scatter() {
	begin("scatterVector")
	eachStretch(func(s stretch) {
		s.eachRow(func(point Register) {
			values := make([]VecVirtual, s.vectors)
			for i := range values {
				values[i] = vector(nth(point, i))
				if i%2 == 0 {
					PREFETCHT0(nth(point, i).Offset(ahead))
				}
			}
			s.eachCorner(func(row Register, weight VecVirtual) {
				for i, value := range values {
					sum := vector(nth(row, i))
					VFMADD231PS(value, weight, sum)
					VMOVUPS(sum, nth(row, i))
				}
			})
		})
	})
}

func smooth() {
	begin("smoothVector")
	eachStretch(func(s stretch) {
		before, sums, waiting := zeroVectors(s.vectors), zeroVectors(s.vectors), s.row(Mem{Base: s.rows})
		s.eachPoint(func() {
			s.fetchAhead()
			row, link := s.row(Mem{Base: s.rows}), broadcast(Mem{Base: s.weights})
			for i, sum := range sums {
				own := vector(nth(row, i))
				VFMADD231PS(own, link, sum)
				VMOVUPS(sum, nth(waiting, i))
				VMOVUPS(own, sum)
				VFMADD231PS(before[i], link, sum)
				VMOVUPS(own, before[i])
			}
			MOVQ(row, waiting)
		})
		for i, sum := range sums {
			VMOVUPS(sum, nth(waiting, i))
		}
	})
}

func zeroVectors(count int) []VecVirtual {
	vectors := make([]VecVirtual, count)
	for i := range vectors {
		vectors[i] = zeros()
	}
	return vectors
}

func nth(row Register, i int) Mem { return Mem{Base: row, Disp: i * vectorBytes} }

// A stretch is a walk over a stencil's points, on as many of a row's vectors as registers hold.
type stretch struct {
	vectors                     int
	offset, width               Register // of the stretch in a row, and of a row
	table                       Register
	rows, end, weights, corners Register
}

// eachStretch repeats body until all of a row is done.
func eachStretch(body func(stretch)) {
	width, done := bytesOf(Param("width")), zeroed()
	for vectors := 4; vectors > 0; vectors-- {
		limit := AllocLocal(8)
		MOVQ(width, limit)
		SUBQ(Imm(uint64(vectors-1)*vectorBytes), limit)
		until(done, limit, U32(vectors*vectorBytes), func() {
			stencil := Dereference(Param("s"))
			s := stretch{
				vectors: vectors, offset: done, width: width,
				weights: load(stencil.Field("Weights").Base()), corners: bytesOf(stencil.Field("Corners")), table: load(Param("table").Base()),
			}
			s.rows, s.end = span(stencil.Field("Rows"))
			ADDQ(done, s.table)
			body(s)
		})
	}
}

func (s stretch) eachPoint(body func()) {
	until(s.rows, s.end, s.corners, func() {
		PREFETCHT0(Mem{Base: s.rows, Disp: ahead / 4})
		PREFETCHT0(Mem{Base: s.weights, Disp: ahead / 4})
		body()
		ADDQ(s.corners, s.weights)
	})
}

// eachCorner repeats body for each of the point's rows of the table.
func (s stretch) eachCorner(body func(row Register, weight VecVirtual)) {
	corner := zeroed()
	repeat(corner, s.corners, Imm(4), func() {
		body(s.row(at(s.rows, corner)), broadcast(at(s.weights, corner)))
	})
}

// row is the address of the stretch in a row of the table.
func (s stretch) row(number Mem) Register {
	row := GP64()
	MOVLQSX(number, row)
	IMULQ(s.width, row)
	ADDQ(s.table, row)
	return row
}

// fetchAhead asks for a row of the table that a path will soon reach.
func (s stretch) fetchAhead() {
	const points = 24
	soon := GP64()
	LEAQ(Mem{Base: s.rows, Disp: 4 * points}, soon)
	CMPQ(soon, s.end)
	CMOVQGE(s.rows, soon)
	row := s.row(Mem{Base: soon})
	for i := 0; i < s.vectors; i += 2 {
		PREFETCHT0(nth(row, i))
	}
}

// eachRow is eachPoint with the address of the stretch in the point's own row.
func (s stretch) eachRow(body func(point Register)) {
	point := load(Param("points").Base())
	ADDQ(s.offset, point)
	s.eachPoint(func() {
		body(point)
		ADDQ(s.width, point)
	})
}

// gather adds the point's weighted rows of the table to sums.
func (s stretch) gather(sums []VecVirtual) {
	s.eachCorner(func(row Register, weight VecVirtual) {
		for i, sum := range sums {
			VFMADD231PS(nth(row, i), weight, sum)
		}
	})
}
