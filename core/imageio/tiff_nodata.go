package imageio

import (
	"image"
	"math"
	"slices"

	"github.com/potts/potts/core/imageio/internal/tiff"
)

// noDataOf returns the page's no-data value, if it has one that a sample can hold.
func noDataOf[T sample](p *tiff.Page) (value T, tagged bool) {
	if p.NoData == nil {
		return 0, false
	}
	v := *p.NoData
	if (p.IsBytes() || p.IsWords()) && (v != math.Trunc(v) || v < 0 || v >= math.Exp2(float64(p.Bits))) {
		return 0, false
	}
	return T(v), true
}

// markNoData marks the pixels that hold the no-data value in any band. Zero and
// 8-bit values also occur in real pixels, so these must be in all bands.
func markNoData[T sample](p tiffPage, m *Image, samples []T, noData T, use purpose) {
	if noData == 0 || p.IsBytes() {
		bands := p.Samples
		if p.Alpha {
			bands--
		}
		invalidateColour(m, samples, slices.Repeat([]T{noData}, bands))
		return
	}
	nan := float32(math.NaN())
	for i, v := range samples {
		switch {
		case v != noData:
		case p.IsWords() || use == asMask:
			m.invalidate(i / p.Samples)
		default:
			samples[i] = T(nan)
		}
	}
}

// covers reports whether parts that do not overlap make up all of an area.
func covers(parts []image.Rectangle, area image.Rectangle) bool {
	pixels := 0
	for _, part := range parts {
		pixels += part.Dx() * part.Dy()
	}
	return pixels == area.Dx()*area.Dy()
}

// invalidateParts marks parts of the area that m holds.
func invalidateParts(m *Image, area image.Rectangle, parts []image.Rectangle) {
	for _, part := range parts {
		part = part.Sub(area.Min)
		m.invalidate(part.Min.Y*m.Width + part.Min.X)
		for y := part.Min.Y; y < part.Max.Y; y++ {
			clear(m.Valid[y*m.Width:][part.Min.X:part.Max.X])
		}
	}
}
