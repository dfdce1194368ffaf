package main

// Sizes as in package trees.
const (
	treeLanes      = 8 // divides the width of every row that is added
	rankedTogether = 32
	sweptRows      = 256
)

func scatter(c *code) {
	keys := c.field("keys")
	c.addRows(func(to, from register) { c.emit(c.scalars.moveByte, address{base: keys, index: from, scale: 1}, to) })
}

func gather(c *code) {
	next := c.copyOf(number(0))
	c.addRows(func(to, _ register) {
		c.set(to, next)
		c.increase(next, number(1))
	})
}

// addRows adds each listed row of src to the row of dst that target gives it. Narrow rows get loops of their own.
func (c *code) addRows(target func(to, from register)) {
	const mostUnrolled = 3
	dst, src, list, last, size := c.field("dst"), c.field("src"), c.field("rows"), c.inBytes(c.length("rows")), c.step("width")
	c.increase(last, list)
	to, from := c.register(), c.register()
	eachRow := func(body func()) {
		c.until(list, atLeast, last, func() {
			c.emit(c.scalars.moveInt32, at(list), from)
			target(to, from)
			c.scale(to, size)
			c.scale(from, size)
			c.increase(to, dst)
			c.increase(from, src)
			body()
			c.increase(list, number(valueSize))
		})
	}
	addValues := func(n int) {
		sum, spare := c.vector(), c.vector()
		for offset := 0; offset < n*valueSize; offset += c.vectorSize() {
			c.load(sum, at(from).plus(offset), whole)
			c.addFrom(sum, at(to).plus(offset), spare)
			c.store(at(to).plus(offset), sum, whole)
		}
	}
	for width := treeLanes; width <= mostUnrolled*treeLanes; width += treeLanes {
		c.unless(size, unequal, number(width*valueSize), func() { eachRow(func() { addValues(width) }) })
	}
	eachRow(func() { // finds no row left if a loop above has run
		end := c.copyOf(to)
		c.increase(end, size)
		c.until(to, atLeast, end, func() {
			addValues(treeLanes)
			c.increase(to, number(treeLanes*valueSize))
			c.increase(from, number(treeLanes*valueSize))
		})
	})
}

// rank counts the turned edges below each value: first the whole groups, and then those within the next group.
func rank(c *code) {
	bins, values, left, edges := c.field("bins"), c.field("values"), c.length("values"), c.field("edges")
	binStep, edgeStep := c.field("binStep"), c.field("edgeStep")
	c.scale(edgeStep, c.copyOf(number(treeLanes*treeLanes*valueSize)))
	c.until(left, less, number(rankedTogether), func() {
		for first := 0; first < rankedTogether; first += c.vectorSize() {
			c.scope(func() { c.store(at(bins).plus(first), c.ranks(at(values).plus(first*valueSize), at(edges)), whole) })
		}
		c.increase(bins, binStep)
		c.increase(edges, edgeStep)
		c.increase(values, number(rankedTogether*valueSize))
		c.decrease(left, number(rankedTogether))
	})
}

// ranks returns a vector of bins, one in each byte.
func (c *code) ranks(first, edges address) vector {
	const groupBits, groupSize = 3, treeLanes * valueSize
	values, counts, edge, passed, places := c.vectors(valueSize), c.vectors(valueSize), c.vector(), c.vector(), c.vector()
	countIfPassed := func(i int) {
		c.apply(above, passed, values[i], edge)
		c.apply(subtractIntegers, counts[i], counts[i], passed) // all ones is −1
	}
	for i := range values {
		c.load(values[i], first.plus(i*c.vectorSize()), whole)
		c.zero(counts[i])
	}
	lastOfGroups := edges.plus((treeLanes - 1) * groupSize)
	for group := range treeLanes - 1 {
		c.broadcast(edge, lastOfGroups.plus(group*valueSize))
		for i := range values {
			countIfPassed(i)
		}
	}
	for i, count := range counts {
		c.apply(or, places, count, count)
		c.bytes().toPlaces(c, places)
		c.shiftLanes(count, groupBits)
		for place := range treeLanes - 1 {
			c.bytes().lookUp(c, edge, edges.plus(place*groupSize), places)
			countIfPassed(i)
		}
	}
	for _, step := range []struct{ a, b, size int }{{0, 1, 4}, {2, 3, 4}, {0, 2, 2}} {
		c.bytes().pack(counts[step.a], counts[step.b], step.size)
		c.bytes().straighten(counts[step.a])
	}
	return counts[0]
}

// sweepTree keeps the leaves of all rows in registers while it goes through the splits.
func sweepTree(c *code) {
	split, left, bins, column := c.field("splits"), c.length("splits"), c.field("bins"), c.register()
	reached := c.vectors(sweptRows / c.vectorSize())
	for _, leaves := range reached {
		c.zero(leaves)
	}
	c.until(left, equal, number(0), func() {
		c.emit(c.scalars.moveInt32, at(split), column)
		c.increase(column, bins)
		last, from, to, passes, moves := c.vector(), c.vector(), c.vector(), c.vector(), c.vector()
		c.increase(split, number(valueSize))
		for _, field := range []vector{last, from, to} {
			c.broadcast(field, at(split))
			c.increase(split, number(valueSize))
		}
		for i, leaves := range reached {
			c.load(passes, at(column).plus(i*c.vectorSize()), whole)
			c.apply(aboveBytes, passes, passes, last)
			c.apply(equalBytes, moves, leaves, from)
			c.apply(and, moves, moves, passes)
			c.apply(blend, leaves, to, moves)
		}
		c.decrease(left, number(1))
	})
	result := c.field("leaves")
	for i, leaves := range reached {
		c.store(at(result).plus(i*c.vectorSize()), leaves, whole)
	}
}

// vote sums eight rows at a time.
func vote(c *code) {
	const rows, leafBits = 8, 5 // a leaf's values take 2⁵ bytes
	scores, left, values, stride := c.field("scores"), c.length("scores"), c.field("values"), c.step("stride")
	first, end, perRow := c.field("leaves"), c.length("leaves"), treeLanes/c.lanes()
	c.increase(end, first)
	c.until(left, atMost, number(0), func() {
		sums, spare := c.vectors(rows*perRow), c.vector()
		for i, sum := range sums {
			c.load(sum, at(values).plus(i%perRow*c.vectorSize()), whole)
		}
		tree, leaves, leaf := c.copyOf(values), c.copyOf(first), c.register()
		c.increase(tree, number(treeLanes*valueSize))
		c.until(leaves, atLeast, end, func() {
			for i, sum := range sums {
				if i%perRow == 0 {
					c.emit(c.scalars.moveByte, at(leaves).plus(i/perRow), leaf)
					c.emit(c.scalars.shiftLeft, number(leafBits), leaf)
					c.increase(leaf, tree)
				}
				c.addFrom(sum, at(leaf).plus(i%perRow*c.vectorSize()), spare)
			}
			c.increase(tree, stride)
			c.increase(leaves, number(sweptRows))
		})
		for i, sum := range sums {
			c.store(at(scores).plus(i*c.vectorSize()), sum, whole)
		}
		c.increase(scores, number(rows*treeLanes*valueSize))
		c.increase(first, number(rows))
		c.decrease(left, number(rows*treeLanes))
	})
}
