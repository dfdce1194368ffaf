package filterbank

import (
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// A writer averages planes of pixels into consecutive channels of a field.
type writer struct {
	out     raster.Field
	channel int
	plane   []float32 // for callers to compute in
	line    []float32
}

func newWriter(out raster.Field, first int) *writer {
	return &writer{out, first, make([]float32, out.Pixels()), make([]float32, out.Width)}
}

func (w *writer) mean(plane []float32) {
	width, cell := w.out.Width, w.out.Cell
	at := w.channel
	for top := 0; top < w.out.Height; top += cell {
		height := min(cell, w.out.Height-top)
		clear(w.line)
		for y := top; y < top+height; y++ {
			kernel.Axpy(w.line, 1/float32(height), plane[y*width:][:width])
		}
		for left := 0; left < width; left += cell {
			var sum float32
			columns := w.line[left:min(left+cell, width)]
			for _, v := range columns {
				sum += v
			}
			w.out.Data[at] = sum / float32(len(columns))
			at += w.out.Channels
		}
	}
	w.channel++
}

// meanRoot averages the square root of a response's size, so that one strong
// edge does not drown the texture around it. It overwrites w.plane.
func (w *writer) meanRoot(response []float32) {
	kernel.Times(w.plane, response, response)
	kernel.Sqrt(w.plane, w.plane)
	kernel.Sqrt(w.plane, w.plane)
	w.mean(w.plane)
}
