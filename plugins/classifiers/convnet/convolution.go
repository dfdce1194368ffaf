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

// A convolution adds a linear function of one layer to another. It is a matrix product
// whose left factor is several shifted views side by side, one for each tap: a row of the stencil.
type convolution struct {
	stencil stencil
	source  int // a layer
	slices  int // that the stencil spans
	in, out int // channels
	first   int // the place of its weights among the network's

	precision         kernel.Precision
	forward, backward []*kernel.Packed // the weights of each product
}

// mostTaps is those of 3×3×3 cells.
const mostTaps = 9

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

// taps views some taps' part of the network's weights, or of their gradient.
func (c *convolution) taps(weights []float32, first, count int) kernel.Matrix {
	_, rows, cols := c.shape()
	return kernel.View(weights[c.first+first*rows*cols:], count*rows, cols)
}

// A product makes out from in, viewed at each of the offsets, and the weights of as many taps from the first on.
type product struct {
	out, in      kernel.Matrix
	first, count int
	offsets      [mostTaps]int
}

// read adds a tap that starts at a cell.
func (p *product) read(src tensor, cell int) {
	p.offsets[p.count] = cell * src.channels
	p.count++
}

// view is the left factor of one of the product's taps.
func (p *product) view(i int) kernel.Matrix {
	in := p.in
	in.Data = in.Data[p.offsets[i]:]
	return in
}

// sourceRows visits the rows that a row reads, which may lie outside the source, in the order of the taps.
func (c *convolution) sourceRows(z, y int, visit func(z, y int)) {
	taps, _, _ := c.shape()
	switch c.stencil {
	case pointwise:
		visit(z, y)
	case around:
		for tap := range taps {
			visit(z+tap/3-c.slices/2, y+tap%3-1)
		}
	case down:
		for tap := range taps {
			visit(z*c.slices+tap/2, 2*y+tap%2)
		}
	case up:
		visit(z/c.slices, y/2)
	}
}

// products visits those that make a band of dst: one within a level, and one for each row between levels.
func (c *convolution) products(dst, src tensor, b band, visit func(product)) {
	for y := b.top; y < b.bottom; y++ {
		p := product{out: dst.cells(b), in: kernel.Matrix{Cols: src.channels, Stride: src.channels, Data: src.data}}
		before := 0 // cells
		switch c.stencil {
		case pointwise:
		case around:
			p.in.Cols, before = 3*src.channels, 1
		case down:
			p.out, p.in.Cols, p.in.Stride = dst.row(b.z, y), 2*src.channels, 2*src.channels
		case up:
			p.out, p.first = dst.pairs(b.z, y), b.z%c.slices*2+y%2
		}
		p.in.Rows = p.out.Rows
		c.sourceRows(b.z, y, func(z, y int) { p.read(src, src.start(z, y)-before) })
		visit(p)
		if c.stencil == pointwise || c.stencil == around {
			return
		}
	}
}

// apply adds the convolution to a band of dst. Given a bias, it starts from that instead.
func (c *convolution) apply(dst, src tensor, b band, bias []float32, rectify bool) {
	c.products(dst, src, b, func(p product) {
		extras := kernel.Extras{Start: p.out, Taps: p.offsets[:p.count], Rectify: rectify}
		if bias != nil {
			extras.Start = kernel.Repeated(bias, p.out.Rows)
		}
		c.forward[p.first].Product(p.out, p.in, extras)
	})
}

// addWeightGradient takes a band of the output's gradient, whose padding must be zero.
func (c *convolution) addWeightGradient(gradient []float32, forOut, src tensor, b band) {
	c.products(forOut, src, b, func(p product) {
		c.precision.AddGradient(c.taps(gradient, p.first, p.count), p.in, p.out, p.offsets[:p.count])
	})
}

// propagate sets the source's gradient. A convolution that goes down adds to it
// instead, as the skip connection from the same source has been there first.
func (c *convolution) propagate(forSource, forOut tensor, b band) {
	if c.stencil == around { // its views overlap and cannot be written to, so convolve with the mirrored weights
		c.products(forSource, forOut, b, func(p product) {
			c.backward[0].Product(p.out, p.in, kernel.Extras{Taps: p.offsets[:p.count]})
		})
		return
	}
	c.products(forOut, forSource, b, func(p product) {
		for i := range p.count {
			if tap := p.first + i; tap == 0 && c.stencil != down {
				c.backward[tap].Mul(p.view(i), p.out)
			} else {
				c.backward[tap].MulAdd(p.view(i), p.out)
			}
		}
	})
}

// repack lays out the i-th of some weights, in the memory that they had.
func (c *convolution) repack(all *[]*kernel.Packed, i int, weights kernel.Matrix) {
	if i == len(*all) {
		*all = append(*all, c.precision.Pack(weights))
		return
	}
	(*all)[i].Repack(weights)
}

// pack lays out the weights for apply.
func (c *convolution) pack(weights []float32) {
	taps, _, _ := c.shape()
	if c.stencil != up {
		c.repack(&c.forward, 0, c.taps(weights, 0, taps))
		return
	}
	for tap := range taps {
		c.repack(&c.forward, tap, c.taps(weights, tap, 1))
	}
}

// packBackward lays out the weights for propagate. scratch has room for them.
func (c *convolution) packBackward(weights, scratch []float32) {
	taps, rows, cols := c.shape()
	if c.stencil != around {
		for tap := range taps {
			turned := kernel.View(scratch, cols, rows)
			kernel.Transpose(turned, c.taps(weights, tap, 1))
			c.repack(&c.backward, tap, turned)
		}
		return
	}
	cells := 3 * taps
	turned, all := kernel.View(scratch, cells*c.out, c.in), c.taps(weights, 0, taps)
	for cell := range cells {
		kernel.Transpose(turned.RowSpan(cell*c.out, (cell+1)*c.out), all.RowSpan((cells-1-cell)*c.in, (cells-cell)*c.in))
	}
	c.repack(&c.backward, 0, turned)
}
