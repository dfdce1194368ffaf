package main

import "fmt"

var amd64 = architecture{
	name:      "amd64",
	registers: []register{"AX", "BX", "CX", "DX", "SI", "DI", "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15"},
	move:      "MOVQ", moveInt32: "MOVLQSX", moveByte: "MOVBQZX", add: "ADDQ", subtract: "SUBQ", multiply: "IMULQ", and: "ANDQ",
	shiftLeft: "SHLQ", shiftRight: "SHRQ", compare: "CMPQ", branch: "J", multiples: 3,
}

// x86 is what AVX2 and AVX-512 spell alike.
type x86 struct {
	*text
	letter string // of the vector registers
}

func (m x86) name(v vector) string { return fmt.Sprint(m.letter, int(v)) }

func (m x86) broadcast(dst vector, from address) { m.emit("VBROADCASTSS", from, m.name(dst)) }
func (m x86) zero(dst vector)                    { m.emit("VXORPS", m.name(dst), m.name(dst), m.name(dst)) }
func (m x86) root(dst vector)                    { m.emit("VSQRTPS", m.name(dst), m.name(dst)) }
func (m x86) truncate(dst vector)                { m.emit("VCVTTPS2DQ", m.name(dst), m.name(dst)) }
func (m x86) finish()                            { m.emit("VZEROUPPER") }

func (m x86) storeFirst(to address, src vector) { m.emit("VMOVSS", fmt.Sprint("X", int(src)), to) }

func (m x86) addFrom(dst vector, from address, _ vector) {
	m.emit("VADDPS", from, m.name(dst), m.name(dst))
}

func (m x86) shiftSigned(dst vector, bits int) {
	m.emit("VPSRAD", number(bits), m.name(dst), m.name(dst))
}

func (m x86) shiftLanes(dst vector, bits int) {
	if bits < 0 {
		m.emit("VPSRLD", number(-bits), m.name(dst), m.name(dst))
	} else {
		m.emit("VPSLLD", number(bits), m.name(dst), m.name(dst))
	}
}

func (m x86) apply(op operation, dst, a, b vector) {
	switch op {
	case andNot:
		a, b = b, a
	case blend:
		m.emit("VPBLENDVB", m.name(b), m.name(a), m.name(dst), m.name(dst))
		return
	}
	m.emit(map[operation]string{
		add: "VADDPS", subtract: "VSUBPS", multiply: "VMULPS", divide: "VDIVPS", maximum: "VMAXPS", minimum: "VMINPS",
		above: "VCMPPS " + greaterThan + ",", and: "VANDPS", andNot: "VANDNPS", or: "VORPS", xor: "VXORPS", multiplyAdd: "VFMADD231PS",
		addIntegers: "VPADDD", subtractIntegers: "VPSUBD", multiplyIntegers: "VPMULLD", multiplyAddLevels: "VPDPWSSD",
		aboveBytes: "VPCMPGTB", equalBytes: "VPCMPEQB",
	}[op], m.name(b), m.name(a), m.name(dst))
}

const (
	greaterThan = "$0x1e" // VCMPPS's predicate, which a NaN fails
	// Orders of four things, as the shuffles take them.
	swapNeighbours, swapHalves, swapMiddle = "$0xb1", "$0x4e", "$0xd8"
)

// swap does the distances within 128 bits.
func (m x86) swap(dst, src vector, distance int) {
	m.emit("VPERMILPS", map[int]string{1: swapNeighbours, 2: swapHalves}[distance], m.name(src), m.name(dst))
}

func (m x86) zip(low, high, a, b vector) {
	m.emit("VUNPCKLPS", m.name(b), m.name(a), m.name(low))
	m.emit("VUNPCKHPS", m.name(b), m.name(a), m.name(high))
}

type avx2 struct{ x86 }

func newAVX2(t *text) machine { return avx2{x86{t, "Y"}} }

// avx2Mask is the register that is kept for setPart.
const avx2Mask = "Y15"

func (avx2) properties() properties {
	return properties{lanes: 8, vectors: 15, tiles: []tile{{2, 6}, {1, 8}}}
}

