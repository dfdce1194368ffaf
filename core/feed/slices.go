package feed

import (
	"bytes"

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

// Skipped counts the pixels of a volume that lie in slices without any label. People label slices
// across any of the three axes, so it takes the one that skips most. It is 0 if nothing is labelled.
func Skipped(mask raster.Mask) (most int) {
	if mask.Slices() == 1 {
		return 0
	}
	columns, rows, slices := make([]byte, mask.Width), make([]byte, mask.Height), make([]byte, mask.Slices())
	for line := range mask.Height * mask.Slices() {
		for x, label := range mask.Labels[line*mask.Width:][:mask.Width] {
			if label != raster.Ignored {
				columns[x], rows[line%mask.Height], slices[line/mask.Height] = 1, 1, 1
			}
		}
	}
	for _, labelled := range [][]byte{columns, rows, slices} {
		if blank := bytes.Count(labelled, []byte{0}); blank < len(labelled) {
			most = max(most, mask.Pixels()/len(labelled)*blank)
		}
	}
	return most
}
