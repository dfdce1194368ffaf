package main

func polar(c *code) {
	c.useConstants()
	slots, dx, dy := c.field("slots"), c.field("dx"), c.field("dy")
	sign, tiny, scale := c.pattern(signBit), c.broadcastField("tiny"), c.broadcastField("scale")
	c.eachVector(c.length("slots"), []register{slots, dx, dy}, func(e extent) {
		x, y, length, slot := c.loaded(dx, e), c.loaded(dy, e), c.vector(), c.vector()
		c.apply(multiply, length, x, x)
		c.apply(multiplyAdd, length, y, y)
		c.root(length)
		c.store(at(dx), length, e)
		c.apply(andNot, length, x, sign)
		c.apply(andNot, slot, y, sign)
		c.apply(add, length, length, slot)
		c.apply(add, length, length, tiny)
		c.apply(and, y, y, sign)
		c.apply(xor, x, x, y)
		c.apply(divide, x, x, length)
		c.apply(or, slot, scale, scale)
		c.apply(multiplyAdd, slot, x, scale)
		c.truncate(slot)
		c.store(at(slots), slot, e)
	})
}
