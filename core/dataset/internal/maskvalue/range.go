package maskvalue

import (
	"math"
	"strings"
)

// A Range is the numbers from Low to High, both included.
type Range struct{ Low, High Value }

// FromOne is every number but 0.
var FromOne = Range{1, math.MaxInt32}

// ParseRange reads "128..255", or "1.." for every number from 1 up.
func ParseRange(text string) (Range, bool) {
	low, high, ok := strings.Cut(strings.ReplaceAll(text, " ", ""), "..")
	r := FromOne
	if ok {
		r.Low, ok = Parse(low)
	}
	if ok && high != "" {
		r.High, ok = Parse(high)
	}
	return r, ok && r.Low <= r.High && r.High <= FromOne.High
}

// Has reports whether a value is one of the numbers.
func (r Range) Has(v Value) bool { return v >= r.Low && v <= r.High }

// Typical is the one number that stands for the range: white if it ends there, and otherwise its first.
func (r Range) Typical() Value {
	if r.Low > 1 && r.High == math.MaxUint8 {
		return r.High
	}
	return r.Low
}
