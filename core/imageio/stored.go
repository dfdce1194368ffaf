package imageio

import (
	"image/color"
	"slices"

	"github.com/potts/potts/core/imageio/internal/raw"
	"github.com/potts/potts/sdk/raster"
)

// Stored is pixels as their file has them, which is what a label mask needs:
// numbers are never inverted, palette indices stay indices, and transparency is
// kept. Valid is false for the no-data value and for a transparent colour.
type Stored struct {
	Image
	Origin  raster.Point // of its box, in the whole page
	Palette []color.RGBA // if set, Uint8 indexes it; grey of under 8 bits has one too
	Tints   []color.RGBA // a table that only says how ImageJ displays the numbers
	Alpha   bool         // the last band is opacity
	Lossy   bool         // compression has changed the values
}

// picture looks colours up in the palette and drops opacity, in place.
func (s *Stored) picture() *Image {
	m := s.Image
	switch {
	case s.Palette != nil:
		m.Bands = paletteBands(s.Palette)
		m.Uint8 = lookUp(s.Uint8, s.Palette, m.Bands)
	case s.Alpha:
		m.Uint8, m.Uint16, m.Float = raw.DropLast(m.Uint8, m.Bands), raw.DropLast(m.Uint16, m.Bands), raw.DropLast(m.Float, m.Bands)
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

// greyRamp is the palette that spreads samples of under 8 bits from black to white.
func greyRamp(bits int) []color.RGBA {
	ramp := make([]color.RGBA, 1<<bits)
	for i := range ramp {
		grey := uint8(i * 255 / (len(ramp) - 1))
		ramp[i] = color.RGBA{grey, grey, grey, 255}
	}
	return ramp
}

// invalidate marks a pixel as having no data.
func (m *Image) invalidate(pixel int) {
	if m.Valid == nil {
		m.Valid = slices.Repeat([]bool{true}, m.Box().Pixels())
	}
	m.Valid[pixel] = false
}

// invalidateEntries marks the pixels whose palette entry has no opacity.
func (s *Stored) invalidateEntries(opacities []uint8) {
	if !slices.Contains(opacities, 0) {
		return
	}
	for pixel, index := range s.Uint8 {
		if int(index) < len(opacities) && opacities[index] == 0 {
			s.invalidate(pixel)
		}
	}
}

// invalidateColour marks the pixels whose first bands equal a colour.
func invalidateColour[T sample](m *Image, samples, colour []T) {
	for pixel, at := 0, 0; at < len(samples); pixel, at = pixel+1, at+m.Bands {
		if samples[at] == colour[0] && slices.Equal(samples[at:at+len(colour)], colour) {
			m.invalidate(pixel)
		}
	}
}

// inksToRGB converts pixels that begin with cyan, magenta, yellow and black, in place.
func inksToRGB[T uint8 | uint16](inks []T, bands int) []T {
	full := int(^T(0))
	rgb := inks[:0]
	for ; len(inks) > 0; inks = inks[bands:] {
		paper := full - int(inks[3])
		light := func(ink T) T { return T((paper*(full-int(ink)) + full/2) / full) }
		rgb = append(rgb, light(inks[0]), light(inks[1]), light(inks[2]))
	}
	return rgb
}
