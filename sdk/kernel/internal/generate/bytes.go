package main

import "fmt"

// A byteMachine also moves values that are narrower than a lane. AVX2 and NEON are such machines.
type byteMachine interface {
	// widen fills dst with bytes from memory, each in size bytes. The size is 2 or 4.
	widen(dst vector, from address, size int)
	// pack halves signed values of size bytes, limiting them to int16 if the size is 4, and to uint8 if it is 2.
	// Each quad of a gets its own values and then those of b's quad. b is another register.
	pack(a, b vector, size int)
	// straighten puts what was packed in order: all of a's values, and then all of b's.
	straighten(a vector)
	// shuffle gives each byte of dst that of its own quad which order names.
	shuffle(dst, order vector)
	// storeQuads stores each quad of src, step bytes after the one before.
	storeQuads(to address, src vector, step int)
	// toPlaces prepares lanes of numbers from 0 to 7 for lookUp.
	toPlaces(c *code, numbers vector)
	// lookUp gives each lane of dst one of the eight values of a table.
	lookUp(c *code, dst vector, table address, places vector)
}

func (c *code) bytes() byteMachine { return c.machine.(byteMachine) }

func (m avx2) widen(dst vector, from address, size int) {
	m.emit(map[int]string{2: "VPMOVZXBW", 4: "VPMOVZXBD"}[size], from, m.name(dst))
}

func (m avx2) pack(a, b vector, size int) {
	m.emit(map[int]string{2: "VPACKUSWB", 4: "VPACKSSDW"}[size], m.name(b), m.name(a), m.name(a))
}

func (m avx2) straighten(a vector) { m.emit("VPERMQ", swapMiddle, m.name(a), m.name(a)) }

func (m avx2) shuffle(dst, order vector) { m.emit("VPSHUFB", m.name(order), m.name(dst), m.name(dst)) }

func (m avx2) storeQuads(to address, src vector, step int) {
	m.emit("VMOVDQU", fmt.Sprint("X", int(src)), to)
	m.emit("VEXTRACTI128", number(1), m.name(src), to.plus(step))
}

func (avx2) toPlaces(*code, vector) {}

func (m avx2) lookUp(_ *code, dst vector, table address, places vector) {
	m.emit("VPERMPS", table, m.name(places), m.name(dst))
}

func (m neon) widen(dst vector, from address, size int) {
	m.emit(map[int]string{2: "FMOVD", 4: "FMOVS"}[size], from, fmt.Sprint("F", int(dst)))
	m.emit("VUXTL", fmt.Sprintf("V%d.B8, V%[1]d.H8", dst))
	if size == valueSize {
		m.emit("VUXTL", fmt.Sprintf("V%d.H4", dst), lanesOf(dst))
	}
}

func (m neon) pack(a, b vector, size int) {
	const upperHalf = 1 << 30
	narrow := map[int]encoding{2: {"SQXTUN", 0x2e212800}, 4: {"SQXTN", 0x0e614800}}[size]
	m.encode(narrow, a, a)
	m.encode(encoding{narrow.name + "2", narrow.bits | upperHalf}, a, b)
}

func (neon) straighten(vector) {}

func (m neon) shuffle(dst, order vector) {
	m.emit("VTBL", bytesOf(order), "["+bytesOf(dst)+"]", bytesOf(dst))
}

func (m neon) storeQuads(to address, src vector, _ int) { m.store(to, src, whole) }

// toPlaces turns n into the bytes 4n, 4n+1, 4n+2 and 4n+3, since NEON looks up bytes.
func (m neon) toPlaces(c *code, numbers vector) {
	c.scope(func() {
		c.useConstants()
		m.apply(multiplyIntegers, numbers, numbers, c.pattern(0x04040404))
		m.apply(addIntegers, numbers, numbers, c.pattern(0x03020100))
	})
}

func (m neon) lookUp(c *code, dst vector, table address, places vector) {
	c.scope(func() {
		halves := c.vectors(2)
		both := fmt.Sprintf("[%s, %s]", bytesOf(halves[0]), bytesOf(halves[1]))
		m.emit("VLD1", m.pointTo(table), both)
		m.emit("VTBL", bytesOf(places), both, bytesOf(dst))
	})
}
