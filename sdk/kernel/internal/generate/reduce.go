package main

func dot(c *code) {
	c.reduce([]register{c.field("a"), c.field("b")}, func(total vector, terms []vector) { c.apply(multiplyAdd, total, terms[0], terms[1]) })
}

func sum(c *code) {
	c.reduce([]register{c.field("a")}, func(total vector, terms []vector) { c.apply(add, total, total, terms[0]) })
}

// reduce takes values from each source into a total: several vectors at a time, then one, and then single values.
func (c *code) reduce(sources []register, include func(total vector, terms []vector)) {
	const chains = 4 // enough to hide an addition's latency
	left, totals, terms := c.length("a"), c.vectors(chains), c.vectors(len(sources))
	take := func(totals []vector, values int, read func(vector, address)) {
		c.until(left, less, number(len(totals)*values), func() {
			for i, total := range totals {
				for j, source := range sources {
					read(terms[j], at(source).plus(i*values*valueSize))
				}
				include(total, terms)
			}
			for _, source := range sources {
				c.increase(source, number(len(totals)*values*valueSize))
			}
			c.decrease(left, number(len(totals)*values))
		})
	}
	load := func(dst vector, from address) { c.load(dst, from, whole) }
	total := totals[0]
	c.zero(total)
	c.unless(left, less, number(chains*c.lanes()), func() {
		for _, other := range totals[1:] {
			c.zero(other)
		}
		take(totals, c.lanes(), load)
		for _, other := range totals[1:] {
			c.apply(add, total, total, other)
		}
	})
	take(totals[:1], c.lanes(), load)
	for _, distance := range []int{8, 4, 1, 2} { // the quads, and then neighbours
		if distance < c.lanes() {
			c.swap(terms[0], total, distance)
			c.apply(add, total, total, terms[0])
		}
	}
	take(totals[:1], 1, c.broadcast)
	c.storeFirst(at(c.addressOf("total")), total)
}
