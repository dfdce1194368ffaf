package descriptor

import (
	"fmt"
	"math"
	"testing"

	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/plugins/internal/stagetest"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// byDefinition is one channel's mean under a triangle around a point, in pixels.
func byDefinition(f raster.Field, channel int, x, y float64, bin int) float32 {
	width := max(1, float64(bin)/float64(f.Cell))
	x, y = x/float64(f.Cell)-0.5, y/float64(f.Cell)-0.5
	var sum, total float64
	for row := int(y-width) - 1; row <= int(y+width)+1; row++ {
		for col := int(x-width) - 1; col <= int(x+width)+1; col++ {
			weight := max(0, width-math.Abs(float64(row)-y)) * max(0, width-math.Abs(float64(col)-x))
			sum += weight * float64(f.Vector(kernel.Mirror(row, f.Rows())*f.Cols() + kernel.Mirror(col, f.Cols()))[channel])
			total += weight
		}
	}
	return float32(sum / total)
}

func TestSharedBinsMatchTheDefinition(t *testing.T) {
	const channels = 2
	for _, c := range []struct{ cell, bin, unit, every int }{{4, 3, 1, 1}, {4, 6, 2, 1}, {4, 12, 4, 2}, {16, 3, 1, 1}, {1, 2, 4, 3}, {3, 1, 2, 1}} {
		image := stagetest.Noise(1, 13, 61, c.unit, channels)
		l := Layout{Cell: c.cell, Bin: c.bin, Measure: func(f raster.Field) Measures {
			return Measures{f.Lattice, channels, func(dst kernel.Matrix, y int, _ *pages.Room) { kernel.Transpose(dst, f.Grid().Line(y)) }}
		}}
		centre := func(cell, bin int) float64 {
			return (float64(cell)+0.5)*float64(c.cell) + (float64(bin)-(Side-1)/2.0)*float64(c.bin)
		}
		l.eachRow(&sdk.Call{}, image, c.every, func(row int, descriptors kernel.Matrix) {
			want := make([]float32, descriptors.Cols)
			for col := range descriptors.Rows {
				for i := range want {
					want[i] = byDefinition(image, i%channels, centre(col, i/channels/Side), centre(row, i/channels%Side), c.bin)
				}
				stagetest.Near(t, fmt.Sprint(c, " at ", col, row), descriptors.Row(col), want, 1e-5)
			}
		})
	}
}
