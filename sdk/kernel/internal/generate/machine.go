package main

// An extent says how much of a vector a load or a store moves.
type extent bool

const (
	whole extent = false
	part  extent = true // the lanes that setPart chose; a load zeroes the others
)

// An operation works on each lane of two vectors.
type operation int

const (
	add operation = iota
	subtract
	multiply
	divide
	maximum // on x86 a NaN in either operand gives the second; on arm64 it gives NaN
	minimum // the same
	above   // all ones where the first is greater, else zeros
	and
	andNot // the first without the bits of the second
	or
	xor
	addIntegers
	subtractIntegers
	multiplyIntegers
	multiplyAdd       // adds the product to the destination
	multiplyAddPairs  // the same for two bfloat16 in each lane
	multiplyAddLevels // the same for two 16-bit integers in each lane, and a 32-bit sum
	// Only a byteMachine has the rest.
	aboveBytes // signed
	equalBytes
	blend // sets the destination's bytes to the first's where the second's are all ones
)

// A machine spells the instructions on one kind of vector register.
type machine interface {
	properties() properties
	// setPart chooses the first count lanes, or all if it has no more. The count is positive.
	setPart(count register)
	load(dst vector, from address, e extent)
	store(to address, src vector, e extent)
	storeFirst(to address, src vector)
	broadcast(dst vector, from address)
	zero(dst vector)
	apply(op operation, dst, a, b vector)
	// addFrom adds a whole vector from memory. It may overwrite spare.
	addFrom(dst vector, from address, spare vector)
	root(dst vector)
	// truncate rounds each lane towards zero, to an integer.
	truncate(dst vector)
	// shiftLanes shifts each lane's bits to the left, or to the right if bits is negative.
	shiftLanes(dst vector, bits int)
	// shiftSigned shifts to the right, and keeps the sign.
	shiftSigned(dst vector, bits int)
	// zip takes lanes from a and b in turn, first for low and then for high, within each quad: each four lanes.
	zip(low, high, a, b vector)
	// unzipQuads gives even the even quads of a and then of b, and odd the others.
	unzipQuads(even, odd, a, b vector)
	// swap sets lane i of dst to lane i xor distance of src. The distance is a power of two.
	swap(dst, src vector, distance int)
	finish()
}

type properties struct {
	lanes, vectors int
	// tiles are those of a dense product, from the widest. The last is one vector wide, and may hold a part of it.
	tiles []tile
	// cheapParts says that moving a part of a vector costs no more than moving all, so that every tile may end in one.
	cheapParts bool
}

// A tile is as many sums as the registers hold at once.
type tile struct{ vectors, rows int }
