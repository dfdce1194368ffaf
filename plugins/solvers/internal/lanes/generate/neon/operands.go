package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// An operand is as the x86 assembly spells it.
type operand string

// x86Registers become arm64's R0, R1 and so on.
var x86Registers = []operand{"AX", "BX", "CX", "DX", "SI", "DI", "BP", "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15"}

// These registers are left over, for use within one instruction.
const pointer, scratch = "R19", "R20"

func (o operand) isRegister() bool { return slices.Contains(x86Registers, o) }
func (o operand) register() string { return fmt.Sprint("R", slices.Index(x86Registers, o)) }
func (o operand) isConstant() bool { return o[0] == '$' }
func (o operand) isMemory() bool   { return strings.HasSuffix(string(o), ")") }

// value is that of a constant or of a displacement.
func (o operand) value() int {
	value, _ := strconv.ParseInt(strings.TrimPrefix(string(o), "$"), 0, 64) // an absent displacement is zero
	return int(value)
}

// A half is a NEON register. The register Yn becomes the halves 2n and 2n+1, and Xn is the first of them.
type half int

// A vector is one half or two.
type vector []half

// The last two AVX2 registers are not available to the routines. Their halves take an operand from memory, and intermediate results.
var loaded, spare = vector{28, 29}, vector{30, 31}

func (h half) as(arrangement string) string { return fmt.Sprintf("V%d.%s", h, arrangement) }
func (h half) bytes() string                { return h.as("B16") }
func (h half) float() string                { return fmt.Sprintf("F%d", h) }
func (h half) lane(size string, i int) string {
	return fmt.Sprintf("V%d.%s[%d]", h, size, i)
}

// halves is how many a register has.
func (o operand) halves() int {
	if o[0] == 'Y' {
		return 2
	}
	return 1
}

// vector finds a register, or loads so many halves from memory.
func (t *text) vector(o operand, halves int) vector {
	if o.isMemory() {
		t.load(loaded[:halves], o)
		return loaded[:halves]
	}
	low := half(2 * o[1:].value())
	if low >= loaded[0] {
		t.refuse("the translation needs %s for itself", o)
	}
	return vector{low, low + 1}[:halves]
}

// result has write fill a register. As on x86, filling Xn clears the rest of Yn.
func (t *text) result(o operand, write func(dst vector)) {
	both := t.vector(o, 2)
	write(both[:o.halves()])
	if o.halves() == 1 {
		t.clear(both[1])
	}
}

func (t *text) clear(h half) { t.emit("VMOVI", "$0", h.bytes()) }

func (t *text) copy(dst, src vector) {
	for i := range dst {
		if dst[i] != src[i] {
			t.emit("VMOV", src[i].bytes(), dst[i].bytes())
		}
	}
}

func (t *text) load(dst vector, from operand) {
	if len(dst) == 1 {
		t.emit("FMOVQ", t.address(from), dst[0].float())
	} else {
		t.emit("FLDPQ", t.address(from), pair(dst))
	}
}

func (t *text) store(to operand, src vector) {
	if len(src) == 1 {
		t.emit("FMOVQ", src[0].float(), t.address(to))
	} else {
		t.emit("FSTPQ", pair(src), t.address(to))
	}
}

func pair(v vector) string { return fmt.Sprintf("(%s, %s)", v[0].float(), v[1].float()) }

// localsStart skips the return address, which arm64 keeps at the bottom of a frame, and keeps the locals aligned.
const localsStart = 16

var indexed = regexp.MustCompile(`^(-?\d*)\((\w+)\)(?:\((\w+)\*(\d)\))?$`)

// locate returns a place in memory as a register and an offset, since arm64 cannot add an index as well.
func (t *text) locate(o operand) (base string, offset int) {
	parts := indexed.FindStringSubmatch(string(o))
	base, offset = operand(parts[2]).register(), operand(parts[1]).value()
	if parts[2] == "SP" {
		base, offset = "RSP", offset+localsStart
	}
	if parts[3] == "" {
		return base, offset
	}
	if base == "RSP" { // it cannot be added to a shifted register
		t.emit("MOVD", base, pointer)
		base = pointer
	}
	t.emit("ADD", fmt.Sprint(operand(parts[3]).register(), "<<", strings.Index("1248", parts[4])), base, pointer)
	return pointer, offset
}

// address spells a place in memory. Arguments and symbols are spelt alike on both processors.
func (t *text) address(o operand) string {
	if !indexed.MatchString(string(o)) {
		return string(o)
	}
	base, offset := t.locate(o)
	return fmt.Sprintf("%d(%s)", offset, base)
}

// bareAddress has no offset, as the loads and stores of single lanes need.
func (t *text) bareAddress(o operand, further int) string {
	base, offset := t.locate(o)
	if offset+further != 0 {
		t.emit("ADD", constant(offset+further), base, pointer)
		base = pointer
	}
	return "(" + base + ")"
}

func constant(value int) string { return fmt.Sprint("$", value) }
