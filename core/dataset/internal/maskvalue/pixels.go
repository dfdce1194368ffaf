package maskvalue

import (
	"encoding/binary"
	"fmt"
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/imageio"
)

// Pixels reads a mask image of any layout as values.
type Pixels struct {
	*imageio.Stored
	Colours int // bands that are not opacity: 1 or 3
}

// A Run is consecutive pixels of one value; it may span rows.
type Run struct {
	From, To int
	Value    Value
}

// NewPixels is an error for an image that cannot be a mask.
func NewPixels(mask *imageio.Stored) (Pixels, error) {
	p := Pixels{mask, mask.Bands}
	if mask.Alpha {
		p.Colours--
	}
	if p.Colours != 1 && (p.Colours != 3 || mask.Float != nil) {
		return p, fmt.Errorf("a mask has one band of labels or three of colour, and this has %d of numbers; "+
			"if it is a stack, save it with slices in place of channels", p.Colours)
	}
	if isSoftFloat(mask) {
		rounded := *mask
		rounded.Float = every.Map(mask.Float, func(v float32) float32 { return float32(math.Round(float64(v))) })
		mask, p.Stored = &rounded, &rounded
	}
	for at, v := range mask.Float {
		if v == v && (mask.Valid == nil || mask.Valid[at/mask.Bands]) && (v != float32(math.Trunc(float64(v))) || math.Abs(float64(v)) > 1<<24) {
			return p, fmt.Errorf("the value %g, at x=%d y=%d, is no label; a mask holds whole numbers up to %d",
				v, at/mask.Bands%mask.Width, at/mask.Bands/mask.Width, 1<<24)
		}
	}
	if mask.Alpha && p.alphaIsUnused() {
		opaque := *mask
		opaque.Alpha = false
		p.Stored = &opaque
	}
	return p, nil
}

// isSoftFloat recognises a mask of one class with soft edges: it has fractions, but most of its pixels are 0 or 1 and none is outside.
func isSoftFloat(mask *imageio.Stored) bool {
	fractions := 0
	for _, v := range mask.Float {
		if v < 0 || v > 1 {
			return false
		} else if v > 0 && v < 1 {
			fractions++
		}
	}
	return fractions > 0 && 2*fractions < len(mask.Float)
}

// alphaIsUnused recognises a file with labels in it but zero opacity throughout.
func (p Pixels) alphaIsUnused() bool {
	runs := 0
	for r := range p.Runs() {
		runs++
		if r.Value != Transparent {
			return false
		}
	}
	return runs > 1
}

// At is a pixel's value; for a palette image, its index.
func (p Pixels) At(pixel int) Value {
	if p.Alpha && p.sample(pixel*p.Bands+p.Colours) == 0 || p.Valid != nil && !p.Valid[pixel] {
		return Transparent
	}
	return p.Beneath(pixel)
}

// Beneath is a pixel's value whatever its opacity.
func (p Pixels) Beneath(pixel int) Value {
	first := pixel * p.Bands
	if p.Colours == 1 {
		return p.sample(first)
	}
	r, g, b := p.sample(first), p.sample(first+1), p.sample(first+2)
	if p.Uint16 != nil {
		if r == g && g == b && r%257 != 0 {
			return r // a 16-bit number, saved three times over
		}
		r, g, b = r>>8, g>>8, b>>8
	}
	return Colour(uint8(r), uint8(g), uint8(b))
}

func (p Pixels) sample(i int) Value {
	switch {
	case p.Uint8 != nil:
		return Value(p.Uint8[i])
	case p.Uint16 != nil:
		return Value(p.Uint16[i])
	case p.Float[i] != p.Float[i]:
		return Transparent // NaN, for no data
	}
	return Value(p.Float[i])
}

// Runs makes the cost of a mask follow its edges more than its area.
func (p Pixels) Runs() iter.Seq[Run] {
	return func(yield func(Run) bool) {
		for from, end := 0, p.Width*p.Height; from < end; {
			r := Run{from, from + 1, p.At(from)}
			if p.Uint8 != nil {
				r.To += repeats(p.Uint8[from*p.Bands:], p.Bands) / p.Bands
				r.To = p.whileAsValid(from, r.To)
			} else {
				for r.To < end && p.Beneath(r.To) == p.Beneath(from) && p.At(r.To) == r.Value {
					r.To++
				}
			}
			from = r.To
			if !yield(r) {
				return
			}
		}
	}
}

// whileAsValid is the end of the pixels, before a limit, that have data or lack it as the first does.
func (p Pixels) whileAsValid(from, limit int) int {
	if p.Valid == nil {
		return limit
	}
	if n := slices.Index(p.Valid[from:limit], !p.Valid[from]); n >= 0 {
		return from + n
	}
	return limit
}

// repeats counts how many bytes after the first period equal the byte one period before.
func repeats(data []uint8, period int) int {
	next, n := data[period:], 0
	for ; n+8 <= len(next); n += 8 {
		if differing := binary.LittleEndian.Uint64(data[n:]) ^ binary.LittleEndian.Uint64(next[n:]); differing != 0 {
			return n + bits.TrailingZeros64(differing)/8
		}
	}
	for n < len(next) && next[n] == data[n] {
		n++
	}
	return n
}
