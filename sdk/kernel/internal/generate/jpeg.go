package main

// doubleChroma works on two 16-bit sums in each lane. Neither is large enough to carry into the other.
func doubleChroma(c *code) {
	const inBoth, sumBits = 0x00010001, 4 // the weights add up to 2⁴
	c.useConstants()
	out, near, far, left := c.field("out"), c.field("near"), c.field("far"), c.length("out")
	eight, seven, lowBytes := c.pattern(8*inBoth), c.pattern(7*inBoth), c.pattern(0xff*inBoth)
	triple := func(dst, src vector) {
		c.apply(addIntegers, dst, src, src)
		c.apply(addIntegers, dst, dst, src)
	}
	c.until(left, atMost, number(0), func() {
		blends, samples := c.vectors(3), c.vector()
		for i, sum := range blends {
			c.bytes().widen(samples, at(near).plus(i), 2)
			triple(sum, samples)
			c.bytes().widen(samples, at(far).plus(i), 2)
			c.apply(addIntegers, sum, sum, samples)
		}
		first, here, second := blends[0], samples, blends[2]
		triple(here, blends[1])
		c.apply(addIntegers, first, first, here)
		c.apply(addIntegers, first, first, eight)
		c.shiftLanes(first, -sumBits)
		c.apply(and, first, first, lowBytes)
		c.apply(addIntegers, second, second, here)
		c.apply(addIntegers, second, second, seven)
		c.shiftLanes(second, 8-sumBits)
		c.apply(andNot, second, second, lowBytes)
		c.apply(or, first, first, second)
		c.store(at(out), first, whole)
		c.increase(near, number(c.vectorSize()/2))
		c.increase(far, number(c.vectorSize()/2))
		c.increase(out, number(c.vectorSize()))
		c.decrease(left, number(c.vectorSize()))
	})
}

func convertColours(c *code) {
	const bands, quad, weightBits = 3, 4, 16
	c.useConstants()
	rgb, planes, left := c.field("rgb"), []register{c.field("luma"), c.field("cb"), c.field("cr")}, c.length("luma")
	gain, offset := c.broadcastField("gain"), c.broadcastField("offset")
	crR, cbG, crG, cbB := c.broadcastField("crR"), c.broadcastField("cbG"), c.broadcastField("crG"), c.broadcastField("cbB")
	middle, order := c.pattern(128), c.loaded(c.field("order"), whole)
	c.until(left, atMost, number(0), func() {
		grey, blue, red, green, share := c.vector(), c.vector(), c.vector(), c.vector(), c.vector()
		for i, samples := range []vector{grey, blue, red} {
			c.bytes().widen(samples, at(planes[i]), valueSize)
			c.increase(planes[i], number(c.lanes()))
		}
		c.apply(multiplyIntegers, grey, grey, gain)
		c.apply(addIntegers, grey, grey, offset)
		c.apply(subtractIntegers, blue, blue, middle)
		c.apply(subtractIntegers, red, red, middle)
		c.apply(multiplyIntegers, share, blue, cbG)
		c.apply(subtractIntegers, green, grey, share)
		c.apply(multiplyIntegers, share, red, crG)
		c.apply(subtractIntegers, green, green, share)
		c.apply(multiplyIntegers, red, red, crR)
		c.apply(addIntegers, red, red, grey)
		c.apply(multiplyIntegers, blue, blue, cbB)
		c.apply(addIntegers, blue, blue, grey)
		for _, band := range []vector{red, green, blue} {
			c.shiftSigned(band, weightBits)
		}
		c.bytes().pack(red, green, valueSize)
		c.bytes().pack(blue, green, valueSize)
		c.bytes().pack(red, blue, 2)
		c.bytes().shuffle(red, order)
		c.bytes().storeQuads(at(rgb), red, bands*quad)
		c.increase(rgb, number(bands*c.lanes()))
		c.decrease(left, number(c.lanes()))
	})
}
