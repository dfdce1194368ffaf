// Package boxes averages every channel of a field over boxes around each cell:
// the 55 shape filters of the Hierarchical Image Model (Zhu et al., NIPS 2008,
// 2.1), after those of TextonBoost.
package boxes

import (
	"fmt"
	"math"
	"slices"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the features stage "boxes".
var Stage = sdk.Features[boxes]("boxes").Doc(`The mean of every input channel over square boxes on and around each cell.
By default there are 55, the shape filters of the Hierarchical Image Model: seven centred, and six rings of eight.
A box whose centre would leave the image stops at its edge, and is averaged over what lies inside.
The output has all channels of the first box, then all of the second, and so on.`)

type boxes struct {
	Cell       int   `default:"4" min:"1" doc:"side of the output's cells, in pixels; the other sizes are in these cells"`
	Centred    []int `default:"0,1,2,3,5,9,16" min:"0" max:"4096" doc:"radii of the boxes that are centred on the cell"`
	Distances  []int `default:"1,2,4,6,9,14" min:"1" max:"4096" doc:"distance of each ring of boxes"`
	Radii      []int `default:"0,1,2,3,4,7" min:"0" max:"4096" doc:"radius of each ring's boxes"`
	Directions int   `default:"8" min:"1" max:"64" doc:"boxes in a ring"`
}

// A box spans radius cells to each side of a centre that is dx, dy from the cell.
type box struct{ dx, dy, radius int }

func (b *boxes) Prepare() error {
	if len(b.Distances) != len(b.Radii) {
		return fmt.Errorf("there are %d distances and %d radii; give one of each for every ring", len(b.Distances), len(b.Radii))
	}
	if len(b.list()) == 0 {
		return fmt.Errorf("there are no boxes; set centred, or distances and radii")
	}
	return nil
}

func (b *boxes) list() []box {
	var all []box
	for _, radius := range b.Centred {
		all = append(all, box{radius: radius})
	}
	for ring := range min(len(b.Distances), len(b.Radii)) {
		for direction := range b.Directions {
			sin, cos := math.Sincos(2 * math.Pi * float64(direction) / float64(b.Directions))
			distance := float64(b.Distances[ring])
			all = append(all, box{int(math.Round(distance * cos)), int(math.Round(distance * sin)), b.Radii[ring]})
		}
	}
	return all
}

func (b *boxes) Traits(sdk.Setup) sdk.Traits {
	reach := 0
	for _, box := range b.list() {
		reach = max(reach, max(box.dx, -box.dx, box.dy, -box.dy)+box.radius)
	}
	return sdk.Traits{Reach: reach * b.Cell}
}

func (b *boxes) Extract(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	return b.Select(c, in, nil, nil)
}

// Means are much faster on whole vector registers, so channels are padded to these.
const lanes = 8

// A run is the output channels that come from one box.
type run struct {
	box
	means    []float32 // over boxes of its radius
	channels []int32   // of the input; nil for all
}

// Select averages the field once for each radius. A box is then a copy from another cell.
func (b *boxes) Select(c *sdk.Call, in []raster.Field, cells, channels []int32) (raster.Field, error) {
	on, inputs := raster.Finest(in)
	field, first := raster.NewField(on.WithCell(b.Cell), kernel.RoundUp(inputs, lanes)), 0
	for _, f := range in {
		field.AddResampled(f, first)
		first += f.Channels
	}
	runs, width := b.runs(inputs, channels)
	attachMeans(runs, field, c.Threads)

	count := field.Cells()
	if cells != nil {
		count = len(cells)
	}
	out := raster.Field{Lattice: field.Lattice, Channels: width, Data: sdk.Make[float32](c, count*width)}
	cols, rows := field.Cols(), field.Rows()
	parallel.Spans(c.Threads, count, 256, func(_, from, to int) {
		for i := from; i < to; i++ {
			cell, dst := i, out.Vector(i)
			if cells != nil {
				cell = int(cells[i])
			}
			x, y := cell%cols, cell/cols
			for j := range runs {
				r := &runs[j]
				centre := min(max(y+r.dy, 0), rows-1)*cols + min(max(x+r.dx, 0), cols-1)
				dst = dst[pick(dst, r.means[centre*field.Channels:][:inputs], r.channels):]
			}
		}
	})
	return out, nil
}

// pick copies the listed values, or all, and counts them.
func pick(dst, values []float32, listed []int32) int {
	if listed == nil {
		return copy(dst, values)
	}
	dst = dst[:len(listed)]
	for i, at := range listed {
		dst[i] = values[at]
	}
	return len(listed)
}

// runs groups the wanted output channels, and counts them.
func (b *boxes) runs(inputs int, wanted []int32) (runs []run, width int) {
	all := b.list()
	if wanted == nil {
		for _, box := range all {
			runs = append(runs, run{box: box})
		}
		return runs, len(all) * inputs
	}
	for i, channel := range wanted {
		if i == 0 || int(wanted[i-1])/inputs != int(channel)/inputs {
			runs = append(runs, run{box: all[int(channel)/inputs]})
		}
		last := &runs[len(runs)-1]
		last.channels = append(last.channels, channel%int32(inputs))
		if len(last.channels) == inputs {
			last.channels = nil
		}
	}
	return runs, len(wanted)
}

func attachMeans(runs []run, field raster.Field, threads int) {
	var radii []int
	for _, r := range runs {
		if !slices.Contains(radii, r.radius) {
			radii = append(radii, r.radius)
		}
	}
	grid := field.Grid()
	means := make([][]float32, len(radii))
	parallel.For(threads, len(radii), func(_, i int) { means[i] = boxMeans(grid, radii[i]) })
	for i := range runs {
		runs[i].means = means[slices.Index(radii, runs[i].radius)]
	}
}

// boxMeans averages a grid over the cells within radius on both axes.
func boxMeans(grid kernel.Grid, radius int) []float32 {
	if radius == 0 {
		return grid.Data
	}
	out := kernel.NewGrid(grid.Width, grid.Height, grid.Channels)
	across, down := window(grid.Width, radius), window(grid.Height, radius)
	line := kernel.NewMatrix(grid.Width, grid.Channels)
	for y := range grid.Height {
		down.MulRow(line.Data, y, grid.Lines())
		across.Mul(out.Line(y), line)
	}
	return out.Data
}

// window is the matrix that averages, along an axis of n cells, those within radius.
func window(n, radius int) *kernel.Sparse {
	var s kernel.Sparse
	for i := range n {
		low, high := max(i-radius, 0), min(i+radius+1, n)
		for j := low; j < high; j++ {
			s.Add(j, 1/float32(high-low))
		}
		s.EndRow()
	}
	return &s
}
