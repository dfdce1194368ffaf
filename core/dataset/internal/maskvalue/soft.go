package maskvalue

import (
	"image/color"
	"slices"
)

// Distances between colours, in levels of a byte.
const (
	JPEGNoise    = 12 // how far JPEG moves a flat colour
	SnapReach    = 48 // how far a pixel may lie from the class that it is given
	LeastForJPEG = 16 // between classes that JPEG is to keep apart
)

// ColourOf is how a value of this mask looks; a 16-bit number has no look.
func (p Pixels) ColourOf(v Value) (color.RGBA, bool) {
	if p.Palette != nil {
		v = InPalette(p.Palette, v)
	}
	c, ok := v.RGBA()
	return c, ok && (p.Uint8 != nil || v.IsColour())
}

// SolidSide is the side of a square of one value that no soft edge holds.
const SolidSide = 4

// IsFlat reports whether the square whose top left corner is a pixel stays within spread of its colour.
func (p Pixels) IsFlat(at, side, spread int) bool {
	if at%p.Width+side > p.Width || at/p.Width+side > p.Height {
		return false
	}
	own := p.At(at)
	colour, _ := p.ColourOf(own)
	for y := side - 1; y >= 0; y-- {
		for x := range side {
			if v := p.At(at + y*p.Width + x); v != own {
				if c, ok := p.ColourOf(v); !ok || spread == 0 || Distance(c, colour) > spread {
					return false
				}
			}
		}
	}
	return true
}

// around lists the distinct values within reach of a pixel.
func (p Pixels) around(at, reach int) (values []Value) {
	x, y := at%p.Width, at/p.Width
	for row := max(0, y-reach); row <= min(p.Height-1, y+reach); row++ {
		for column := max(0, x-reach); column <= min(p.Width-1, x+reach); column++ {
			if v := p.At(row*p.Width + column); !slices.Contains(values, v) {
				values = append(values, v)
			}
		}
	}
	return values
}

// IsSoft reports whether a mask was compressed or smoothed, which leaves many
// different odd values next to each other.
func (p Pixels) IsSoft(odd []Run, known func(Value) bool) bool {
	const many, looks = 8, 500
	if p.Lossy {
		return true
	}
	distinct := map[Value]bool{}
	touching, tried := 0, 0
	for i := 0; i < len(odd); i += 1 + len(odd)/looks {
		r := odd[i]
		distinct[r.Value], tried = true, tried+1
		if slices.ContainsFunc(p.around(r.From, 1), func(v Value) bool { return v != r.Value && !known(v) }) {
			touching++
		}
	}
	return len(distinct) >= many && 3*touching > tried
}

// IsBlend reports whether a pixel lies on a border between known values, and between them in colour.
func (p Pixels) IsBlend(at int, known func(Value) bool) bool {
	own, _ := p.ColourOf(p.At(at))
	low, high := color.RGBA{255, 255, 255, 255}, color.RGBA{A: 255}
	for _, v := range p.around(at, 2) {
		if c, ok := p.ColourOf(v); ok && known(v) {
			low = color.RGBA{min(low.R, c.R), min(low.G, c.G), min(low.B, c.B), 255}
			high = color.RGBA{max(high.R, c.R), max(high.G, c.G), max(high.B, c.B), 255}
		}
	}
	// Numbers as close as class indices are not shades that anyone blends.
	return Distance(low, high) >= 2*LeastForJPEG && own.R >= low.R && own.G >= low.G && own.B >= low.B &&
		own.R <= high.R && own.G <= high.G && own.B <= high.B
}
