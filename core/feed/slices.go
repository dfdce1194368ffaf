package feed

import (
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

// coreSlices cuts the examples of some pieces into the slices of those pieces' cores.
func coreSlices[E comparable](examples []wire.Example, pieces []Piece[E]) (flat []wire.Example) {
	for i, e := range examples {
		if e.Frame.Slices() == 1 {
			flat = append(flat, e)
			continue
		}
		for z := pieces[i].Core.Min.Z; z < pieces[i].Core.Max.Z; z++ {
			flat = append(flat, SliceOf(e, z-e.Frame.Z))
		}
	}
	return flat
}

// SliceOf is one slice of an example that has no graph, counted from its frame's first. It shares the example's memory.
func SliceOf(volume wire.Example, z int) wire.Example {
	e := volume
	e.Frame, e.Seed, e.Inputs = volume.Frame.Slice(z), volume.Seed+uint64(z), nil
	for _, input := range volume.Inputs {
		e.Inputs = append(e.Inputs, input.Slice(z))
	}
	e.Mask, e.Valid = sliceOfPixels(volume.Mask, volume.Frame, z), sliceOfPixels(volume.Valid, volume.Frame, z)
	if volume.Output.Field != nil {
		e.Output.Field, e.Gradient.Field = new(volume.Output.Field.Slice(z)), new(volume.Gradient.Field.Slice(z))
	}
	return e
}

func sliceOfPixels(pixels []uint8, over raster.Frame, z int) []uint8 {
	if pixels == nil {
		return nil
	}
	return raster.Mask{Frame: over, Labels: pixels}.Slice(z).Labels
}
