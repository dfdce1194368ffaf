// Package vote asks what classifiers think of a cell's surroundings, so that a
// second classifier can weigh that against what they think of the cell.
package vote

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the features stage "vote".
var Stage = sdk.Features[Vote]("vote").Doc(`The log of classifiers' mean probabilities around each cell, within its region.
The first input is a guide, such as bands, and the others are classifiers. A neighbour counts for less the farther
it is, and the more the guide changes on the way to it. The output has the classes for each radius in turn, for stack.`)

// Vote smooths with the recursive form of the domain transform (Gastal and
// Oliveira 2011), whose cost does not depend on the radius.
type Vote struct {
	Radii    []float64 `default:"4,24" min:"0.1" doc:"distances over which a neighbour's weight falls to 1/e, in cells of the guide"`
	Contrast float64   `default:"1" min:"0.001" doc:"the change in the guide that has the same effect"`

	Unit int `state:""` // the guide's cell size
}

// floor keeps one confident neighbourhood from ruling a class out altogether.
const floor = 1e-3

// Traits implements [sdk.Describer].
func (v *Vote) Traits(sdk.Setup) sdk.Traits {
	return sdk.Traits{Reach: int(min(4*slices.Max(append([]float64{1}, v.Radii...))*float64(v.Unit), raster.WholeImage))}
}

// Fit implements [sdk.Fitter].
func (v *Vote) Fit(c *sdk.Call, data *sdk.Data) error {
	if len(data.Inputs) < 2 || len(v.Radii) == 0 {
		return errors.New("it needs a guide, a classifier and a radius, as in {use: vote, in: [bands, site], radii: [8]}")
	}
	for i, in := range data.Inputs[1:] {
		if in.Channels != c.Classes {
			return fmt.Errorf("input %d has %d channels for %d classes; all inputs but the first must be classifiers", i+2, in.Channels, c.Classes)
		}
	}
	v.Unit = data.Inputs[0].Cell
	return nil
}

// Extract works on the finest of the classifiers' lattices.
func (v *Vote) Extract(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	on, _ := raster.Finest(in[1:])
	belief := raster.NewField(on, c.Classes)
	for _, classifier := range in[1:] {
		belief.AddResampled(classifier, 0)
	}
	kernel.Scale(belief.Data, 1/float32(len(in)-1), belief.Data)
	kernel.Softmax(belief.Data, belief.Data, c.Classes)
	right, down := v.links(in[0].Resample(on.Cell))

	out := c.NewField(on, len(v.Radii)*c.Classes)
	parallel.For(c.Threads, len(v.Radii), func(_, i int) {
		fade := float32(math.Exp(-float64(on.Cell) / (v.Radii[i] * float64(v.Unit))))
		sums := spread(belief.Grid(), right, down, fade)
		for cell := range on.Cells() {
			row := sums.Row(cell)
			scale := 1 / kernel.Sum(row) // the sum of the weights, since each cell's probabilities add up to 1
			for class, sum := range row {
				out.Data[cell*out.Channels+i*c.Classes+class] = sum*scale + floor
			}
		}
	})
	kernel.Log(out.Data, out.Data)
	return out, nil
}

// links says how alike the guide is at each cell and the next across, and the next down, from 0 to 1.
func (v *Vote) links(guide raster.Field) (right, down []float32) {
	likeness := func(offset int) []float32 {
		values, n := make([]float32, guide.Cells()), guide.Channels
		for cell := range len(values) - offset {
			var squares float32
			for i := cell * n; i < (cell+1)*n; i++ {
				d := guide.Data[i] - guide.Data[i+offset*n]
				squares += d * d
			}
			values[cell] = squares
		}
		kernel.Sqrt(values, values)
		kernel.Scale(values, float32(-1/v.Contrast), values)
		kernel.Exp(values, values)
		return values
	}
	return likeness(1), likeness(guide.Cols())
}

// spread sums all cells for each cell. A cell's weight is the product of fade and
// the links on the way from it: along its row, then along the other's column.
func spread(g kernel.Grid, right, down []float32, fade float32) kernel.Matrix {
	n, width := g.Channels, g.Width
	along, out := kernel.NewGrid(width, g.Height, n), kernel.NewGrid(width, g.Height, n)
	carried := make([]float32, width*n)
	for y := range g.Height {
		sweep(along.Line(y).Data, g.Line(y).Data, right[y*width:], carried[:n], 1, fade)
	}
	sweep(out.Data, along.Data, down, carried, width, fade)
	return kernel.View(out.Data, width*g.Height, n)
}

// sweep runs forward and back over rows of so many cells, with the sum of all
// that lies behind in carried. links joins each cell to its fellow in the next row.
func sweep(dst, src, links, carried []float32, cells int, fade float32) {
	size, n := len(carried), len(carried)/cells
	rows := len(src) / size
	copy(dst, src)
	for _, direction := range [2]int{1, -1} {
		clear(carried)
		from := 0
		if direction < 0 {
			from = rows - 1
		}
		for range rows - 1 {
			to := from + direction
			in, out := src[from*size:][:size], dst[to*size:][:size]
			for cell, link := range links[min(from, to)*cells:][:cells] {
				for i := cell * n; i < (cell+1)*n; i++ {
					carried[i] = (carried[i] + in[i]) * (link * fade)
					out[i] += carried[i]
				}
			}
			from = to
		}
	}
}
