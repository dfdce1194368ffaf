package main

// As in package kernel.
const searchSamples, searchCentres, searchLength = 32, 12, 32000

// searchLevels follows its twin, with a sample in each lane. Only AVX-512 has it.
func searchLevels(c *code) {
	c.useConstants()
	m, width := c.machine.(avx512), searchSamples/c.lanes()
	for v := range width {
		c.scope(func() { roundSamples(c, v*c.vectorSize()) })
	}
	levels, best, centre := c.field("levels"), c.vectors(width), c.vector()
	c.zero(centre)
	for _, v := range best {
		c.scope(func() {
			least := c.pattern(signBit)
			c.apply(or, v, least, least)
		})
	}
	c.repeat(c.field("groups"), func() {
		sums, rounded := c.vectors(searchCentres*width), c.field("rounded")
		for _, sum := range sums {
			c.zero(sum)
		}
		c.repeat(c.field("pairs"), func() {
			samples, level := c.vectors(width), c.vector()
			for v, sample := range samples {
				c.load(sample, at(rounded).plus(v*c.vectorSize()), whole)
			}
			for i := range searchCentres {
				c.broadcast(level, at(levels).plus(i*valueSize))
				for v, sample := range samples {
					c.apply(multiplyAddLevels, sums[i*width+v], level, sample)
				}
			}
			c.increase(rounded, number(searchSamples*valueSize))
			c.increase(levels, number(searchCentres*valueSize))
		})
		numbers, one := c.broadcastField("numbers"), c.pattern(1)
		for i := range searchCentres {
			for v, sum := range sums[i*width:][:width] {
				c.apply(or, sum, sum, numbers)
				c.apply(subtractIntegers, sum, sum, centre)
				c.emit("VPMAXSD", m.name(sum), m.name(best[v]), m.name(best[v]))
			}
			c.apply(addIntegers, centre, centre, one)
		}
	})
	numbers, places := c.broadcastField("numbers"), c.addressOf("places")
	for v, highest := range best {
		c.apply(andNot, highest, numbers, highest)
		c.store(at(places).plus(v*c.vectorSize()), highest, whole)
	}
}

// roundSamples scales the samples that lie some bytes into each row, and pairs their levels.
func roundSamples(c *code, offset int) {
	const rowSize, levelBits = searchSamples * valueSize, 16
	eachPair := func(body func(low, high vector)) {
		c.scope(func() {
			samples, origin := c.field("samples"), c.field("origin")
			c.repeat(c.field("pairs"), func() {
				pair, centre := c.vectors(2), c.vector()
				for i, v := range pair {
					c.load(v, at(samples).plus(offset+i*rowSize), whole)
					c.broadcast(centre, at(origin).plus(i*valueSize))
					c.apply(subtract, v, v, centre)
				}
				body(pair[0], pair[1])
				c.increase(samples, number(2*rowSize))
				c.increase(origin, number(2*valueSize))
			})
		})
	}
	scale, lowBits, rounded := c.constant(0), c.pattern(1<<levelBits-1), c.field("rounded")
	eachPair(func(low, high vector) {
		for _, v := range []vector{low, high} {
			c.apply(multiply, v, v, v)
			c.apply(add, scale, scale, v)
		}
	})
	c.root(scale)
	c.with(divide, searchLength, scale)
	eachPair(func(low, high vector) {
		for _, v := range []vector{low, high} {
			name := c.machine.(avx512).name(v)
			c.apply(multiply, v, v, scale)
			c.emit("VCVTPS2DQ", name, name)
		}
		c.apply(and, low, low, lowBits)
		c.shiftLanes(high, levelBits)
		c.apply(or, low, low, high)
		c.store(at(rounded).plus(offset), low, whole)
		c.increase(rounded, number(rowSize))
	})
}
