package imageio

import (
	"encoding/binary"
	"image/color"
	"math"
	"slices"

	"github.com/potts/potts/core/imageio/internal/tiff"
	"github.com/potts/potts/sdk/raster"
)

// A Legend says how a [Sink] stores labels. By default a pixel holds its label,
// as an index into a palette of the colours.
type Legend struct {
	Colours []color.RGBA // one for each class
	// Numbers, if set, has a grey value for each class, which pixels hold instead.
	Numbers []uint16
	// RGB makes pixels hold their colours instead.
	RGB bool
	// Stamp, if set, is asked at Commit for up to 12,000 bytes of ASCII that [ReadStamp] finds again.
	Stamp func() string
}

func (l Legend) stamp() string {
	if l.Stamp == nil {
		return ""
	}
	return l.Stamp()
}

// style gives pixels without data the highest grey that no class has.
func (l Legend) style() tiff.Style {
	if l.Numbers == nil && !l.RGB {
		return tiff.Style{Samples: 1, Bits: 8, Palette: l.Colours, NoData: raster.Ignored, Encode: func(dst, labels []uint8) { copy(dst, labels) }}
	}
	style := tiff.Style{Samples: 1, Bits: 8, NoData: math.MaxUint8}
	if l.RGB {
		style.Samples = 3
	} else if slices.Max(l.Numbers) > math.MaxUint8 {
		style.Bits, style.NoData = 16, math.MaxUint16
	}
	// grey is the bytes of a pixel that has one value in every band.
	grey := func(v int) []byte {
		return slices.Repeat(binary.BigEndian.AppendUint16(nil, uint16(v))[2-style.Bits/8:], style.Samples)
	}
	pixels := make([][]byte, raster.Ignored+1)
	for label, number := range l.Numbers {
		pixels[label] = grey(int(number))
	}
	for label, c := range l.Colours {
		if l.RGB {
			pixels[label] = []byte{c.R, c.G, c.B}
		}
	}
	for slices.ContainsFunc(pixels, func(pixel []byte) bool { return slices.Equal(pixel, grey(style.NoData)) }) {
		style.NoData--
	}
	pixels[raster.Ignored] = grey(style.NoData)
	size := style.Samples * style.Bits / 8
	style.Encode = func(dst, labels []uint8) {
		for i, label := range labels {
			for at, b := range pixels[label] {
				dst[i*size+at] = b
			}
		}
	}
	return style
}