func (m avx2) setPart(count register) {
	m.emit("VMOVD", count, "X15")
	m.emit("VPBROADCASTD", "X15", avx2Mask)
	m.emit("VPCMPGTD", "laneNumbers<>(SB)", avx2Mask, avx2Mask)
}

func (m avx2) load(dst vector, from address, e extent) { m.move(from, m.name(dst), e) }
func (m avx2) store(to address, src vector, e extent)  { m.move(m.name(src), to, e) }

func (m avx2) move(from, to any, e extent) {
	if e == part {
		m.emit("VMASKMOVPS", from, avx2Mask, to)
	} else {
		m.emit("VMOVUPS", from, to)
	}
}

func (m avx2) swap(dst, src vector, distance int) {
	if distance == 4 {
		m.emit("VPERM2F128", number(1), m.name(src), m.name(src), m.name(dst))
	} else {
		m.x86.swap(dst, src, distance)
	}
}

func (m avx2) unzipQuads(even, odd, a, b vector) {
	m.emit("VPERM2F128", "$0x20", m.name(b), m.name(a), m.name(even))
	m.emit("VPERM2F128", "$0x31", m.name(b), m.name(a), m.name(odd))
}

type avx512 struct{ x86 }

func newAVX512(t *text) machine { return avx512{x86{t, "Z"}} }

func (avx512) properties() properties {
	return properties{lanes: 16, vectors: 31, tiles: []tile{{4, 6}, {3, 8}, {2, 12}, {1, 12}}, cheapParts: true}
}

func (m avx512) setPart(count register) {
	m.emit("VPBROADCASTD", count, "Z31")
	m.emit("VPCMPGTD", "laneNumbers<>(SB)", "Z31", "K1")
}

func (m avx512) load(dst vector, from address, e extent) {
	if e == part {
		m.emit("VMOVUPS.Z", from, "K1", m.name(dst))
	} else {
		m.emit("VMOVUPS", from, m.name(dst))
	}
}

func (m avx512) store(to address, src vector, e extent) {
	if e == part {
		m.emit("VMOVUPS", m.name(src), "K1", to)
	} else {
		m.emit("VMOVUPS", m.name(src), to)
	}
}

func (m avx512) apply(op operation, dst, a, b vector) {
	switch op {
	case above:
		m.emit("VCMPPS", greaterThan, m.name(b), m.name(a), "K2")
		m.emit("VPMOVM2D", "K2", m.name(dst))
	case multiplyAddPairs:
		m.encode("VDPBF16PS", 2, 0x52, dst, a, b)
	default:
		m.x86.apply(op, dst, a, b)
	}
}

// round packs the lanes of low and then those of high into dst, as bfloat16.
func (m avx512) round(dst, low, high vector) { m.encode("VCVTNE2PS2BF16", 3, 0x72, dst, high, low) }

// encode writes an instruction that Go's assembler lacks: EVEX.512.0F38.W0 on three registers.
func (m avx512) encode(name string, prefix, opcode int, dst, a, b vector) {
	notBit := func(v vector, bit int) int { return ^int(v) >> bit & 1 }
	bytes := [4]int{
		0x62,
		notBit(dst, 3)<<7 | notBit(b, 4)<<6 | notBit(b, 3)<<5 | notBit(dst, 4)<<4 | 2,
		^int(a)&15<<3 | 4 | prefix,
		0x40 | notBit(a, 4)<<3,
	}
	operands := 0xc0 | int(dst)&7<<3 | int(b)&7
	m.emit(fmt.Sprintf("LONG $0x%02x%02x%02x%02x; WORD $0x%02x%02x // %s", bytes[3], bytes[2], bytes[1], bytes[0], operands, opcode, name),
		m.name(b), m.name(a), m.name(dst))
}

func (m avx512) swap(dst, src vector, distance int) {
	if order, ok := map[int]string{4: swapNeighbours, 8: swapHalves}[distance]; ok {
		m.emit("VSHUFF32X4", order, m.name(src), m.name(src), m.name(dst))
	} else {
		m.x86.swap(dst, src, distance)
	}
}

func (m avx512) unzipQuads(even, odd, a, b vector) {
	m.emit("VSHUFF32X4", "$0x88", m.name(b), m.name(a), m.name(even))
	m.emit("VSHUFF32X4", "$0xdd", m.name(b), m.name(a), m.name(odd))
}
