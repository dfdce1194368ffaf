// Package imageio reads images and label masks from users' files, and writes
// predicted labels.
//
// A file's format is told from its content, never from its name. Samples keep
// the depth that they were stored with; [Image.Fill] turns any rectangle of
// them into the floats that stages read.
package imageio

import (
	"fmt"
	"image/color"
)

// A header past these limits is refused before any pixel is allocated.
const (
	MaxPixels  = 1 << 30 // in one page: 32,768 × 32,768
	MaxSamples = 1 << 32 // pixels times bands
	MaxSide    = 1 << 20
	MaxBands   = 1024
	MaxPages   = 65535
)

// An Image holds its samples row by row, the bands of a pixel together.
// Exactly one of the three slices is set.
type Image struct {
	Width, Height, Bands int

	Uint8  []uint8
	Uint16 []uint16
	Float  []float32 // also signed and wider integers; NaN means no data
}

// Bytes is the memory that the samples take.
func (m *Image) Bytes() int { return len(m.Uint8) + 2*len(m.Uint16) + 4*len(m.Float) }

// A Header describes a page as [Read] would return it.
type Header struct {
	Width, Height, Bands int
	Orientation          Orientation // already applied to Width and Height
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
