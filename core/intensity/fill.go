package intensity

import (
	"errors"
	"fmt"
	"slices"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/sdk/raster"
)

// A Scale maps the samples of one image to levels.
type Scale struct {
	// Unlike has a short phrase for each way in which the image lies far outside the training data.
	Unlike []string

	levels Levels
}

// For returns the scale of one image. whole is its pixels, or nil for a large
// image that is read by boxes.
func (l Levels) For(_ *dataset.Example, _ *imageio.Image) (Scale, error) {
	return Scale{levels: l}, nil
}

// Fill writes a box of pixels into dst, and says which have data; valid is nil if all do.
func (s Scale) Fill(dst raster.Field, pixels *imageio.Image, box raster.Box) (valid []bool, err error) {
	dst.X, dst.Y = box.Min.X, box.Min.Y
	return nil, fillLevels(dst, pixels, s.levels)
}

// fillLevels writes the rectangle that dst's frame names into dst, which has one-pixel
// cells and a channel for each band that the model takes. Grey is repeated for
// a colour model, and a colour file that holds only greys suits a grey model.
// Missing data becomes 0.
func fillLevels(dst raster.Field, m *imageio.Image, levels Levels) error {
	if dst.X < 0 || dst.Y < 0 || dst.X+dst.Width > m.Width || dst.Y+dst.Height > m.Height {
		return fmt.Errorf("%d×%d pixels at (%d, %d) lie outside an image of %d×%d",
			dst.Width, dst.Height, dst.X, dst.Y, m.Width, m.Height)
	}
	switch {
	case m.Uint16 != nil:
		ranges, err := deepRanges(m, m.Uint16, levels.Uint16, wholeUint16, levels)
		if err != nil {
			return err
		}
		return fill(dst, m, m.Uint16, ranges)
	case m.Float != nil:
		ranges, err := deepRanges(m, m.Float, levels.Float, wholeFloat, levels)
		if err != nil {
			return err
		}
		return fill(dst, m, m.Float, ranges)
	case levels.NoUint8:
		return errors.New("it has 8-bit samples, but the model was trained on 16-bit or float images " +
			"with a scale of their own; give it the image at its original depth")
	case m.Bands == dst.Channels:
		for y := range dst.Height {
			scaleBytes(dst.Row(y), m.Uint8[((dst.Y+y)*m.Width+dst.X)*m.Bands:])
		}
		return nil
	}
	return fill(dst, m, m.Uint8, []Range{wholeUint8})
}

// deepRanges chooses the ranges for 16-bit or float samples, given those that
// were measured for their type, if any.
func deepRanges[T sample](m *imageio.Image, samples []T, measured []Range, whole Range, levels Levels) ([]Range, error) {
	if len(measured) > 0 {
		return measured, nil
	}
	if levels.NoUint8 {
		// Converting between integers and floats usually keeps the numbers.
		other := slices.Concat(levels.Uint16, levels.Float)
		if used := roughRange(samples, m.Bands); slices.ContainsFunc(other, used.resembles) {
			return other, nil
		}
	} else if used := roughRange(samples, m.Bands); used.fills(whole, 0) && used.High > nearlyBlack*whole.High {
		return []Range{whole}, nil
	}
	used := roughRange(samples, m.Bands)
	return nil, fmt.Errorf("its samples run from %g to %g, on another scale than the model's training images; "+
		"save it at their depth, or train on images like this one", used.Low, used.High)
}

// roughRange spans a few thousand of the samples; it is cheap enough for every tile.
func roughRange[T sample](samples []T, bands int) Range {
	return usedRange(slices.Concat(gather(nil, samples, bands, bands, 256)...))
}

// resembles reports whether the ranges overlap and are of one order of size.
func (r Range) resembles(other Range) bool {
	size, otherSize := r.High-r.Low, other.High-other.Low
	return r.Low < other.High && other.Low < r.High && size < 16*otherSize && otherSize < 16*size
}

var byteLevels = func() (table [256]float32) {
	for i := range table {
		table[i] = float32(i) / 255
	}
	return table
}()

func scaleBytes(dst []float32, src []uint8) {
	for len(dst) >= 4 && len(src) >= 4 {
		dst[0], dst[1], dst[2], dst[3] = byteLevels[src[0]], byteLevels[src[1]], byteLevels[src[2]], byteLevels[src[3]]
		dst, src = dst[4:], src[4:]
	}
	for i := range dst {
		dst[i] = byteLevels[src[i]]
	}
}

func fill[T sample](dst raster.Field, m *imageio.Image, samples []T, ranges []Range) error {
	for y := range dst.Height {
		row, out := samples[((dst.Y+y)*m.Width+dst.X)*m.Bands:][:dst.Width*m.Bands], dst.Row(y)
		fits := m.Bands == dst.Channels || m.Bands == 1 && dst.Channels == 3 ||
			m.Bands == 3 && dst.Channels == 1 && allGrey(row)
		if !fits {
			return fmt.Errorf("it has %s, but the model takes %s", imageio.DescribeBands(m.Bands), imageio.DescribeBands(dst.Channels))
		}
		for channel := range dst.Channels {
			r := ranges[channel%len(ranges)]
			for from, to := channel%m.Bands, channel; to < len(out); from, to = from+m.Bands, to+dst.Channels {
				out[to] = r.level(float32(row[from]))
			}
		}
	}
	return nil
}

func (r Range) level(v float32) float32 {
	switch {
	case v >= r.High:
		return 1
	case v > r.Low:
		return (v - r.Low) / (r.High - r.Low)
	}
	return 0 // NaN too
}

func allGrey[T sample](rgb []T) bool {
	for ; len(rgb) >= 3; rgb = rgb[3:] {
		if rgb[0] != rgb[1] || rgb[1] != rgb[2] {
			return false
		}
	}
	return true
}
