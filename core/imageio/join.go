package imageio

import (
	"fmt"
	"slices"

	"github.com/potts/potts/sdk/raster"
)

// JoinBands makes one image of the bands of several that have one size. If their
// sample types differ, it holds their numbers as floats. A pixel has data only
// if it has in all.
func JoinBands(sources ...Source) (Source, error) {
	if len(sources) == 1 {
		return sources[0], nil
	}
	header := sources[0].Header()
	header.Alpha = false
	for _, source := range sources[1:] {
		other := source.Header()
		if other.Box() != header.Box() {
			return nil, fmt.Errorf("%d×%d and %d×%d pixels cannot be bands of one image; resample them to one size",
				header.Width, header.Height, other.Width, other.Height)
		}
		header = header.withBandsOf(other, other.Bands)
	}
	return joinedSource{header, sources}, header.check()
}

// withBandsOf describes the image with some bands of another added.
func (h Header) withBandsOf(other Header, bands int) Header {
	h.Bands += bands
	h.Deep, h.MayLackData, h.ByBoxes = h.Deep || other.Deep, h.MayLackData || other.MayLackData, h.ByBoxes && other.ByBoxes
	return h
}

type joinedSource struct {
	header  Header
	sources []Source
}

func (s joinedSource) Header() Header { return s.header }

func (s joinedSource) Read(box raster.Box) (*Image, error) {
	parts := make([]*Image, len(s.sources))
	for i, source := range s.sources {
		part, err := source.Read(box)
		if err != nil {
			return nil, err
		}
		parts[i] = part
	}
	return interleave(parts), nil
}

// interleave makes one image of the bands of several.
func interleave(parts []*Image) *Image {
	m := &Image{Width: parts[0].Width, Height: parts[0].Height, Depth: parts[0].Depth}
	for _, part := range parts {
		m.Bands += part.Bands
		for pixel, valid := range part.Valid {
			if !valid {
				m.invalidate(pixel)
			}
		}
	}
	switch {
	case !slices.ContainsFunc(parts, func(part *Image) bool { return part.Uint8 == nil }):
		m.Uint8 = interleaveAs[uint8](m, parts)
	case !slices.ContainsFunc(parts, func(part *Image) bool { return part.Uint16 == nil }):
		m.Uint16 = interleaveAs[uint16](m, parts)
	default:
		m.Float = interleaveAs[float32](m, parts)
	}
	return m
}

func interleaveAs[T sample](m *Image, parts []*Image) []T {
	samples, first := make([]T, m.Box().Pixels()*m.Bands), 0
	for _, part := range parts {
		setBands(samples[first:], m.Bands, part.Uint8, part.Bands)
		setBands(samples[first:], m.Bands, part.Uint16, part.Bands)
		setBands(samples[first:], m.Bands, part.Float, part.Bands)
		first += part.Bands
	}
	return samples
}

// setBands writes src to the first bands of each pixel of dst.
func setBands[To, From sample](dst []To, dstBands int, src []From, srcBands int) {
	for band := range srcBands {
		for from, to := band, band; from < len(src); from, to = from+srcBands, to+dstBands {
			dst[to] = To(src[from])
		}
	}
}
