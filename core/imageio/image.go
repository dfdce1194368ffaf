// Package imageio reads images and label masks from users' files, and writes
// predicted labels.
//
// A file's format is told from its content, never from its name. Samples keep
// the depth that they were stored with; package intensity turns them into the
// floats that stages read.
package imageio

import (
	"fmt"
	"image/color"
	"slices"

	"github.com/potts/potts/sdk/raster"
)

// A header past these limits is refused before any pixel is allocated.
const (
	MaxPixels  = 1 << 30 // in one page: 32,768 × 32,768
	MaxSamples = 1 << 32 // pixels times bands
	MaxSide    = 1 << 20
	MaxBands   = 1024
	MaxPages   = 65535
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

// A Header describes an image as a [Source] returns it.
type Header struct {
	Width, Height, Bands int
	Depth                int // the number of slices: 1 for a picture
	Spacing              raster.Spacing
	Orientation          Orientation // already applied to Width and Height

	// ByBoxes says that reading a box decodes only what the box needs.
	// Otherwise any read decodes the whole image.
	ByBoxes bool
	// MayLackData says that [Image.HasData] may find pixels without data.
	MayLackData bool
}

// Box is all the image's pixels.
func (h Header) Box() raster.Box {
	return raster.Box{Max: raster.Point{X: h.Width, Y: h.Height, Z: max(1, h.Depth)}}
}

func (h Header) check() error {
	switch {
	case h.Width < 1 || h.Height < 1 || h.Bands < 1:
		return fmt.Errorf("it is empty (%d×%d pixels, %d bands)", h.Width, h.Height, h.Bands)
	case h.Width > MaxSide || h.Height > MaxSide || h.Width*h.Height > MaxPixels:
		return fmt.Errorf("%d×%d pixels is past the limit of %d pixels and %d a side; cut it into pieces",
			h.Width, h.Height, MaxPixels, MaxSide)
	case h.Bands > MaxBands:
		return fmt.Errorf("%d bands is past the limit of %d", h.Bands, MaxBands)
	case h.Width*h.Height*h.Bands > MaxSamples:
		return fmt.Errorf("%d×%d pixels of %d bands is past the limit of %d samples; cut it into pieces",
			h.Width, h.Height, h.Bands, MaxSamples)
	}
	return nil
}

// Stored is a page as its file has it, which is what a label mask needs:
// palette indices stay indices, and transparency is kept.
type Stored struct {
	Image
	Palette []color.RGBA // if set, Uint8 indexes it; grey of under 8 bits has one too
	Alpha   bool         // the last band is opacity
	Lossy   bool         // compression has changed the values
}

// picture looks colours up in the palette and drops opacity.
func (s *Stored) picture() *Image {
	m := s.Image
	switch {
	case s.Palette != nil:
		m.Bands = paletteBands(s.Palette)
		m.Uint8 = lookUp(s.Uint8, s.Palette, m.Bands)
	case s.Alpha:
		m.Uint8, m.Uint16, m.Float = dropLast(m.Uint8, m.Bands), dropLast(m.Uint16, m.Bands), dropLast(m.Float, m.Bands)
		m.Bands--
	}
	return &m
}

func paletteBands(palette []color.RGBA) int {
	for _, c := range palette {
		if c.R != c.G || c.G != c.B {
			return 3
		}
	}
	return 1
}

func lookUp(indices []uint8, palette []color.RGBA, bands int) []uint8 {
	var table [256]color.RGBA
	copy(table[:], palette)
	if bands == 1 {
		for i, index := range indices {
			indices[i] = table[index].R
		}
		return indices
	}
	rgb := make([]uint8, 3*len(indices))
	for i, index := range indices {
		c := table[index]
		rgb[3*i], rgb[3*i+1], rgb[3*i+2] = c.R, c.G, c.B
	}
	return rgb
}

type sample interface{ uint8 | uint16 | float32 }

// dropLast removes each pixel's last band, in place.
func dropLast[T sample](samples []T, bands int) []T {
	kept := 0
	for at := 0; at < len(samples); at += bands {
		for _, v := range samples[at : at+bands-1] {
			samples[kept] = v
			kept++
		}
	}
	return samples[:kept]
}

// DescribeBands puts a band count into words, for messages.
func DescribeBands(bands int) string {
	switch bands {
	case 1:
		return "1 band (grey)"
	case 3:
		return "3 bands (colour)"
	}
	return fmt.Sprintf("%d bands", bands)
}
