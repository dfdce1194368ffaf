package main

import "math"

// acrossLanes leaves in every lane the result of combining them all.
func (c *code) acrossLanes(op operation, x vector) {
	c.scope(func() {
		other := c.vector()
		for distance := c.lanes() / 2; distance > 0; distance /= 2 {
			c.swap(other, x, distance)
			c.apply(op, x, x, other)
		}
	})
}

func softmaxRow(c *code) {
	c.useConstants()
	pass := func(body func(place address, x vector, e extent)) {
		c.scope(func() {
			values := c.field("dst")
			c.eachVector(c.length("dst"), []register{values}, func(e extent) { body(at(values), c.loaded(values, e), e) })
		})
	}
	// inside has ones in the lanes that a part holds.
	inside := func() vector {
		mask := c.loaded(c.copyOf("$·ones(SB)"), part)
		c.scope(func() { c.apply(above, mask, mask, c.constant(0)) })
		return mask
	}
	highest, total := c.constant(math.Inf(-1)), c.constant(0)
	pass(func(_ address, x vector, e extent) {
		c.apply(maximum, x, highest, x)
		if e == part {
			c.choose(highest, x, inside())
		} else {
			c.apply(or, highest, x, x)
		}
	})
	c.acrossLanes(maximum, highest)
	pass(func(place address, x vector, e extent) {
		c.apply(subtract, x, x, highest)
		c.exponential(x, leastExponent)
		c.store(place, x, e)
		if e == part {
			c.apply(and, x, x, inside())
		}
		c.apply(add, total, total, x)
	})
	c.acrossLanes(add, total)
	c.with(divide, 1, total)
	pass(func(place address, x vector, e extent) {
		c.apply(multiply, x, x, total)
		c.store(place, x, e)
	})
}

// A descent runs its body on each row of one vector's worth of columns.
type descent func(body func(place address, x vector))

// eachColumns runs body on each vector's worth of a matrix's columns, whose rows have room for whole vectors.
func (c *code) eachColumns(body func(first address, down descent)) {
	c.useConstants()
	top, left, step := c.field("values"), c.field("cols"), c.step("stride")
	c.until(left, atMost, number(0), func() {
		body(at(top), func(each func(address, vector)) {
			c.scope(func() {
				row := c.copyOf(top)
				c.repeat(c.field("rows"), func() {
					each(at(row), c.loaded(row, whole))
					c.increase(row, step)
				})
			})
		})
		c.increase(top, number(valueSize*c.lanes()))
		c.decrease(left, number(c.lanes()))
	})
}

// exponentials returns the highest score of each column, and the sum of exp(score − highest). It shows each of those terms to keep.
func (c *code) exponentials(down descent, keep func(address, vector)) (highest, total vector) {
	highest, total = c.constant(math.Inf(-1)), c.constant(0)
	down(func(_ address, x vector) { c.apply(maximum, highest, highest, x) })
	down(func(place address, x vector) {
		c.apply(subtract, x, x, highest)
		c.exponential(x, -expLimit)
		c.apply(add, total, total, x)
		keep(place, x)
	})
	return highest, total
}

func softmaxColumns(c *code) {
	c.eachColumns(func(_ address, down descent) {
		_, total := c.exponentials(down, func(place address, x vector) { c.store(place, x, whole) })
		c.with(divide, 1, total)
		down(func(place address, x vector) {
			c.apply(multiply, x, x, total)
			c.store(place, x, whole)
		})
	})
}

func logSoftmaxColumns(c *code) {
	c.eachColumns(func(_ address, down descent) {
		highest, total := c.exponentials(down, func(address, vector) {})
		c.logarithm(total)
		down(func(place address, x vector) {
			c.apply(subtract, x, x, highest)
			c.apply(subtract, x, x, total)
			c.store(place, x, whole)
		})
	})
}

func argMaxColumns(c *code) {
	c.eachColumns(func(first address, down descent) {
		highest, best, row, one, higher := c.constant(math.Inf(-1)), c.constant(0), c.constant(0), c.constant(1), c.vector()
		down(func(_ address, x vector) {
			c.apply(above, higher, x, highest)
			c.apply(maximum, highest, x, highest)
			c.apply(and, higher, higher, row)
			c.apply(maximum, best, best, higher) // rows only rise
			c.apply(add, row, row, one)
		})
		c.store(first, best, whole)
	})
}
