package main

import (
	"fmt"
	"strings"
)

// A register holds an integer or a pointer. A constant, written $n, can often stand in for one.
type register string

func number(n int) register { return register(fmt.Sprint("$", n)) }

// A vector is a vector register's number.
type vector int

// valueSize is the bytes in a lane.
const valueSize = 4

// An address is base + scale·index + offset, in bytes. It has an index or an offset, not both.
type address struct {
	base, index   register
	scale, offset int
}

func at(base register) address { return address{base: base} }

func (a address) plus(bytes int) address {
	a.offset += bytes
	return a
}

func (a address) String() string {
	if a.index == "" {
		return fmt.Sprintf("%d(%s)", a.offset, a.base)
	}
	return fmt.Sprintf("(%s)(%s*%d)", a.base, a.index, a.scale)
}

// An architecture spells the instructions on integers. Each takes its destination last.
type architecture struct {
	name                         string
	registers                    []register
	move, moveInt32, moveByte    string
	add, subtract, multiply, and string
	shiftLeft, shiftRight        string
	compare, branch              string // branch is completed by a condition
	comparesBackwards            bool
	multiples                    int // of an index register that an address can add, counting 0
}

// A condition compares signed integers.
type condition string

const (
	less    condition = "LT"
	atMost  condition = "LE"
	equal   condition = "EQ"
	unequal condition = "NE"
	atLeast condition = "GE"
	greater condition = "GT"
)

// code is one routine while it is written for one machine. Its only argument points to a struct.
type code struct {
	machine
	*text
	scalars       architecture
	argumentType  string
	argument      register
	constantsAt   register // set by useConstants
	usedRegisters int
	usedVectors   int
}

// text collects lines of assembly.
type text struct {
	strings.Builder
	labels    int
	constants []uint32 // of the whole file
}

func (t *text) emit(instruction string, operands ...any) {
	var words []string
	for _, operand := range operands {
		words = append(words, fmt.Sprint(operand))
	}
	fmt.Fprintln(t, "\t"+strings.TrimSpace(instruction+" "+strings.Join(words, ", ")))
}

func (t *text) newLabel() string {
	t.labels++
	return fmt.Sprint("l", t.labels)
}

func (t *text) place(label string) { fmt.Fprintf(t, "%s:\n", label) }

func (c *code) register() register {
	c.usedRegisters++
	return c.scalars.registers[c.usedRegisters-1]
}

func (c *code) vector() vector {
	if c.usedVectors == c.properties().vectors {
		panic("out of vector registers")
	}
	c.usedVectors++
	return vector(c.usedVectors - 1)
}

func (c *code) vectors(n int) []vector {
	all := make([]vector, n)
	for i := range all {
		all[i] = c.vector()
	}
	return all
}

// scope frees the registers that body takes.
func (c *code) scope(body func()) {
	registers, vectors := c.usedRegisters, c.usedVectors
	body()
	c.usedRegisters, c.usedVectors = registers, vectors
}

func (c *code) lanes() int { return c.properties().lanes }

// vectorSize is in bytes.
func (c *code) vectorSize() int { return valueSize * c.lanes() }

func (c *code) set(dst, src register)      { c.emit(c.scalars.move, src, dst) }
func (c *code) increase(dst, by register)  { c.emit(c.scalars.add, by, dst) }
func (c *code) decrease(dst, by register)  { c.emit(c.scalars.subtract, by, dst) }
func (c *code) scale(dst, factor register) { c.emit(c.scalars.multiply, factor, dst) }

func (c *code) copyOf(src register) register {
	dst := c.register()
	c.set(dst, src)
	return dst
}

// placeOf addresses a field of the argument, by the offsets that the compiler writes to go_asm.h.
func (c *code) placeOf(name string, offset int) register {
	return register(fmt.Sprintf("(%s_%s+%d)(%s)", c.argumentType, name, offset, c.argument))
}

// addressOf returns a pointer to a field of the argument.
func (c *code) addressOf(name string) register {
	pointer := c.copyOf(c.argument)
	c.increase(pointer, register(fmt.Sprintf("$%s_%s", c.argumentType, name)))
	return pointer
}

// broadcastField returns a new register with a 32-bit field of the argument in every lane.
func (c *code) broadcastField(name string) vector {
	v := c.vector()
	c.scope(func() { c.broadcast(v, at(c.addressOf(name))) })
	return v
}

// field loads an int of the argument, or the start of a slice.
func (c *code) field(name string) register { return c.copyOf(c.placeOf(name, 0)) }

// length loads the length of one of the argument's slices.
func (c *code) length(name string) register { return c.copyOf(c.placeOf(name, 8)) }

// step loads a count of values as a count of bytes.
func (c *code) step(name string) register { return c.inBytes(c.field(name)) }

func (c *code) inBytes(values register) register {
	c.emit(c.scalars.shiftLeft, number(2), values)
	return values
}

// advance moves a pointer on by count of the steps that a field holds. With no field a step is one value.
func (c *code) advance(pointer, count register, field string) {
	c.scope(func() {
		distance := c.copyOf(count)
		if field != "" {
			c.scale(distance, c.field(field))
		}
		c.increase(pointer, c.inBytes(distance))
	})
}

func (c *code) jumpIf(a register, is condition, b register, label string) {
	if c.scalars.comparesBackwards {
		a, b = b, a
	}
	c.emit(c.scalars.compare, a, b)
	c.emit(c.scalars.branch+string(is), label)
}

// unless runs body if the comparison fails.
func (c *code) unless(a register, is condition, b register, body func()) {
	end := c.newLabel()
	c.jumpIf(a, is, b, end)
	c.scope(body)
	c.place(end)
}

// until repeats body while the comparison fails, which may be never.
func (c *code) until(a register, is condition, b register, body func()) {
	opposite := map[condition]condition{less: atLeast, atMost: greater, equal: unequal, unequal: equal, atLeast: less, greater: atMost}
	c.unless(a, is, b, func() {
		again := c.newLabel()
		c.place(again)
		body()
		c.jumpIf(a, opposite[is], b, again)
	})
}

// repeat runs body count times, which is at least once, and uses count up.
func (c *code) repeat(count register, body func()) {
	again := c.newLabel()
	c.place(again)
	c.scope(body)
	c.decrease(count, number(1))
	c.jumpIf(count, unequal, number(0), again)
}

// spaced returns n addresses that lie step apart from first on, and the pointers that they are made of.
func (c *code) spaced(first, step register, n int) (all []address, pointers []register) {
	each := c.scalars.multiples
	pointers = []register{first}
	for i := range n {
		if i > 0 && i%each == 0 {
			next := c.copyOf(pointers[len(pointers)-1])
			for range each {
				c.increase(next, step)
			}
			pointers = append(pointers, next)
		}
		all = append(all, at(pointers[i/each]))
		if i%each > 0 {
			all[i].index, all[i].scale = step, i%each
		}
	}
	return all, pointers
}

// eachVector runs body on each vector's worth of count values, and uses count up. The pointers move along.
func (c *code) eachVector(count register, pointers []register, body func(extent)) {
	c.until(count, less, number(c.lanes()), func() {
		body(whole)
		for _, pointer := range pointers {
			c.increase(pointer, number(c.vectorSize()))
		}
		c.decrease(count, number(c.lanes()))
	})
	c.unless(count, equal, number(0), func() {
		c.setPart(count)
		body(part)
	})
}
