package vit

import (
	"math"

	"github.com/potts/potts/sdk/kernel"
)

// An Axis says where the cells of a resized grid lie along one side of the source, in the source's cells.
type Axis struct {
	Count       int
	Start, Step float64 // of the first cell's near edge, and from each cell to the next
	// Smooth averages away detail that longer steps cannot hold, as pictures need.
	Smooth bool
}

// Resize is bicubic interpolation as PyTorch does it. The source's edges go on without end.
func Resize(src kernel.Grid, across, down Axis) kernel.Grid {
	dst := kernel.NewGrid(across.Count, down.Count, src.Channels)
	columns, first, end := across.weights(src.Width)
	rows, top, bottom := down.weights(src.Height)
	read := src.Lines().RowSpan(top, bottom).ColSpan(first*src.Channels, end*src.Channels)
	line := kernel.NewMatrix(end-first, src.Channels)
	for y := range dst.Height {
		rows.MulRow(line.Data, y, read)
		columns.Mul(dst.Line(y), line)
	}
	return dst
}

// weights has a row for each new cell, and a column for each of the source's cells [first, end).
func (a Axis) weights(length int) (weights *kernel.Sparse, first, end int) {
	stretch := 1.0
	if a.Smooth {
		stretch = max(a.Step, 1)
	}
	centre := func(cell int) float64 { return a.Start + (float64(cell)+0.5)*a.Step - 0.5 }
	taps := func(cell int) (from, to int) {
		return int(math.Floor(centre(cell)-2*stretch)) + 1, int(math.Ceil(centre(cell) + 2*stretch))
	}
	within := func(tap int) int { return min(max(tap, 0), length-1) }
	first, _ = taps(0)
	_, end = taps(a.Count - 1)
	weights, first, end = new(kernel.Sparse), within(first), within(end)+1
	for cell := range a.Count {
		from, to := taps(cell)
		total := 0.0
		for tap := from; tap < to; tap++ {
			total += cubic((float64(tap) - centre(cell)) / stretch)
		}
		for tap := from; tap < to; tap++ {
			weights.Add(within(tap)-first, float32(cubic((float64(tap)-centre(cell))/stretch)/total))
		}
		weights.EndRow()
	}
	return weights, first, end
}

// cubic is Keys's kernel, for distances up to 2.
func cubic(distance float64) float64 {
	const a = -0.75 // its slope at 1
	x := math.Abs(distance)
	if x <= 1 {
		return ((a+2)*x-(a+3))*x*x + 1
	}
	return a * (((x-5)*x+8)*x - 4)
}
