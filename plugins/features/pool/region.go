package pool

import (
	"math"
	"slices"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// RegionStage is the features stage "region".
var RegionStage = sdk.Features[region]("region").Doc(`The mean of the first input over the region that each cell lies in.
The second input is a guide, such as bands. A neighbour counts for less the farther it is, and the more the guide
changes on the way to it, so the mean stops at the edges of things.`)

// region is the recursive form of the domain transform (Gastal and Oliveira
// 2011), whose cost does not depend on the radius.
type region struct {
	Radius   float64 `default:"8" min:"0.1" max:"1000" doc:"the distance over which a neighbour's weight falls to 1/e, in cells of the first input"`
	Contrast float64 `default:"0.7" min:"0.001" doc:"the change in the guide that has the same effect"`
	Root     bool    `default:"true" doc:"take square roots of the means, which suits histograms; negative means become 0"`

	Unit int `state:""` // the first input's cell size
}

func (r *region) Traits(sdk.Setup) sdk.Traits {
	const tails = 12 // radii after which a weight is lost in rounding
	return sdk.Traits{Unsupervised: true, MaxInputs: 2, Reach: int(min(math.Ceil(tails*r.Radius)*float64(r.Unit), raster.WholeImage))}
}

func (r *region) Fit(_ *sdk.Call, data *sdk.Data) error {
	r.Unit = data.Inputs[0].Cell
	return nil
}

// Extract computes the means. With one input, that is its own guide.
func (r *region) Extract(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	src := in[0]
	guide := in[len(in)-1].Resample(src.Cell)
	right, down := r.links(guide, 1), r.links(guide, guide.Cols())
	weights := raster.NewField(src.Lattice, 1)
	ones := raster.Field{Lattice: src.Lattice, Channels: 1, Data: slices.Repeat([]float32{1}, src.Cells())}
	aggregate(weights, ones, right, down, func(int) {})

	out := c.NewField(src.Lattice, src.Channels)
	aggregate(out, src, right, down, func(y int) {
		for x, weight := range weights.Row(y) {
			means := out.Vector(y*src.Cols() + x)
			kernel.Scale(means, 1/weight, means)
			if r.Root {
				root(means)
			}
		}
	})
	return out, nil
}

// links is the weight, from 0 to 1, between each cell and the one offset cells after it.
func (r *region) links(guide raster.Field, offset int) []float32 {
	links, change := make([]float32, guide.Cells()), make([]float32, guide.Channels)
	for cell := range len(links) - offset {
		copy(change, guide.Vector(cell))
		kernel.Axpy(change, -1, guide.Vector(cell+offset))
		links[cell] = float32(math.Exp(-1/r.Radius - math.Sqrt(float64(kernel.Dot(change, change)))/r.Contrast))
	}
	return links
}

// aggregate sets each cell of dst to a weighted sum of all cells of src. A cell's
// weight is the product of the links on the way from it: down or up its column,
// and then along the other's row. finish is called on each row when it is complete, and still in the cache.
func aggregate(dst, src raster.Field, right, down []float32, finish func(y int)) {
	cols, n := src.Cols(), src.Channels
	sweep(dst.Grid().Lines(), src.Grid().Lines(), down, make([]float32, cols*n), cols)
	line, carried := kernel.NewMatrix(cols, n), make([]float32, n)
	for y := range src.Rows() {
		copy(line.Data, dst.Row(y))
		sweep(dst.Grid().Line(y), line, right[y*cols:], carried, 1)
		finish(y)
	}
}

// sweep runs forward and back over rows of so many cells, with the sum of all that
// lies behind in carried. links joins each cell to its fellow in the next row.
func sweep(dst, src kernel.Matrix, links, carried []float32, cells int) {
	n := src.Cols / cells
	dst.CopyFrom(src)
	pass := func(from, to int) {
		in, out := src.Row(from), dst.Row(to)
		for cell, link := range links[min(from, to)*cells:][:cells] {
			sum := carried[cell*n:][:n]
			kernel.Mix(sum, link, sum, link, in[cell*n:], 0)
			kernel.Axpy(out[cell*n:][:n], 1, sum)
		}
	}
	clear(carried)
	for i := 1; i < src.Rows; i++ {
		pass(i-1, i)
	}
	clear(carried)
	for i := src.Rows - 1; i > 0; i-- {
		pass(i, i-1)
	}
}
