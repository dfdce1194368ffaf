package infer

import (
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
	states := make([]int32, f.Cells())
	kernel.ArgMaxRows(states, f.Matrix())
	mask := gridOf(f.Lattice, f.Channels).Paint(states)
	if f.Cell == 1 {
		return mask
	}
	area := f.Cols() * f.Rows()
	for z := range f.Slices() {
		refineBoundaries(mask.Slice(z), f.Slice(z), states[z*area:][:area])
	}
	return mask
}

// highest is [kernel.ArgMax], and quicker for the few values that a cell mostly has.
func highest(values []float32) (at int) {
	const few = 8
	if len(values) >= few {
		return kernel.ArgMax(values)
	}
	most := values[0]
	for i, v := range values {
		if v > most {
			at, most = i, v
		}
	}
	return at
}

// A blend is the two cells of a row that a pixel lies between, and their weights.
type blend struct {
	cols    [2]int
	weights [2]float32
}

func blendsOf(rule *kernel.Sparse) []blend {
	blends := make([]blend, rule.Rows())
	for x := range blends {
		b, count := &blends[x], 0
		rule.Entries(x, func(col int, weight float32) {
			b.cols[count], b.weights[count] = col, weight
			b.cols[1], count = col, count+1
		})
	}
	return blends
}

// refineBoundaries labels afresh the pixels of the cells that have a neighbour in another state.
func refineBoundaries(mask raster.Mask, f raster.Field, states []int32) {
	across, down := f.Resampler(1).Axes()
	blends, cols, channels := blendsOf(across), f.Cols(), f.Channels
	line, pixel := make([]float32, cols*channels), make([]float32, channels)
	var disputed []int
	for row := range f.Rows() {
		rowOf := func(row int) []int32 { return states[min(max(row, 0), f.Rows()-1)*cols:][:cols] }
		disputed = appendDisputed(disputed[:0], rowOf(row-1), rowOf(row), rowOf(row+1))
		for y := row * f.Cell; len(disputed) > 0 && y < min((row+1)*f.Cell, f.Height); y++ {
			down.MulRow(line, y, f.Grid().Lines())
			labels := mask.Labels[y*f.Width:][:f.Width]
			for _, col := range disputed {
				for x := col * f.Cell; x < min((col+1)*f.Cell, len(labels)); x++ {
					b := &blends[x]
					left, right := line[b.cols[0]*channels:][:len(pixel)], line[b.cols[1]*channels:][:len(pixel)]
					for c := range pixel {
						pixel[c] = b.weights[0]*left[c] + b.weights[1]*right[c]
					}
					labels[x] = uint8(highest(pixel))
				}
			}
		}
	}
}

// appendDisputed adds the columns in which a row's cell has a neighbour in another state.
func appendDisputed(cols []int, above, row, below []int32) []int {
	for col, state := range row {
		differs := func(col int) int32 { return (above[col] ^ state) | (row[col] ^ state) | (below[col] ^ state) }
		if differs(max(col-1, 0))|differs(col)|differs(min(col+1, len(row)-1)) != 0 {
			cols = append(cols, col)
		}
	}
	return cols
}
