package infer

import (
	"slices"

	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// strongest labels each pixel with its highest channel, the field being
// interpolated. Where a cell and all around it agree, so does any blend of them,
// which leaves only the pixels near a boundary to interpolate.
func strongest(f raster.Field) raster.Mask {
	if f.CellSlices() > 1 {
		f = f.Resample(f.Cell) // cells one slice deep blend only within their slice
	}
	cells := gridOf(f.Lattice, f.Channels)
	states := exec.Likeliest(cells, f)
	mask := cells.Paint(states)
	if f.Cell == 1 {
		return mask
	}
	area := f.Cols() * f.Rows()
	for z := range f.Slices() {
		interpolate(mask.Slice(z), f.Slice(z), nearBoundaries(f.Slice(z).Lattice, states[z*area:][:area]))
	}
	return mask
}

// nearBoundaries lists the pixels of the cells that have a neighbour in another state.
func nearBoundaries(on raster.Lattice, states []int32) (pixels []int32) {
	cols, rows := on.Cols(), on.Rows()
	for cell, state := range states {
		col, row, agreed := cell%cols, cell/cols, true
		for y := max(row-1, 0); y < min(row+2, rows); y++ {
			for _, other := range states[y*cols+max(col-1, 0) : y*cols+min(col+2, cols)] {
				agreed = agreed && other == state
			}
		}
		for y := row * on.Cell; !agreed && y < min((row+1)*on.Cell, on.Height); y++ {
			for x := col * on.Cell; x < min((col+1)*on.Cell, on.Width); x++ {
				pixels = append(pixels, int32(y*on.Width+x))
			}
		}
	}
	return pixels
}

// interpolate labels the listed pixels afresh.
func interpolate(mask raster.Mask, f raster.Field, pixels []int32) {
	const chunk = 1 << 13
	vectors := make([]float32, min(len(pixels), chunk)*f.Channels)
	for some := range slices.Chunk(pixels, chunk) {
		f.Gather(vectors, f.Channels, 1, some)
		for i, pixel := range some {
			mask.Labels[pixel] = uint8(kernel.ArgMax(vectors[i*f.Channels:][:f.Channels]))
		}
	}
}
