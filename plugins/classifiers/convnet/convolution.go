package convnet

import "github.com/potts/potts/sdk/kernel"

// A stencil says which cells of its source a convolution reads.
type stencil int

const (
	pointwise stencil = iota // the same cell
	around                   // 3×3 cells, or 3×3×3
	down                     // the 2×2 cells, or 2×2×2, that the cell covers on the finer level
	up                       // the cell that covers it on the coarser level, with weights for each place in that cell
)

// A convolution adds a linear function of one layer to another. It is a sum of
// matrix products, one for each tap: a row of the stencil.
type convolution struct {
	stencil stencil
	source  int // a layer
	slices  int // that the stencil spans
	in, out int // channels
	first   int // the place of its weights among the network's

	forward, backward []kernel.Packed // the weights of each tap
}

// shape is the number of taps, and the size of each one's weights.
func (c *convolution) shape() (taps, rows, cols int) {
	switch c.stencil {
	case around:
		return 3 * c.slices, 3 * c.in, c.out
	case down:
		return 2 * c.slices, 2 * c.in, c.out
	case up:
		return 2 * c.slices, c.in, 2 * c.out
	default:
		return 1, c.in, c.out
	}
}

func (c *convolution) weightCount() int {
	taps, rows, cols := c.shape()
	return taps * rows * cols
}

// fanIn is the number of values that one output depends on.
func (c *convolution) fanIn() int {
	if c.stencil == up {
		return c.in
	}
	return c.weightCount() / c.out
}

// tap views one tap's part of the network's weights, or of their gradient.
func (c *convolution) tap(weights []float32, tap int) kernel.Matrix {
	_, rows, cols := c.shape()
	return kernel.View(weights[c.first+tap*rows*cols:], rows, cols)
}

// products visits the factors that make a band of dst: out gains in × the tap's weights.
func (c *convolution) products(dst, src tensor, b band, visit func(tap int, out, in kernel.Matrix)) {
	taps, _, _ := c.shape()
	switch c.stencil {
	case pointwise:
		visit(0, dst.cells(b), src.cells(b))
	case around:
		for tap := range taps {
			visit(tap, dst.cells(b), src.triples(b, tap/3-c.slices/2, tap%3-1))
		}
	case down:
		for tap := range taps {
			for y := b.top; y < b.bottom; y++ {
				visit(tap, dst.row(b.z, y), src.pairs(b.z*c.slices+tap/2, 2*y+tap%2))
			}
		}
	case up:
		for y := b.top; y < b.bottom; y++ {
			visit(b.z%c.slices*2+y%2, dst.pairs(b.z, y), src.row(b.z/c.slices, y/2))
		}
	}
}

// apply adds the convolution to a band of dst. Given a bias, it starts from that instead.
func (c *convolution) apply(dst, src tensor, b band, bias []float32) {
	c.products(dst, src, b, func(tap int, out, in kernel.Matrix) {
		if tap == 0 && bias != nil {
			c.forward[tap].Affine(out, in, bias)
		} else {
			c.forward[tap].MulAdd(out, in)
		}
	})
}

// addWeightGradient takes a band of the output's gradient, whose padding must be zero.
func (c *convolution) addWeightGradient(gradient []float32, forOut, src tensor, b band) {
	c.products(forOut, src, b, func(tap int, out, in kernel.Matrix) { kernel.MulATAdd(c.tap(gradient, tap), in, out) })
}

// propagate sets the source's gradient. A convolution that goes down adds to it
// instead, as the skip connection from the same source has been there first.
func (c *convolution) propagate(forSource, forOut tensor, b band) {
	product := func(tap int, dst, src kernel.Matrix) {
		if tap == 0 && c.stencil != down {
			c.backward[tap].Mul(dst, src)
		} else {
			c.backward[tap].MulAdd(dst, src)
		}
	}
	if c.stencil == around { // triples overlap and cannot be written to, so convolve with the mirrored weights
		c.products(forSource, forOut, b, product)
		return
	}
	c.products(forOut, forSource, b, func(tap int, out, in kernel.Matrix) { product(tap, in, out) })
}

// pack lays out the weights for apply.
func (c *convolution) pack(weights []float32) {
	for tap := range c.forward {
		c.forward[tap].Repack(c.tap(weights, tap))
	}
}

// packBackward lays out the weights for propagate. scratch has room for one tap.
func (c *convolution) packBackward(weights, scratch []float32) {
	taps, rows, cols := c.shape()
	for tap := range taps {
		if c.stencil != around {
			turned := kernel.View(scratch, cols, rows)
			transpose(turned, c.tap(weights, tap))
			c.backward[tap].Repack(turned)
			continue
		}
		turned, opposite := kernel.View(scratch, 3*c.out, c.in), c.tap(weights, taps-1-tap)
		for x := range 3 {
			transpose(turned.RowSpan(x*c.out, (x+1)*c.out), opposite.RowSpan((2-x)*c.in, (3-x)*c.in))
		}
		c.backward[tap].Repack(turned)
	}
}

func transpose(dst, src kernel.Matrix) {
	for i := range src.Rows {
		for j, v := range src.Row(i) {
			dst.Data[j*dst.Stride+i] = v
		}
	}
}
