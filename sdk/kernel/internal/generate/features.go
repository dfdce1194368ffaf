package main

import "math"

// bend follows its twin. It takes the power through the logarithm.
func bend(c *code) {
	byField := func(op operation, x vector, field string) {
		c.scope(func() { c.apply(op, x, x, c.broadcastField(field)) })
	}
	c.eachValue(func(x vector) {
		power, bent := c.vector(), c.vector()
		c.apply(or, power, x, x)
		c.apply(or, bent, x, x)
		byField(above, bent, "knee")
		byField(multiply, x, "slope")
		byField(add, x, "intercept")
		byField(add, power, "shift")
		byField(multiply, power, "scale")
		c.logarithm(power)
		byField(multiply, power, "exponent")
		c.with(minimum, expLimit, power)
		c.exponential(power, -expLimit)
		c.choose(x, power, bent)
	})
}

// shareGradients follows its twin in package sift.
func shareGradients(c *code) {
	c.useConstants()
	bins, across, down, zero := c.field("bins"), c.field("dx"), c.field("dy"), c.constant(0)
	step := c.inBytes(c.length("dx"))
	c.eachVector(c.length("dx"), []register{bins, across, down}, func(e extent) {
		sides := c.vectors(4) // right, left, down and up
		for axis, pointer := range []register{across, down} {
			forward, back := sides[2*axis], sides[2*axis+1]
			c.load(back, at(pointer), e)
			c.apply(maximum, forward, zero, back)
			c.apply(subtract, back, forward, back)
		}
		plane, share := c.copyOf(bins), c.vector()
		write := func() {
			c.store(at(plane), share, e)
			c.increase(plane, step)
		}
		for i, side := range sides {
			other := sides[2-i&^1:]
			c.apply(add, share, other[0], other[1])
			c.apply(subtract, share, side, share)
			c.apply(maximum, share, zero, share)
			write()
		}
		for i := range sides {
			c.apply(minimum, share, sides[i%2], sides[2+i/2])
			c.with(multiply, math.Sqrt2, share)
			write()
		}
	})
}

// rootShares follows its twin in package sift. A descriptor is a whole number of vectors.
func rootShares(c *code) {
	const length = 128
	c.useConstants()
	values, floor := c.field("values"), c.broadcastField("floor")
	c.repeat(c.field("count"), func() {
		total, x := c.constant(0), c.vector()
		for offset := 0; offset < length*valueSize; offset += c.vectorSize() {
			c.load(x, at(values).plus(offset), whole)
			c.apply(add, total, total, x)
		}
		c.acrossLanes(add, total)
		c.apply(add, total, total, floor)
		c.with(divide, 1, total)
		for offset := 0; offset < length*valueSize; offset += c.vectorSize() {
			c.load(x, at(values).plus(offset), whole)
			c.apply(multiply, x, x, total)
			c.root(x)
			c.store(at(values).plus(offset), x, whole)
		}
		c.increase(values, number(length*valueSize))
	})
}

// copyRows goes down all rows for each vector's worth of columns.
func copyRows(c *code) {
	dst, src, dstDown, srcDown := c.field("dst"), c.field("src"), c.step("dstDown"), c.step("srcDown")
	c.eachVector(c.field("cols"), []register{dst, src}, func(e extent) {
		to, from := c.copyOf(dst), c.copyOf(src)
		c.repeat(c.field("rows"), func() {
			c.store(at(to), c.loaded(from, e), e)
			c.increase(to, dstDown)
			c.increase(from, srcDown)
		})
	})
}
