// Package maskvalue reads the pixels of mask images as values, whatever their depth and layout.
package maskvalue

import (
	"fmt"
	"image/color"
	"math"
	"strconv"
	"strings"
)

// A Value is what a pixel of a mask image holds: a number, which is a grey
// level or a palette index, or a colour, or transparency.
type Value int64

// The values that are no numbers.
const (
	firstColour Value = 1 << 40 // plus 0xrrggbb
	Transparent Value = 1 << 41
)

// Colour is the value of a colour.
func Colour(r, g, b uint8) Value { return firstColour | Value(r)<<16 | Value(g)<<8 | Value(b) }

// Parse reads a value as a dataset file spells it.
func Parse(text string) (v Value, ok bool) {
	if text == "transparent" {
		return Transparent, true
	}
	if digits, isColour := strings.CutPrefix(text, "#"); isColour {
		if len(digits) == 3 {
			digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
		}
		rgb, err := strconv.ParseUint(digits, 16, 24)
		return firstColour | Value(rgb), err == nil && len(digits) == 6
	}
	// Six digits with a leading zero are a colour that has lost its #.
	number, err := strconv.ParseInt(text, 10, 32)
	return Value(number), err == nil && (len(text) != 6 || text[0] != '0')
}

func (v Value) String() string {
	switch {
	case v == Transparent:
		return "transparent"
	case v.IsColour():
		return fmt.Sprintf("#%06x", int64(v-firstColour))
	}
	return strconv.FormatInt(int64(v), 10)
}

// IsColour tells colours from numbers and transparency.
func (v Value) IsColour() bool { return v >= firstColour && v < Transparent }

// RGBA is how the value looks, if it is a colour or an 8-bit grey.
func (v Value) RGBA() (c color.RGBA, ok bool) {
	if v.IsColour() {
		return color.RGBA{uint8(v >> 16), uint8(v >> 8), uint8(v), 255}, true
	}
	return color.RGBA{uint8(v), uint8(v), uint8(v), 255}, v >= 0 && v <= 255
}

// Twin is a grey's other spelling: 128 for #808080, and the reverse.
func (v Value) Twin() Value {
	switch c, ok := v.RGBA(); {
	case !ok || c.R != c.G || c.G != c.B:
		return v
	case v.IsColour():
		return Value(c.R)
	default:
		return Colour(c.R, c.G, c.B)
	}
}

// Narrowed is the 8-bit value that scales up to this 16-bit one, if there is one.
func (v Value) Narrowed() Value {
	if v > 0 && v <= math.MaxUint16 && v%257 == 0 {
		return v / 257
	}
	return v
}

// Distance is the largest difference between the colours' channels.
func Distance(a, b color.RGBA) int {
	gap := func(x, y uint8) int { return int(max(x, y) - min(x, y)) }
	return max(gap(a.R, b.R), gap(a.G, b.G), gap(a.B, b.B))
}

// IsGrey reports whether the value is an 8-bit grey, under either spelling.
func (v Value) IsGrey() bool { return v.Twin() != v }

// InPalette is the colour of a palette index.
func InPalette(palette []color.RGBA, index Value) Value {
	if index == Transparent {
		return index
	}
	var c color.RGBA
	if int(index) < len(palette) {
		c = palette[index]
	}
	return Colour(c.R, c.G, c.B)
}
