package kernel

// A block is the product of some rows of A and some rows of B. Steps are in values.
type block struct {
	a, b, c, start                          []float32 // start is what the sums start from, or empty
	taps                                    []int     // B has depth rows for each
	tapCount, rows, cols, depth             int
	aDown, aAcross, bDown, cDown, startDown int
	bPanel                                  int       // from one panel of B to the next
	aSteps, bSteps                          []float32 // for factors of 16-bit levels: the unit of each row of A, and of each column of B
	rectify                                 int       // 1 or 0
}

// product sets c = a·b, block by block.
func product(c Matrix, a operand, b factor, extras Extras) {
	taps, start, depth, perRow := extras.Taps, extras.Start, a.cols, 1
	if b.paired {
		perRow = 2
	}
	if taps == nil {
		taps, depth = noTaps, perRow*blockDepth
	}
	if len(taps)*a.cols != b.rows || len(taps) > 1 && a.cols%perRow != 0 {
		panic("kernel: the factors' inner sizes differ")
	}
	c.mustBe(a.rows, b.cols)
	if start.Data != nil {
		start.mustBe(c.Rows, c.Cols)
	}
	if c.Rows == 0 || c.Cols == 0 {
		return
	}
	var scratch *pairing
	if b.paired {
		scratch = pairings.Get().(*pairing)
		defer pairings.Put(scratch)
	}
	p := block{taps: taps, tapCount: len(taps), cols: b.cols, aDown: a.down, aAcross: a.across, bDown: b.down, bPanel: b.panel, cDown: c.Stride}
	for top := 0; top < a.rows; top += blockRows {
		p.rows, p.c = min(blockRows, a.rows-top), c.Data[top*c.Stride:]
		p.start, p.startDown = start.RowSpan(top, a.rows).Data, start.Stride
		for k := 0; k == 0 || k < a.cols; k += max(depth, 1) {
			p.depth, p.rectify = min(depth, a.cols-k), 0
			if extras.Rectify && k+p.depth == a.cols {
				p.rectify = 1
			}
			if b.rows == 0 {
				densePortable(&p)
				break
			}
			p.a, p.b = a.data[top*a.down+k*a.across:], b.data[k/perRow*b.down:]
			if b.paired {
				scratch.multiply(p)
			} else {
				dense(&p)
			}
			p.start, p.startDown = p.c, p.cDown
		}
	}
}

// densePortable keeps four sums in registers, and adds to each in order.
func densePortable(p *block) {
	a, b, across, down := p.a, p.b, p.aAcross, p.bDown
	for i := range p.rows {
		j := 0
		for ; j+4 <= p.cols; j += 4 {
			right := j/panelCols*p.bPanel + j%panelCols
			s0, s1, s2, s3 := p.first(i, j), p.first(i, j+1), p.first(i, j+2), p.first(i, j+3)
			for _, tap := range p.taps {
				left := tap + i*p.aDown
				for range p.depth {
					x, y := a[left], b[right:right+4:right+4]
					s0, s1, s2, s3 = s0+x*y[0], s1+x*y[1], s2+x*y[2], s3+x*y[3]
					left, right = left+across, right+down
				}
			}
			for n, sum := range [...]float32{s0, s1, s2, s3} {
				p.finish(i, j+n, sum)
			}
		}
		for ; j < p.cols; j++ {
			sum := p.first(i, j)
			p.eachTerm(i, j, func(a, b float32) { sum += a * b })
			p.finish(i, j, sum)
		}
	}
}

// eachTerm visits the factors of one element, in order.
func (p *block) eachTerm(i, j int, visit func(a, b float32)) {
	right := j/panelCols*p.bPanel + j%panelCols
	for _, tap := range p.taps {
		for k := range p.depth {
			visit(p.a[tap+i*p.aDown+k*p.aAcross], p.b[right])
			right += p.bDown
		}
	}
}

func (p *block) first(i, j int) float32 {
	if len(p.start) == 0 {
		return 0
	}
	return p.start[i*p.startDown+j]
}

func (p *block) finish(i, j int, sum float32) {
	if p.rectify != 0 && sum < 0 {
		sum = 0
	}
	p.c[i*p.cDown+j] = sum
}
