package filters

import (
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// A Gaussian is separable, so a volume is filtered across its slices first, and each slice then as a flat image is.

// depthResponses are the first and second derivatives across the slices, and the length of the first one's gradient within the slice.
const depthResponses = 3

// readSlice sets a source's planes to one slice, after each of the filter's taps across the slices if it has any.
func (p *filter) readSlice(src *source, z int) {
	on := p.plane.Slice(z)
	if p.deep[0] == nil {
		src.planes[0] = on
		return
	}
	slices := kernel.View(p.plane.Data, p.plane.Slices(), on.Cells())
	for order, taps := range p.deep {
		src.weights.Reset()
		for t, weight := range taps {
			src.weights.Add(kernel.Mirror(z+t-len(taps)/2, slices.Rows), weight)
		}
		src.weights.EndRow()
		src.planes[order] = raster.Field{Lattice: on.Lattice, Channels: 1, Data: src.rooms[order].Matrix(1, on.Cells()).Data}
		src.weights.MulRow(src.planes[order].Data, 0, slices)
	}
}

// inDepth completes the responses within the slice.
func (p *filter) inDepth(s *sheets, src *source) {
	dz := p.responses() - depthResponses
	dzz, dxz, dyz := dz+1, dz+2, dz+3
	slope := src.planes[1].Grid().Lines()
	s.filterDown(slope, 0, 0)
	s.filterAcross(dz, 0)
	s.filterAcross(dxz, 1)
	s.filterDown(slope, 0, 1)
	s.filterAcross(dyz, 0)
	s.filterDown(src.planes[2].Grid().Lines(), 0, 0)
	s.filterAcross(dzz, 0)
	kernel.Hypot(s.sheet(gradient), s.sheet(gradient), s.sheet(dz))
	kernel.Hypot(s.sheet(dxz), s.sheet(dxz), s.sheet(dyz))
}
