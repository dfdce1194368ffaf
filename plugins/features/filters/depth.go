package filters

import (
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// A Gaussian is separable, so a volume is filtered across its slices first, and each slice then as a flat image is.

// depthResponses are the first and second derivatives across the slices, and the length of the first one's gradient within the slice.
const depthResponses = 3

// acrossSlices returns one slice of a channel's volume after each of the filter's taps across the slices, in the buffers' memory.
func (p filter) acrossSlices(z int, r *buffers) (planes [3]raster.Field) {
	on := p.plane.Slice(z)
	slices := kernel.View(p.plane.Data, p.plane.Slices(), on.Cells())
	for order, taps := range p.deep {
		r.weights.Reset()
		for t, weight := range taps {
			r.weights.Add(kernel.Mirror(z+t-len(taps)/2, slices.Rows), weight)
		}
		r.weights.EndRow()
		resize(&r.planes[order], on.Cols(), on.Rows(), 1)
		r.weights.MulRow(r.planes[order].Data, 0, slices)
		planes[order] = raster.Field{Lattice: on.Lattice, Channels: 1, Data: r.planes[order].Data}
	}
	return planes
}

// respondInVolume adds the filter's responses to one slice of the output.
func (p filter) respondInVolume(out raster.Field, z int, r *buffers) {
	planes := p.acrossSlices(z, r)
	for i, order := range [4][3]int{{0, 0, 1}, {0, 0, 2}, {1, 0, 1}, {0, 1, 1}} {
		plane := planes[order[2]]
		resize(&r.deep[i], plane.Cols(), plane.Rows(), 1)
		kernel.Convolve(r.deep[i], plane.Grid(), p.across[order[0]], p.down[order[1]])
	}
	p.plane = planes[0]
	p.respond(out, r)
}

// combineInDepth completes the responses of [filter.combine].
func (p filter) combineInDepth(out kernel.Matrix, r *buffers) {
	const gradient = 1
	dz, dzz, dxz, dyz := r.deep[0].Data, r.deep[1].Data, r.deep[2].Data, r.deep[3].Data
	for i := range dz {
		row := out.Row(i)
		row[gradient] = length(row[gradient], dz[i])
		o := (*[depthResponses]float32)(row[len(row)-depthResponses:])
		o[0], o[1], o[2] = dz[i], dzz[i], length(dxz[i], dyz[i])
	}
}
