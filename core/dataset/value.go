package dataset

import (
	"fmt"
	"image/color"
	"math"
	"strconv"
	"strings"
)

// A value is what a pixel of a mask image holds: a number, which is a grey
// level or a palette index, or a colour, or transparency.
type value int64

const (
	firstColour value = 1 << 40 // plus 0xrrggbb
	transparent value = 1 << 41
)

func colourValue(r, g, b uint8) value { return firstColour | value(r)<<16 | value(g)<<8 | value(b) }

func parseValue(text string) (v value, ok bool) {
	if text == "transparent" {
		return transparent, true
	}
	if digits, isColour := strings.CutPrefix(text, "#"); isColour {
		if len(digits) == 3 {
			digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
		}
		rgb, err := strconv.ParseUint(digits, 16, 24)
		return firstColour | value(rgb), err == nil && len(digits) == 6
	}
	// Six digits with a leading zero are a colour that has lost its #.
	number, err := strconv.ParseInt(text, 10, 32)
	return value(number), err == nil && (len(text) != 6 || text[0] != '0')
}

func (v value) String() string {
	switch {
	case v == transparent:
		return "transparent"
	case v.isColour():
		return fmt.Sprintf("#%06x", int64(v-firstColour))
	}
	return strconv.FormatInt(int64(v), 10)
}

func (v value) isColour() bool { return v >= firstColour && v < transparent }

// colour is how the value looks, if it is a colour or an 8-bit grey.
func (v value) colour() (c color.RGBA, ok bool) {
	if v.isColour() {
		return color.RGBA{uint8(v >> 16), uint8(v >> 8), uint8(v), 255}, true
	}
	return color.RGBA{uint8(v), uint8(v), uint8(v), 255}, v >= 0 && v <= 255
}

// twin is a grey's other spelling: 128 for #808080, and the reverse.
func (v value) twin() value {
	switch c, ok := v.colour(); {
	case !ok || c.R != c.G || c.G != c.B:
		return v
	case v.isColour():
		return value(c.R)
	default:
		return colourValue(c.R, c.G, c.B)
	}
}

// narrowed is the 8-bit value that scales up to this 16-bit one, if there is one.
func (v value) narrowed() value {
	if v > 0 && v <= math.MaxUint16 && v%257 == 0 {
		return v / 257
	}
	return v
}

func rgb(samples []uint8) color.RGBA { return color.RGBA{samples[0], samples[1], samples[2], 255} }

// distance is the largest difference between the colours' channels.
func distance(a, b color.RGBA) int {
	gap := func(x, y uint8) int { return int(max(x, y) - min(x, y)) }
	return max(gap(a.R, b.R), gap(a.G, b.G), gap(a.B, b.B))
}
