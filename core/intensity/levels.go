// Package intensity turns stored samples into the floats that stages read.
package intensity

import (
	"math"
	"slices"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
)

// Levels map stored samples to the range 0 to 1. They are measured once, on
// training images, and kept in the model, so that a value means the same in
// every image. The zero Levels are those of a model trained on 8-bit images.
type Levels struct {
	Uint16 []Range `json:"uint16,omitempty"` // for each band, if training had such images
	Float  []Range `json:"float,omitempty"`
	// NoUint8 says that deep samples were stretched and no 8-bit image was seen,
	// so nothing tells how 0 to 255 would compare with them.
	NoUint8 bool `json:"no_uint8,omitempty"`
}

// A Range is the stored values that become 0 and 1. Those outside are clipped.
type Range struct {
	Low  float32 `json:"low"`
	High float32 `json:"high"`
}

var (
	wholeUint8  = Range{0, math.MaxUint8}
	wholeUint16 = Range{0, math.MaxUint16}
	wholeFloat  = Range{0, 1}
)

// nearlyBlack is the part of 16 bits that a 12-bit camera uses.
const nearlyBlack = 1.0 / 16

type sample interface{ uint8 | uint16 | float32 }

// Measure finds the levels of a training set.
func Measure(training []*dataset.Example) (Levels, error) {
	const images = 12
	var decoded []*imageio.Image
	for i := range min(images, len(training)) {
		m, err := training[i*len(training)/min(images, len(training))].Image()
		if err != nil {
			return Levels{}, err
		}
		decoded = append(decoded, m)
	}
	return measureLevels(decoded), nil
}

// measureLevels finds the levels that spread a sample of the training images
// over 0 to 1. Data that already uses most of its type's range is left alone.
func measureLevels(sample []*imageio.Image) Levels {
	var (
		words  [][]float32
		floats [][]float32
		bytes  bool
	)
	bands := 0
	for _, m := range sample {
		bands = max(bands, m.Bands)
	}
	for _, m := range sample {
		words = gather(words, m.Uint16, m.Bands, bands, len(sample))
		floats = gather(floats, m.Float, m.Bands, bands, len(sample))
		bytes = bytes || m.Uint8 != nil
	}
	// Beside 8-bit images, deep ones are probably on the same scale unless they are nearly black.
	enough := float32(0.5)
	if bytes {
		enough = nearlyBlack
	}
	levels := Levels{Uint16: spread(words, wholeUint16, enough), Float: spread(floats, wholeFloat, enough)}
	levels.NoUint8 = !bytes && (stretches(levels.Uint16, wholeUint16) || stretches(levels.Float, wholeFloat))
	return levels
}

// gather adds evenly spaced finite samples of one image to each band's values.
func gather[T sample](values [][]float32, samples []T, own, bands, images int) [][]float32 {
	if len(samples) == 0 {
		return values
	}
	if values == nil {
		values = make([][]float32, bands)
	}
	const budget = 1 << 20
	step := (len(samples) * images / budget) | 1 // odd, so as not to follow a few columns
	for at := 0; at < len(samples); at += step * own {
		for band := range values {
			// The largest floats are the usual stand-ins for missing data.
			if v := float32(samples[at+band%own]); v > -1e30 && v < 1e30 {
				values[band] = append(values[band], v)
			}
		}
	}
	return values
}

func spread(values [][]float32, whole Range, enough float32) []Range {
	var ranges []Range
	wide := true
	for _, band := range values {
		used := usedRange(band)
		wide = wide && used.fills(whole, enough)
		// The margin leaves room for images a little darker or brighter than these.
		margin := (used.High - used.Low) / 16
		if margin == 0 {
			margin = max(1, used.High, -used.Low)
		}
		ranges = append(ranges, Range{used.Low - margin, used.High + margin})
	}
	if wide {
		return slices.Repeat([]Range{whole}, len(ranges))
	}
	return ranges
}

// usedRange spans the values, less any few that lie far out, such as hot pixels.
func usedRange(values []float32) Range {
	if len(values) == 0 {
		return Range{}
	}
	slices.Sort(values)
	last := len(values) - 1
	low, high := values[last/1000], values[last-last/1000]
	if low == high {
		return Range{values[0], values[last]}
	}
	reach := (high - low) / 2
	return Range{max(values[0], low-reach), min(values[last], high+reach)}
}

// fills reports whether r lies about within whole and covers that share of it.
func (r Range) fills(whole Range, share float32) bool {
	return r.Low >= -whole.High/50 && r.High <= whole.High*1.02 && r.High-r.Low >= share*whole.High
}

func stretches(ranges []Range, whole Range) bool {
	return slices.ContainsFunc(ranges, func(r Range) bool { return r != whole })
}
