package main

import (
	"fmt"
	"slices"
)

var arm64 = architecture{
	name: "arm64",
	registers: []register{
		"R0", "R1", "R2", "R3", "R4", "R5", "R6", "R7", "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15", "R19", "R20", "R21", "R22",
	},
	move: "MOVD", moveInt32: "MOVW", moveByte: "MOVBU", add: "ADD", subtract: "SUB", multiply: "MUL", and: "AND",
	shiftLeft: "LSL", shiftRight: "LSR", compare: "CMP", branch: "B", comparesBackwards: true, multiples: 1,
}

// Registers that are kept for setPart's count, and for the addresses of single lanes.
const neonCount, neonPointer register = "R23", "R24"

type neon struct{ *text }

func newNEON(t *text) machine { return neon{t} }

func (neon) properties() properties {
	return properties{lanes: 4, vectors: 32, tiles: []tile{{4, 6}, {2, 8}, {1, 8}}}
}

func lanesOf(v vector) string { return fmt.Sprintf("V%d.S4", v) }
func bytesOf(v vector) string { return fmt.Sprintf("V%d.B16", v) }

func (m neon) setPart(count register) { m.emit("MOVD", count, neonCount) }
func (m neon) zero(dst vector)        { m.emit("VMOVI", number(0), bytesOf(dst)) }
func (neon) finish()                  {}

func (m neon) broadcast(dst vector, from address) {
	m.emit("VLD1R", m.pointTo(from), "["+lanesOf(dst)+"]")
}

// pointTo returns an operand with no offset, as the loads and stores of single lanes need.
func (m neon) pointTo(a address) string {
	if a.offset != 0 {
		m.emit("ADD", number(a.offset), a.base, neonPointer)
		a.base = neonPointer
	}
	return fmt.Sprintf("(%s)", a.base)
}

func (m neon) load(dst vector, from address, e extent) {
	if e == whole {
		m.emit("FMOVQ", from, fmt.Sprint("F", int(dst)))
		return
	}
	m.zero(dst)
	m.eachLane(dst, from, func(lane, memory string) { m.emit("VLD1", memory, lane) })
}

func (m neon) store(to address, src vector, e extent) {
	if e == whole {
		m.emit("FMOVQ", fmt.Sprint("F", int(src)), to)
		return
	}
	m.eachLane(src, to, func(lane, memory string) { m.emit("VST1", lane, memory) })
}

func (m neon) storeFirst(to address, src vector) { m.emit("FMOVS", fmt.Sprint("F", int(src)), to) }

// eachLane moves the lanes of a part one by one, since NEON has no masks.
func (m neon) eachLane(v vector, first address, move func(lane, memory string)) {
	end := m.newLabel()
	for lane := range m.properties().lanes {
		if lane > 0 {
			m.emit("CMP", number(lane), neonCount)
			m.emit("BEQ", end)
		}
		move(fmt.Sprintf("V%d.S[%d]", v, lane), m.pointTo(first.plus(valueSize*lane)))
	}
	m.place(end)
}

// An encoding is an instruction without its registers. Go's assembler lacks most arithmetic on vectors.
type encoding struct {
	name string
	bits int
}

var neonOperations = map[operation]encoding{
	add: {"FADD", 0x4e20d400}, subtract: {"FSUB", 0x4ea0d400}, multiply: {"FMUL", 0x6e20dc00}, divide: {"FDIV", 0x6e20fc00},
	maximum: {"FMAX", 0x4e20f400}, minimum: {"FMIN", 0x4ea0f400}, above: {"FCMGT", 0x6ea0e400}, multiplyAdd: {"FMLA", 0x4e20cc00},
	and: {"AND", 0x4e201c00}, andNot: {"BIC", 0x4e601c00}, or: {"ORR", 0x4ea01c00}, xor: {"EOR", 0x6e201c00},
	addIntegers: {"ADD", 0x4ea08400}, subtractIntegers: {"SUB", 0x6ea08400}, multiplyIntegers: {"MUL", 0x4ea09c00},
	aboveBytes: {"CMGT", 0x4e203400}, equalBytes: {"CMEQ", 0x6e208c00}, blend: {"BIT", 0x6ea01c00},
}

// encode takes the destination, and then one or two sources.
func (m neon) encode(e encoding, registers ...vector) {
	if e.name == "" {
		panic("NEON lacks an operation")
	}
	var names []any
	for i, v := range slices.Backward(registers) {
		e.bits |= int(v) << []int{0, 5, 16}[i]
		names = append(names, fmt.Sprint("V", int(v)))
	}
	m.emit(fmt.Sprintf("WORD $%#x // %s", e.bits, e.name), names...)
}

func (m neon) apply(op operation, dst, a, b vector) { m.encode(neonOperations[op], dst, a, b) }
func (m neon) root(dst vector)                      { m.encode(encoding{"FSQRT", 0x6ea1f800}, dst, dst) }
func (m neon) truncate(dst vector)                  { m.encode(encoding{"FCVTZS", 0x4ea1b800}, dst, dst) }

func (m neon) addFrom(dst vector, from address, spare vector) {
	m.load(spare, from, whole)
	m.apply(add, dst, dst, spare)
}

func (m neon) shiftSigned(dst vector, bits int) {
	m.encode(encoding{fmt.Sprint("SSHR $", bits, ","), 0x4f000400 | (64-bits)<<16}, dst, dst)
}

func (m neon) swap(dst, src vector, distance int) {
	if distance == 1 {
		m.emit("VREV64", lanesOf(src), lanesOf(dst))
	} else {
		m.emit("VEXT", number(2*valueSize), bytesOf(src), bytesOf(src), bytesOf(dst))
	}
}

func (m neon) shiftLanes(dst vector, bits int) {
	if bits < 0 {
		m.emit("VUSHR", number(-bits), lanesOf(dst), lanesOf(dst))
	} else {
		m.emit("VSHL", number(bits), lanesOf(dst), lanesOf(dst))
	}
}

func (m neon) zip(low, high, a, b vector) {
	m.emit("VZIP1", lanesOf(b), lanesOf(a), lanesOf(low))
	m.emit("VZIP2", lanesOf(b), lanesOf(a), lanesOf(high))
}

func (neon) unzipQuads(_, _, _, _ vector) { panic("a NEON vector is one quad") }
