package main

import (
	"math"
	"slices"
)

// The layout of a float32.
const (
	mantissaBits = 23
	exponentBias = 127
	signBit      = 1 << 31
)

// useConstants takes a register for the routine's use of constant.
func (c *code) useConstants() { c.constantsAt = c.copyOf("$constants<>(SB)") }

// constant returns a new register with a number in every lane.
func (c *code) constant(value float64) vector { return c.pattern(math.Float32bits(float32(value))) }

func (c *code) pattern(bits uint32) vector {
	if !slices.Contains(c.constants, bits) {
		c.constants = append(c.constants, bits)
	}
	v := c.vector()
	c.broadcast(v, at(c.constantsAt).plus(valueSize*slices.Index(c.constants, bits)))
	return v
}

// with sets x to an operation on a number and x.
func (c *code) with(op operation, value float64, x vector) {
	c.scope(func() { c.apply(op, x, c.constant(value), x) })
}

// polynomial replaces x by one. Its coefficients are given from the highest power down.
func (c *code) polynomial(x vector, coefficients ...float64) {
	c.scope(func() {
		sum := c.constant(coefficients[0])
		for _, coefficient := range coefficients[1:] {
			c.scope(func() {
				next := c.constant(coefficient)
				c.apply(multiplyAdd, next, sum, x)
				c.apply(or, sum, next, next)
			})
		}
		c.apply(or, x, sum, sum)
	})
}

// exponential replaces x, which is at most expLimit, by exp(max(x, least)): a power of two, times Taylor's series for the rest.
func (c *code) exponential(x vector, least float64) {
	const (
		degree  = 6
		rounder = 3<<(mantissaBits-1) + exponentBias // adding it leaves a biased whole number in the lowest bits
	)
	series := []float64{1}
	for power := 1.0; power <= degree; power++ {
		series = slices.Insert(series, 0, series[0]*math.Ln2/power)
	}
	c.scope(func() {
		c.with(maximum, least, x) // in this order a NaN stays
		c.with(multiply, math.Log2E, x)
		whole, power := c.constant(rounder), c.vector()
		c.apply(add, power, x, whole)
		c.apply(subtract, whole, power, whole)
		c.apply(subtract, x, x, whole)
		c.shiftLanes(power, mantissaBits)
		c.polynomial(x, series...)
		c.apply(multiply, x, x, power)
	})
}

// logarithm replaces a positive x by its own: that of its power of two, plus 2·artanh((m−1)/(m+1)) for its mantissa m.
func (c *code) logarithm(x vector) {
	c.scope(func() {
		power, one, z := c.vector(), c.constant(1), c.pattern(1<<mantissaBits-1)
		c.apply(or, power, x, x)
		lost := c.vector() // 0, or the NaN that the work on bits would lose
		c.apply(subtract, lost, x, x)
		c.shiftLanes(power, -mantissaBits)
		c.with(or, 1<<mantissaBits, power)
		c.with(add, -(1<<mantissaBits + exponentBias), power)
		c.apply(and, x, x, z)
		c.apply(or, x, x, one)
		c.apply(subtract, z, x, one)
		c.apply(add, x, x, one)
		c.apply(divide, z, z, x)
		c.apply(multiply, x, z, z)
		c.polynomial(x, 2.0/13, 2.0/11, 2.0/9, 2.0/7, 2.0/5, 2.0/3, 2)
		c.apply(multiply, x, x, z)
		c.apply(multiplyAdd, x, power, c.constant(math.Ln2))
		c.apply(add, x, x, lost)
	})
}

// The least exponents, as in package kernel.
const leastExponent, expLimit = -30, 80

// eachValue sets dst to a function of a.
func (c *code) eachValue(function func(x vector)) {
	c.useConstants()
	dst, src := c.field("dst"), c.field("a")
	c.eachVector(c.length("dst"), []register{dst, src}, func(e extent) {
		x := c.loaded(src, e)
		function(x)
		c.store(at(dst), x, e)
	})
}

func exp(c *code) {
	c.eachValue(func(x vector) {
		c.with(minimum, expLimit, x)
		c.exponential(x, -expLimit)
	})
}

// tanh is (exp(2x) − 1)/(exp(2x) + 1).
func tanh(c *code) {
	c.eachValue(func(x vector) {
		c.apply(add, x, x, x)
		c.with(minimum, expLimit, x)
		c.exponential(x, -expLimit)
		one, numerator := c.constant(1), c.vector()
		c.apply(subtract, numerator, x, one)
		c.apply(add, x, x, one)
		c.apply(divide, x, numerator, x)
	})
}

// gelu follows its twin, which explains the numbers.
func gelu(c *code) {
	c.useConstants()
	values := c.field("dst")
	c.eachVector(c.length("dst"), []register{values}, func(e extent) {
		x, size, bell, t := c.loaded(values, e), c.pattern(signBit), c.vector(), c.vector()
		c.apply(andNot, size, x, size)
		c.apply(multiply, bell, x, x)
		c.with(multiply, -0.5, bell)
		c.exponential(bell, leastExponent)
		c.apply(or, t, size, size)
		c.polynomial(t, 0.2316419, 1)
		c.with(divide, 1, t)
		c.polynomial(t, -0.530702715, 0.726576014, -0.710706871, 0.142248368, -0.127414796, 0)
		c.apply(multiply, bell, bell, t)
		c.with(maximum, 0, x)
		c.apply(multiplyAdd, x, size, bell)
		c.store(at(values), x, e)
	})
}
