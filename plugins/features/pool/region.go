package pool

import (
	"math"
	"slices"

	"github.com/potts/potts/plugins/internal/pages"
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
	links := links{r.weigh(guide, 1), r.weigh(guide, guide.Cols())}
	ones := raster.Field{Lattice: src.Lattice, Channels: 1, Data: slices.Repeat([]float32{1}, src.Cells())}
	weights := raster.NewField(src.Lattice, 1)
	links.aggregate(weights, ones, ones, false)
	out := c.NewUnsetField(src.Lattice, src.Channels)
	links.aggregate(out, src, weights, r.Root)
	return out, nil
}

// weigh gives the weight, from 0 to 1, between each cell and the one offset cells after it.
func (r *region) weigh(guide raster.Field, offset int) []float32 {
	links, change := make([]float32, guide.Cells()), make([]float32, guide.Channels)
	for cell := range len(links) - offset {
		copy(change, guide.Vector(cell))
		kernel.Axpy(change, -1, guide.Vector(cell+offset))
		links[cell] = float32(math.Exp(-1/r.Radius - math.Sqrt(float64(kernel.Dot(change, change)))/r.Contrast))
	}
	return links
}

// links join each cell to the next in its row, and to the one below it.
type links struct{ right, down []float32 }

// aggregate sets each cell of dst to a weighted sum of all cells of src, over its divisor. A cell's weight is
// the product of the links on the way from it: down or up its column, and then along the other's row.
// Each row is finished as the upward sweep reaches it, while it is in the cache.
func (l links) aggregate(dst, src, divisors raster.Field, takeRoots bool) {
	cols := src.Cols()
	copy(dst.Row(0), src.Row(0))
	for cell := cols; cell < src.Cells(); cell++ {
		kernel.Mix(dst.Vector(cell), 1, src.Vector(cell), l.down[cell-cols], dst.Vector(cell-cols), 0)
	}
	room := rooms.Get().(*pages.Room)
	defer rooms.Put(room)
	scratch := room.Matrix(2*cols+1, src.Channels)
	below, columns, beyond := scratch.RowSpan(0, cols), scratch.RowSpan(cols, 2*cols), scratch.Row(2*cols)
	below.Clear()
	for y := src.Rows() - 1; y >= 0; y-- {
		in, out, right := src.Grid().Line(y), dst.Grid().Line(y), l.right[y*cols:]
		for x, link := range l.down[y*cols:][:cols] {
			kernel.Mix(columns.Row(x), 1, out.Row(x), link, below.Row(x), 0)
			kernel.Mix(below.Row(x), 1, in.Row(x), link, below.Row(x), 0)
			if x == 0 {
				copy(out.Row(x), columns.Row(x))
			} else {
				kernel.Mix(out.Row(x), 1, columns.Row(x), right[x-1], out.Row(x-1), 0)
			}
		}
		clear(beyond)
		for x, divisor := range slices.Backward(divisors.Row(y)) {
			kernel.Mix(out.Row(x), 1/divisor, out.Row(x), right[x]/divisor, beyond, 0)
			kernel.Mix(beyond, 1, columns.Row(x), right[x], beyond, 0)
			if takeRoots {
				root(out.Row(x))
			}
		}
	}
}
