// Package imageio reads images and label masks from users' files, and writes
// predicted labels.
//
// A [Source] reads boxes of an image, and a [Sink] writes boxes of labels. A
// file's format is told from its content, never from its name.
// Samples keep
// the depth that they were stored with; package intensity turns them into the
// floats that stages read.
package imageio

import (
	"iter"
	"slices"

	"github.com/potts/potts/sdk/raster"
)

// An Image holds its samples slice by slice and row by row, the bands of a
// pixel together. Exactly one of Uint8, Uint16 and Float is set.
type Image struct {
	Width, Height, Bands int
	Depth                int // the number of slices; 0 counts as 1

	Uint8  []uint8
	Uint16 []uint16
	Float  []float32 // also signed and wider integers; NaN means no data

	// Valid, if set, is false for each pixel that the file says has no data.
	Valid []bool
}

// Box is all the image's pixels.
func (m *Image) Box() raster.Box {
	return Header{Width: m.Width, Height: m.Height, Depth: m.Depth}.Box()
}

// Bytes is the memory that the image takes.
func (m *Image) Bytes() int { return len(m.Uint8) + 2*len(m.Uint16) + 4*len(m.Float) + len(m.Valid) }

// Sample is one band of a pixel. Pixels are numbered as they are stored.
func (m *Image) Sample(pixel, band int) float32 {
	switch at := pixel*m.Bands + band; {
	case m.Uint8 != nil:
		return float32(m.Uint8[at])
	case m.Uint16 != nil:
		return float32(m.Uint16[at])
	default:
		return m.Float[at]
	}
}

// Scattered yields up to n pixels in order: one from each of n equal runs, at a
// place that differs from run to run so as not to follow a column or a pattern.
func (m *Image) Scattered(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		const goldenStep = 40503 // 2¹⁶ over the golden ratio
		pixels := m.Box().Pixels()
		runs := min(n, pixels)
		for run := range runs {
			from, to := run*pixels/runs, (run+1)*pixels/runs
			if fraction := int(uint16(run * goldenStep)); !yield(from + fraction*(to-from)>>16) {
				return
			}
		}
	}
}

// Crop returns the pixels of a box that lies inside the image: a copy, or for
// the whole box the image itself.
func (m *Image) Crop(box raster.Box) *Image {
	whole := m.Box()
	if box == whole {
		return m
	}
	return &Image{
		Width: box.Width(), Height: box.Height(), Depth: box.Depth(), Bands: m.Bands,
		Uint8: crop(m.Uint8, m.Bands, whole, box), Uint16: crop(m.Uint16, m.Bands, whole, box),
		Float: crop(m.Float, m.Bands, whole, box), Valid: crop(m.Valid, 1, whole, box),
	}
}

func crop[T any](samples []T, bands int, whole, box raster.Box) []T {
	if samples == nil {
		return nil
	}
	part := make([]T, 0, box.Pixels()*bands)
	for z := box.Min.Z; z < box.Max.Z; z++ {
		for y := box.Min.Y; y < box.Max.Y; y++ {
			first := (z*whole.Height()+y)*whole.Width() + box.Min.X
			part = append(part, samples[first*bands:][:box.Width()*bands]...)
		}
	}
	return part
}

// HasData says which pixels have data: those that are Valid, and a finite number
// in every band. It is nil if all have. Do not write to it.
func (m *Image) HasData() []bool {
	// The largest floats are the usual stand-ins for missing data.
	const largest = 1e30
	valid, shared := m.Valid, true
	for i, v := range m.Float {
		if v > -largest && v < largest {
			continue
		}
		if shared {
			valid, shared = slices.Repeat([]bool{true}, m.Box().Pixels()), false
			copy(valid, m.Valid)
		}
		valid[i/m.Bands] = false
	}
	if !slices.Contains(valid, false) {
		return nil
	}
	return valid
}

type sample interface{ uint8 | uint16 | float32 }
