package filters

import (
	"math"
	"slices"

	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

const (
	plainResponses    = 4  // value, gradient length, and the Hessian's eigenvalues
	orientedResponses = 12 // those, four oriented derivatives, and four of the structure tensor
)

// A filter is one channel at one scale.
type filter struct {
	plane raster.Field
	// The taps along each axis, by order of derivative. Those for depth are nil if it looks at one slice.
	across, down, deep [3][]float32
	oriented           bool
	first              int // its first channel in the output
}

// newFilter takes a deviation in pixels. In a volume that is the same length along every axis.
func newFilter(plane raster.Field, deviation float64, oriented, inVolume bool) filter {
	taps := derivatives(deviation / float64(plane.Cell))
	p := filter{plane: plane, across: taps, down: taps, oriented: oriented}
	if inVolume {
		down, deep := plane.Spacing.Ratios()
		const leastRatio = 1.0 / 16 // a spacing that is wrong must not ask for endless taps
		p.down, p.deep = derivatives(deviation/float64(plane.Cell)/max(down, leastRatio)), derivatives(deviation/max(deep, leastRatio))
	}
	return p
}

// derivatives are scaled so that responses are alike in size at every scale.
func derivatives(sigma float64) (taps [3][]float32) {
	for order := range taps {
		taps[order] = kernel.Gaussian(sigma, order)
		kernel.Scale(taps[order], float32(math.Pow(2*max(sigma, 0.7), float64(order))), taps[order])
	}
	return taps
}

func (p filter) responses() int {
	count := plainResponses
	if p.oriented {
		count = orientedResponses
	}
	if p.deep[0] != nil {
		count += depthResponses
	}
	return count
}

// buffers are a thread's scratch space.
type buffers struct {
	derivatives                  [6]kernel.Grid
	products, tensors, responses kernel.Grid

	// For volumes.
	weights kernel.Sparse
	planes  [3]kernel.Grid
	deep    [4]kernel.Grid
}

func resize(g *kernel.Grid, width, height, channels int) {
	size := width * height * channels
	*g = kernel.Grid{Width: width, Height: height, Channels: channels, Data: slices.Grow(g.Data[:0], size)[:size]}
}

// respond adds the filter's responses to a strip of the output.
func (p filter) respond(strip raster.Field, r *buffers) {
	on, top := strip.WithCell(p.plane.Cell), (strip.Y-p.plane.Y)/p.plane.Cell
	for i, order := range [6][2]int{{0, 0}, {1, 0}, {0, 1}, {2, 0}, {1, 1}, {0, 2}} {
		resize(&r.derivatives[i], on.Cols(), on.Rows(), 1)
		kernel.ConvolveLines(r.derivatives[i], p.plane.Grid(), top, p.across[order[0]], p.down[order[1]])
	}
	if p.oriented {
		p.structureTensors(r, top, on.Rows())
	}
	if on.Cell == strip.Cell {
		p.combine(strip.Matrix().ColSpan(p.first, p.first+p.responses()), r)
		return
	}
	resize(&r.responses, on.Cols(), on.Rows(), p.responses())
	fine := raster.Field{Lattice: on, Channels: p.responses(), Data: r.responses.Data}
	p.combine(fine.Matrix(), r)
	strip.AddResampled(fine, p.first)
}

// structureTensors smooths the products of central differences, for rows from top on.
func (p filter) structureTensors(r *buffers, top, rows int) {
	width, height, radius := p.plane.Cols(), p.plane.Rows(), len(p.down[0])/2
	from, to := max(top-radius, 0), min(top+rows+radius, height)
	resize(&r.products, width, to-from, 3)
	for y := from; y < to; y++ {
		above, here, below := p.plane.Row(max(y-1, 0)), p.plane.Row(y), p.plane.Row(min(y+1, height-1))
		line := r.products.Lines().Row(y - from)
		for x := range here {
			dx, dy, out := here[min(x+1, width-1)]-here[max(x-1, 0)], below[x]-above[x], line[3*x:3*x+3]
			out[0], out[1], out[2] = dx*dx, dx*dy, dy*dy
		}
	}
	resize(&r.tensors, width, rows, 3)
	kernel.ConvolveLines(r.tensors, r.products, top-from, p.across[0], p.down[0])
}

// combine turns derivatives into responses, a row of out for each cell.
func (p filter) combine(out kernel.Matrix, r *buffers) {
	d, n := &r.derivatives, out.Rows
	value, dx, dy, dxx, dxy, dyy := d[0].Data[:n], d[1].Data[:n], d[2].Data[:n], d[3].Data[:n], d[4].Data[:n], d[5].Data[:n]
	for i := range value {
		o := (*[plainResponses]float32)(out.Data[i*out.Stride:])
		mean, stretch := (dxx[i]+dyy[i])/2, (dxx[i]-dyy[i])/2
		gap := length(stretch, dxy[i])
		o[0], o[1], o[2], o[3] = value[i], length(dx[i], dy[i]), mean+gap, mean-gap
	}
	if p.deep[0] != nil {
		p.combineInDepth(out, r)
	}
	if !p.oriented {
		return
	}
	for i := range value {
		o := (*[orientedResponses]float32)(out.Data[i*out.Stride:])
		o[4], o[5], o[6], o[7] = dx[i], dy[i], (dxx[i]-dyy[i])/2, dxy[i]
		t := r.tensors.Data[3*i : 3*i+3]
		mean, stretch := (t[0]+t[2])/2, (t[0]-t[2])/2
		gap := length(stretch, t[1])
		// Roots bring the tensor back to the units of the image. The added
		// thousandth keeps rounding from making the lesser eigenvalue negative.
		o[8], o[9] = root(mean+gap), root(1.001*mean-gap+1e-12)
		inverse := 1 / (o[8] + 1e-3)
		o[10], o[11] = stretch*inverse, t[1]*inverse
	}
}

func root(v float32) float32      { return float32(math.Sqrt(float64(v))) }
func length(x, y float32) float32 { return root(x*x + y*y) }
