package kernel

import (
	"math"
	"slices"
	"sync"
)

// A Precision says how exactly the factors of a product are read. Sums are always float32.
type Precision int

const (
	// Full reads factors as they are.
	Full Precision = iota
	// Half rounds them to bfloat16, which has 8 significant bits, on the path where that is twice as fast. Elsewhere it is Full.
	Half
)

func (p Precision) rounds() bool { return p == Half && inUse >= avx512BF16 }

// Pack lays out b for products of this precision.
func (p Precision) Pack(b Matrix) *Packed { return (&Packed{paired: p.rounds()}).fill(plain(b)) }

// PackT lays out bᵀ for products of this precision.
func (p Precision) PackT(b Matrix) *Packed { return (&Packed{paired: p.rounds()}).fill(transposed(b)) }

// A pair is two bfloat16 in the place of one float32. A product of matrices of pairs is
// laid out as one of half the depth, and each of its steps adds two products.

// pairing is scratch space for a product's factors.
type pairing struct {
	a, b []float32
	taps []int
}

var pairings = sync.Pool{New: func() any { return new(pairing) }}

// pairInto fills a panel with pairs of b's rows, from a column on.
func pairInto(panel Matrix, b operand, left int) {
	s := pairings.Get().(*pairing)
	defer pairings.Put(s)
	size := panel.Rows * panelCols
	s.a = resized(s.a, size)
	odd := Matrix{b.rows / 2, panel.Cols, panelCols, s.a}
	clear(s.a[odd.Rows*panelCols:])
	if b.across == 1 {
		alternate := operand{down: 2 * b.down, across: 1, data: b.data}
		alternate.read(panel, 0, left)
		alternate.data = b.data[min(odd.Rows, 1)*b.down:]
		alternate.read(odd, 0, left)
		pairRows(&operands{panel.Data[:size], panel.Data, s.a})
		return
	}
	for col := range panel.Cols {
		pairNeighbours(&operands{dst: s.a[col*panel.Rows:], a: b.data[(left+col)*b.across:][:b.rows]})
	}
	Transpose(panel, View(s.a, panel.Cols, panel.Rows))
}

// multiply rounds a block's left factor and multiplies it. The block's depth is in values, and its B in pairs.
func (s *pairing) multiply(p block) {
	depth, span := (p.depth+1)/2, (p.rows-1)*p.aDown+p.depth
	together := p.aAcross == 1 && p.aDown <= p.depth && p.aDown%2 == 0 && p.depth%2 == 0
	down, size := depth, p.rows*depth
	if together {
		down, size = p.aDown/2, span/2
	}
	s.a, s.taps = resized(s.a, len(p.taps)*size), slices.Grow(s.taps[:0], len(p.taps))
	for i, tap := range p.taps {
		s.taps = append(s.taps, i*size)
		if together {
			pairNeighbours(&operands{dst: s.a[i*size:], a: p.a[tap:][:span]})
			continue
		}
		for row := range p.rows {
			pairNeighbours(&operands{dst: s.a[i*size+row*down:], a: s.gathered(p.a[tap+row*p.aDown:], p.aAcross, p.depth)})
		}
	}
	p.a, p.taps, p.aDown, p.aAcross, p.depth = s.a, s.taps, down, 1, depth
	densePairs(&p)
}

// gathered returns n values that lie step apart.
func (s *pairing) gathered(values []float32, step, n int) []float32 {
	if step == 1 {
		return values[:n]
	}
	s.b = resized(s.b, n)
	for i := range s.b {
		s.b[i] = values[i*step]
	}
	return s.b
}

// AddGradient adds aᵀ·b to c, where a has taps as in [Extras]. That is the gradient for the
// right-hand factor of a product with a, given the gradient b for its result.
func (p Precision) AddGradient(c, a, b Matrix, taps []int) {
	if taps == nil {
		taps = noTaps
	}
	b.mustBe(a.Rows, c.Cols)
	c.mustBe(len(taps)*a.Cols, b.Cols)
	paired := 0
	if p.rounds() && a.Rows > 1 && c.Rows*c.Cols > 0 {
		paired = a.Rows &^ 1
		s := pairings.Get().(*pairing)
		s.b = pairHalves(s.b, b)
		for i, tap := range taps {
			s.a = pairHalves(s.a, a.shifted(tap))
			part := c.Data[i*a.Cols*c.Stride:]
			densePairs(&block{
				a: s.a, b: s.b, c: part, start: part, taps: noTaps, tapCount: 1, rows: a.Cols, cols: c.Cols, depth: paired / 2,
				aDown: 1, aAcross: a.Stride, bDown: b.Stride, bPanel: panelCols, cDown: c.Stride, startDown: c.Stride,
			})
		}
		pairings.Put(s)
	}
	if paired < a.Rows {
		for i, tap := range taps {
			MulATAdd(c.RowSpan(i*a.Cols, (i+1)*a.Cols), a.shifted(tap).RowSpan(paired, a.Rows), b.RowSpan(paired, a.Rows))
		}
	}
}

// pairHalves pairs each row in the first half of m with one in the second. The rows keep their stride.
func pairHalves(room []float32, m Matrix) []float32 {
	m.mustBe(m.Rows, m.Cols)
	room = resized(room, (m.Rows/2-1)*m.Stride+m.Cols)
	pairRows(&operands{room, m.Data, m.Data[m.Rows/2*m.Stride:]})
	return room
}

const halfBits = 16

// pair rounds two values to the nearest bfloat16, or to the even one of two.
func pair(low, high float32) float32 {
	round := func(v float32) uint32 {
		const quiet = 1 << 22 // the bit that keeps a NaN one, whatever its low half held
		bits := math.Float32bits(v)
		if math.IsNaN(float64(v)) {
			return (bits | quiet) >> halfBits
		}
		return (bits + 1<<(halfBits-1) - 1 + bits>>halfBits&1) >> halfBits
	}
	return math.Float32frombits(round(low) | round(high)<<halfBits)
}

// Round rounds values as products of [Half] precision may, on any path. So what that would change can be measured.
func Round(values []float32) {
	for i, v := range values {
		values[i] = pair(0, v)
	}
}

func unpair(both float32) (low, high float32) {
	bits := math.Float32bits(both)
	return math.Float32frombits(bits << halfBits), math.Float32frombits(bits >> halfBits << halfBits)
}

// pairNeighboursPortable pairs the values of a in order, and an odd last one with zero.
func pairNeighboursPortable(p *operands) {
	for i := range len(p.a) / 2 {
		p.dst[i] = pair(p.a[2*i], p.a[2*i+1])
	}
	if last := len(p.a) - 1; last%2 == 0 {
		p.dst[last/2] = pair(p.a[last], 0)
	}
}

func pairRowsPortable(p *operands) {
	for i := range p.dst {
		p.dst[i] = pair(p.a[i], p.b[i])
	}
}

func densePairsPortable(p *block) {
	for i := range p.rows {
		for j := range p.cols {
			sum := p.first(i, j)
			p.eachTerm(i, j, func(a, b float32) {
				aLow, aHigh := unpair(a)
				bLow, bHigh := unpair(b)
				sum = sum + aHigh*bHigh + aLow*bLow
			})
			p.finish(i, j, sum)
		}
	}
}
