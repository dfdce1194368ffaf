package filters

import (
	"math"

	"github.com/potts/potts/plugins/features/internal/slopes"
	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// A channel's responses, in the order of the output. Only the first channel has the oriented ones.
const (
	value = iota
	gradient
	hessianHigh // the eigenvalues
	hessianLow
	slopeX
	slopeY
	stretch // half the difference of the second derivatives along the axes
	shear
	tensorHigh // the structure tensor's
	tensorLow
	tensorStretch
	tensorShear

	plainResponses    = slopeX
	orientedResponses = tensorShear + 1
)

// A filter is one channel at one scale.
type filter struct {
	plane raster.Field
	// The taps along each axis, by order of derivative. Those for depth are nil if it looks at one slice.
	across, down, deep     [3][]float32
	alongRows, downColumns [3]kernel.Sparse // those across and down, as one row each
	toOutput               raster.Resampler
	oriented               bool
	first                  int // its first channel in the output
}

// newFilter takes a deviation in pixels. In a volume that is the same length along every axis.
func newFilter(plane raster.Field, deviation float64, oriented, inVolume bool) *filter {
	taps := derivatives(deviation / float64(plane.Cell))
	p := &filter{plane: plane, across: taps, down: taps, oriented: oriented}
	if inVolume {
		down, deep := plane.Spacing.Ratios()
		const leastRatio = 1.0 / 16 // a spacing that is wrong must not ask for endless taps
		p.down, p.deep = derivatives(deviation/float64(plane.Cell)/max(down, leastRatio)), derivatives(deviation/max(deep, leastRatio))
	}
	for order := range taps {
		p.alongRows[order], p.downColumns[order] = asRow(p.across[order]), asRow(p.down[order])
	}
	return p
}

func asRow(taps []float32) (row kernel.Sparse) {
	row.Grow(1, len(taps))
	for t, weight := range taps {
		row.Add(t, weight)
	}
	row.EndRow()
	return row
}

// derivatives are scaled so that responses are alike in size at every scale.
func derivatives(sigma float64) (taps [3][]float32) {
	for order := range taps {
		taps[order] = kernel.Gaussian(sigma, order)
		kernel.Scale(taps[order], float32(math.Pow(2*max(sigma, 0.7), float64(order))), taps[order])
	}
	return taps
}

// radius is along the rows.
func (p *filter) radius() int { return len(p.across[0]) / 2 }

func (p *filter) responses() int {
	count := plainResponses
	if p.oriented {
		count = orientedResponses
	}
	if p.deep[0] != nil {
		count += depthResponses
	}
	return count
}

// A source is what a filter reads of one slice.
type source struct {
	planes   [3]raster.Field // by order of derivative across the slices; a flat filter has only the first
	products products        // if it is oriented

	weights kernel.Sparse
	rooms   [3]pages.Room
}

// span is the plane's rows that lie under some of the output's.
func (p *filter) span(out raster.Field, from, to int) (top, bottom int) {
	ratio := out.Cell / p.plane.Cell
	return from * ratio, min(to*ratio, p.plane.Rows())
}

// respond fills the sheets for rows [from, to) of the output.
func (p *filter) respond(out raster.Field, from, to int, src *source, s *sheets) {
	s.filter = p
	s.top, _ = p.span(out, from, to)
	p.withinSlice(s, src.planes[0].Grid().Lines())
	if p.oriented {
		p.structureTensor(s, &src.products)
	}
	if p.deep[0] != nil {
		p.inDepth(s, src)
	}
}

// average writes the means of the sheets, which are finer than the output, to its rows [from, to).
func (p *filter) average(out raster.Field, from, to int, s *sheets) {
	n, width := p.responses(), p.plane.Cols()
	across, down := p.toOutput.Axes()
	s.means.Reset()
	for y := from; y < to; y++ {
		for i := range n {
			down.Entries(y, func(row int, weight float32) { s.means.Add(i*s.rows+row-s.top, weight) })
			s.means.EndRow()
		}
	}
	means, cells := s.reduced.Matrix((to-from)*n, width), s.cells.Matrix(width, n)
	s.means.Mul(means, s.allRows())
	for y := from; y < to; y++ {
		kernel.Transpose(cells, means.RowSpan((y-from)*n, (y-from+1)*n))
		across.Mul(out.Grid().Line(y).ColSpan(p.first, p.first+n), cells)
	}
}

func (p *filter) withinSlice(s *sheets, lines kernel.Matrix) {
	s.filterDown(lines, 0, 0)
	s.filterAcross(value, 0)
	s.filterAcross(slopeX, 1)
	s.filterAcross(hessianHigh, 2)
	s.filterDown(lines, 0, 1)
	s.filterAcross(slopeY, 0)
	s.filterAcross(shear, 1)
	s.filterDown(lines, 0, 2)
	s.filterAcross(hessianLow, 0)

	kernel.Hypot(s.sheet(gradient), s.sheet(slopeX), s.sheet(slopeY))
	eigenvalues(s.sheet(hessianHigh), s.sheet(hessianLow), s.sheet(stretch), s.sheet(shear), s.sheet(spare), 1, 0)
}

// eigenvalues replaces the diagonal xx, yy of symmetric matrices by mean + gap and by lift·mean − gap + floor.
func eigenvalues(xx, yy, stretch, xy, gap []float32, lift, floor float32) {
	mean := yy
	kernel.Mix(stretch, 0.5, xx, -0.5, yy, 0)
	kernel.Mix(mean, 0.5, xx, 0.5, yy, 0)
	kernel.Hypot(gap, stretch, xy)
	kernel.Mix(xx, 1, mean, 1, gap, 0)
	kernel.Mix(yy, lift, mean, -1, gap, floor)
}

// structureTensor smooths the products of central differences.
func (p *filter) structureTensor(s *sheets, products *products) {
	const (
		lift, floor = 1.001, 1e-12 // keep rounding from making the lesser eigenvalue negative
		leastHigh   = 1e-3
	)
	for i, sheet := range [...]int{tensorHigh, tensorShear, tensorLow} {
		s.filterDown(products.planes[i], products.top, 0)
		s.filterAcross(sheet, 0)
	}
	high, low, divisor := s.sheet(tensorHigh), s.sheet(tensorLow), s.sheet(spare)
	eigenvalues(high, low, s.sheet(tensorStretch), s.sheet(tensorShear), divisor, lift, floor)
	// Roots bring the tensor back to the units of the image.
	kernel.Sqrt(high, high)
	kernel.Sqrt(low, low)
	kernel.Mix(divisor, 1, high, 0, high, leastHigh)
	kernel.Divide(s.sheet(tensorStretch), s.sheet(tensorStretch), divisor)
	kernel.Divide(s.sheet(tensorShear), s.sheet(tensorShear), divisor)
}

// products are dx², dx·dy and dy² of a plane's central differences, for its rows from top on.
type products struct {
	planes [3]kernel.Matrix
	top    int
	rooms  [3]pages.Room
}

func (p *products) compute(plane raster.Field, top, bottom int) {
	width, height := plane.Cols(), plane.Rows()
	p.top = max(top, 0)
	for i := range p.planes {
		p.planes[i] = p.rooms[i].Matrix(min(bottom, height)-p.top, width)
	}
	for i := range p.planes[0].Rows {
		dx, dy := p.planes[0].Row(i), p.planes[2].Row(i)
		slopes.Row(dx, dy, plane, p.top+i)
		kernel.Times(p.planes[1].Row(i), dx, dy)
		kernel.Times(dx, dx, dx)
		kernel.Times(dy, dy, dy)
	}
}
