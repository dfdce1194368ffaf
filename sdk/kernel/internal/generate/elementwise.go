package main

import "slices"

// loaded returns a new register with the values at a pointer.
func (c *code) loaded(pointer register, e extent) vector {
	v := c.vector()
	c.load(v, at(pointer), e)
	return v
}

// choose sets dst to src in the lanes where mask is all ones. It overwrites mask.
func (c *code) choose(dst, src, mask vector) {
	c.apply(andNot, dst, dst, mask)
	c.apply(and, mask, mask, src)
	c.apply(or, dst, dst, mask)
}

func extend(c *code) {
	lows, highs, row := c.field("dst"), c.field("a"), c.field("b")
	c.eachVector(c.length("dst"), []register{lows, highs, row}, func(e extent) {
		low, high, value, beyond := c.loaded(lows, e), c.loaded(highs, e), c.loaded(row, e), c.vector()
		c.apply(above, beyond, low, value)
		c.choose(low, value, beyond)
		c.store(at(lows), low, e)
		c.apply(above, beyond, value, high)
		c.choose(high, value, beyond)
		c.store(at(highs), high, e)
	})
}

func gate(c *code) {
	values, gates, zero := c.field("dst"), c.field("a"), c.vector()
	c.zero(zero)
	c.eachVector(c.length("dst"), []register{values, gates}, func(e extent) {
		value, open := c.loaded(values, e), c.loaded(gates, e)
		c.apply(above, open, open, zero)
		c.apply(and, value, value, open)
		c.store(at(values), value, e)
	})
}

func mix(c *code) {
	dst, a, b, weights := c.field("dst"), c.field("a"), c.field("b"), c.field("weights")
	var factors [3]vector // of a, of b and of 1
	for i := range factors {
		factors[i] = c.vector()
		c.broadcast(factors[i], at(weights).plus(i*valueSize))
	}
	c.eachVector(c.length("dst"), []register{dst, a, b}, func(e extent) {
		sum := c.loaded(a, e)
		c.apply(multiply, sum, sum, factors[0])
		c.apply(multiplyAdd, sum, c.loaded(b, e), factors[1])
		c.apply(add, sum, sum, factors[2])
		c.store(at(dst), sum, e)
	})
}

func hypot(c *code) {
	dst, a, b := c.field("dst"), c.field("a"), c.field("b")
	c.eachVector(c.length("dst"), []register{dst, a, b}, func(e extent) {
		x, y := c.loaded(a, e), c.loaded(b, e)
		c.apply(multiply, x, x, x)
		c.apply(multiply, y, y, y)
		c.apply(add, x, x, y)
		c.root(x)
		c.store(at(dst), x, e)
	})
}

// transpose turns square tiles in the registers.
func transpose(c *code) {
	n, top := c.lanes(), c.copyOf(number(0))
	c.whileLeft("rows", top, 1, func() {
		left := c.copyOf(number(0))
		c.whileLeft("cols", left, 1, func() {
			src, dst, rows, cols := c.field("src"), c.field("dst"), c.leftOf("rows", top), c.leftOf("cols", left)
			c.advance(src, top, "srcDown")
			c.advance(src, left, "")
			c.advance(dst, left, "dstDown")
			c.advance(dst, top, "")
			tile := c.vectors(n)
			c.moveTile(tile, src, c.step("srcDown"), rows, cols, func(a address, v vector, e extent) { c.load(v, a, e) })
			c.turn(tile)
			c.moveTile(tile, dst, c.step("dstDown"), cols, rows, c.store)
			c.increase(left, number(n))
		})
		c.increase(top, number(n))
	})
}

// turn transposes a tile: each square of four quads, and then the squares. It renames the registers.
func (c *code) turn(tile []vector) {
	const quad = 4
	spare := c.vectors(2)
	shuffle := func(instruction func(first, second, a, b vector), a, b vector) (first, second vector) {
		first, second = spare[0], spare[1]
		instruction(first, second, a, b)
		spare = []vector{a, b}
		return first, second
	}
	for rows := range slices.Chunk(tile, quad) {
		for range 2 {
			before := slices.Clone(rows)
			for i := range quad / 2 {
				rows[2*i], rows[2*i+1] = shuffle(c.zip, before[i], before[quad/2+i])
			}
		}
	}
	squares := len(tile) / quad
	for side := 1; side < squares; side *= 2 {
		before := slices.Clone(tile)
		for i := range len(tile) / 2 {
			pair, row := i/quad, i%quad
			tile[i], tile[len(tile)/2+i] = shuffle(c.unzipQuads, before[2*pair*quad+row], before[(2*pair+1)*quad+row])
		}
	}
}

// moveTile loads or stores as much of a tile as lies within so many rows and columns.
func (c *code) moveTile(tile []vector, row, down, rows, cols register, move func(address, vector, extent)) {
	end := c.newLabel()
	all := func(e extent) {
		for i, v := range tile {
			c.jumpIf(rows, equal, number(i), end)
			move(at(row), v, e)
			c.increase(row, down)
		}
	}
	c.unless(cols, atLeast, number(c.lanes()), func() {
		c.setPart(cols)
		all(part)
		c.emit("JMP", end)
	})
	all(whole)
	c.place(end)
}

// pairNeighbours makes half a vector of pairs from each vector of values. Only AVX-512 has it.
func pairNeighbours(c *code) {
	m, dst, src, count := c.machine.(avx512), c.field("dst"), c.field("a"), c.length("a")
	const vectorSize = 64
	c.until(count, less, number(2*c.lanes()), func() {
		low, high := c.loaded(src, whole), c.vector()
		c.load(high, at(src).plus(vectorSize), whole)
		m.round(low, low, high)
		c.store(at(dst), low, whole)
		c.increase(src, number(2*vectorSize))
		c.increase(dst, number(vectorSize))
		c.decrease(count, number(2*c.lanes()))
	})
	c.until(count, atMost, number(0), func() {
		c.setPart(count)
		values := c.loaded(src, part)
		m.round(values, values, values)
		pairs := c.copyOf(count)
		c.increase(pairs, number(1))
		c.emit(c.scalars.shiftRight, number(1), pairs)
		c.setPart(pairs)
		c.store(at(dst), values, part) // the next turn overwrites what is past this one's half
		c.increase(src, number(vectorSize))
		c.increase(dst, number(vectorSize/2))
		c.decrease(count, number(c.lanes()))
	})
}

// pairRows pairs each value of a with that of b. Only AVX-512 has it.
func pairRows(c *code) {
	m, dst, a, b, order := c.machine.(avx512), c.field("dst"), c.field("a"), c.field("b"), c.vector()
	c.emit("VMOVUPS", "·interleaving(SB)", m.name(order))
	c.eachVector(c.length("dst"), []register{dst, a, b}, func(e extent) {
		low, high := c.loaded(a, e), c.loaded(b, e)
		m.round(low, low, high)
		c.emit("VPERMW", m.name(low), m.name(order), m.name(low))
		c.store(at(dst), low, e)
	})
}
