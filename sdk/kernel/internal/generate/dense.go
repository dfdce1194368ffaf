package main

// panelCols is the columns of B that lie together, as in package kernel.
const panelCols = 16

// dense multiplies a block tile by tile: down all its rows, and then on to the next columns.
func dense(op operation) func(*code) {
	return func(c *code) {
		left, top := c.copyOf(number(0)), c.register()
		c.eachRun(c.properties().tiles, left, func(t tile, last extent) {
			c.set(top, number(0))
			for _, rows := range []int{12, 8, 6, 4, 2, 1} {
				if rows == t.rows || rows < t.rows && rows&(rows-1) == 0 {
					c.whileLeft("rows", top, rows, func() {
						denseTile{c, op, top, left, rows, t.vectors, last}.write()
						c.increase(top, number(rows))
					})
				}
			}
		})
	}
}

// whileLeft repeats body while a field is at least count more than done.
func (c *code) whileLeft(field string, done register, count int, body func()) {
	again, end := c.newLabel(), c.newLabel()
	c.place(again)
	c.scope(func() { c.jumpIf(c.leftOf(field, done), less, number(count), end) })
	c.scope(body)
	c.emit("JMP", again)
	c.place(end)
}

func (c *code) leftOf(field string, done register) register {
	left := c.field(field)
	c.decrease(left, done)
	return left
}

// eachRun covers the argument's cols with the widest tiles that fit. last is the extent of a run's last vector.
func (c *code) eachRun(tiles []tile, left register, body func(t tile, last extent)) {
	for _, t := range tiles {
		width := t.vectors * c.lanes()
		last, least := whole, width
		if t.vectors == 1 || c.properties().cheapParts {
			last, least = part, width-c.lanes()+1
		}
		c.whileLeft("cols", left, least, func() {
			if last == part {
				c.scope(func() {
					count := c.leftOf("cols", left)
					c.decrease(count, number(width-c.lanes()))
					c.setPart(count)
				})
			}
			body(t, last)
			c.increase(left, number(width))
		})
	}
}

// extentOf is that of the i-th of n vectors.
func extentOf(i, n int, last extent) extent {
	if i < n-1 {
		return whole
	}
	return last
}

type denseTile struct {
	*code
	op          operation
	top, left   register
	rows, width int // width is in vectors
	last        extent
}

func (t denseTile) write() {
	sums := t.vectors(t.rows * t.width)
	for _, sum := range sums {
		t.zero(sum)
	}
	if t.op == multiplyAddLevels {
		t.scope(func() { t.accumulate(sums) })
		t.scope(func() { t.fromLevels(sums) })
		t.eachSum("c", "cDown", sums, t.store)
		return
	}
	t.scope(func() {
		t.unless(t.length("start"), equal, number(0), func() {
			t.eachSum("start", "startDown", sums, func(a address, sum vector, e extent) { t.load(sum, a, e) })
		})
	})
	t.scope(func() { t.accumulate(sums) })
	t.scope(func() {
		t.unless(t.field("rectify"), equal, number(0), func() {
			zero := t.vector()
			t.zero(zero)
			for _, sum := range sums {
				t.apply(maximum, sum, zero, sum)
			}
		})
	})
	t.eachSum("c", "cDown", sums, t.store)
}

// fromLevels scales integer sums by their row's and their column's step, and adds them to the start. Only AVX-512 has it.
func (t denseTile) fromLevels(sums []vector) {
	aSteps, bSteps, step := t.field("aSteps"), t.field("bSteps"), t.vector()
	t.advance(aSteps, t.top, "")
	t.advance(bSteps, t.left, "")
	t.eachSum("start", "startDown", sums, func(start address, sum vector, e extent) {
		i, name := int(sum-sums[0]), t.machine.(avx512).name(sum)
		t.emit("VCVTDQ2PS", name, name)
		t.load(step, at(bSteps).plus(i%t.width*t.lanes()*valueSize), e)
		t.apply(multiply, sum, sum, step)
		t.broadcast(step, at(aSteps).plus(i/t.width*valueSize))
		t.apply(multiply, sum, sum, step)
		t.load(step, start, e)
		t.apply(add, sum, sum, step)
	})
}

// eachSum visits the tile's places in a matrix.
func (t denseTile) eachSum(matrix, down string, sums []vector, visit func(address, vector, extent)) {
	row := t.field(matrix)
	t.advance(row, t.top, down)
	t.advance(row, t.left, "")
	step := t.step(down)
	for i, sum := range sums {
		v := i % t.width
		if i > 0 && v == 0 {
			t.increase(row, step)
		}
		visit(at(row).plus(v*t.lanes()*valueSize), sum, extentOf(v, t.width, t.last))
	}
}

// columns returns the address of each of the tile's vectors in B's first row, and the pointers that they are made of.
func (t denseTile) columns() (all []address, pointers []register) {
	b := t.field("b")
	t.scope(func() {
		panel, within := t.copyOf(t.left), t.copyOf(t.left)
		t.emit(t.scalars.shiftRight, number(4), panel)
		t.emit(t.scalars.and, number(panelCols-1), within)
		t.advance(b, panel, "bPanel")
		t.advance(b, within, "")
	})
	if t.lanes() == panelCols && t.width > 1 {
		return t.spaced(b, t.step("bPanel"), t.width)
	}
	for v := range t.width {
		all = append(all, at(b).plus(v*t.lanes()*valueSize))
	}
	return all, []register{b}
}

func (t denseTile) accumulate(sums []vector) {
	columns, bPointers := t.columns()
	aDown, aAcross, bDown, tap := t.step("aDown"), t.step("aAcross"), t.step("bDown"), t.copyOf(number(0))
	t.whileLeft("tapCount", tap, 1, func() {
		a := t.field("a")
		t.advance(a, t.top, "aDown")
		t.scope(func() {
			place := t.copyOf(tap)
			t.emit(t.scalars.shiftLeft, number(3), place)
			t.increase(place, t.field("taps"))
			t.set(place, register(at(place).String()))
			t.increase(a, t.inBytes(place))
		})
		rows, aPointers := t.spaced(a, aDown, t.rows)
		t.repeat(t.field("depth"), func() {
			right, left := t.vectors(t.width), t.vector()
			for v := range right {
				t.load(right[v], columns[v], extentOf(v, t.width, t.last))
			}
			for i, row := range rows {
				t.broadcast(left, row)
				for v := range right {
					t.apply(t.op, sums[i*t.width+v], left, right[v])
				}
			}
			for _, pointer := range aPointers {
				t.increase(pointer, aAcross)
			}
			for _, pointer := range bPointers {
				t.increase(pointer, bDown)
			}
		})
		t.increase(tap, number(1))
	})
}

// peak does nothing but independent multiply-adds on registers, enough of them to hide their latency.
func peak(c *code) {
	const sums = 12
	all := c.vectors(sums + 1)
	for _, v := range all {
		c.zero(v)
	}
	left := c.field("count")
	c.until(left, atMost, number(0), func() {
		for _, sum := range all[:sums] {
			c.apply(multiplyAdd, sum, all[sums], all[sums])
		}
		c.decrease(left, number(sums*c.lanes()))
	})
}
