package main

// sparse computes all rows of one run of columns, and then the next run. A row's sums stay in registers.
func sparse(c *code) {
	const entrySize, endSize = 8, 4
	left, bDown, cDown, add := c.copyOf(number(0)), c.step("bDown"), c.step("cDown"), c.field("add")
	c.eachRun([]tile{{vectors: 8}, {vectors: 4}, {vectors: 3}, {vectors: 2}, {vectors: 1}}, left, func(t tile, last extent) {
		b, row, ends, entry := c.field("b"), c.field("c"), c.field("ends"), c.field("first")
		c.advance(b, left, "")
		c.advance(row, left, "")
		entries := c.field("entries")
		c.emit(c.scalars.shiftLeft, number(3), entry)
		c.increase(entry, entries)
		sums := c.vectors(t.vectors)
		each := func(pointer register, visit func(address, vector, extent)) {
			for v, sum := range sums {
				visit(at(pointer).plus(v*c.lanes()*valueSize), sum, extentOf(v, t.vectors, last))
			}
		}
		c.repeat(c.length("ends"), func() {
			for _, sum := range sums {
				c.zero(sum)
			}
			c.unless(add, equal, number(0), func() { each(row, func(a address, sum vector, e extent) { c.load(sum, a, e) }) })
			end := c.register()
			c.emit(c.scalars.moveInt32, at(ends), end)
			c.emit(c.scalars.shiftLeft, number(3), end)
			c.increase(end, entries)
			c.until(entry, equal, end, func() {
				source, weight, value := c.register(), c.vector(), c.vector()
				c.emit(c.scalars.moveInt32, at(entry), source)
				c.broadcast(weight, at(entry).plus(valueSize))
				c.scale(source, bDown)
				c.increase(source, b)
				each(source, func(a address, sum vector, e extent) {
					c.load(value, a, e)
					c.apply(multiplyAdd, sum, weight, value)
				})
				c.increase(entry, number(entrySize))
			})
			each(row, c.store)
			c.increase(ends, number(endSize))
			c.increase(row, cDown)
		})
	})
}
