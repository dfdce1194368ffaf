package intensity

import (
	"fmt"

	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/sdk/raster"
)

type sample interface{ uint8 | uint16 | float32 }

// Fill writes a box of pixels into dst, which has the box's size, one-pixel cells
// and a channel for each band that the model takes. Grey is repeated for a colour
// model, and a colour file that holds only greys suits a grey model.
//
// valid says which of the box's pixels have data, and is nil if all have. The
// others get stand-ins from pixels within [Margin] of them, so these do not
// depend on where the box is cut as long as pixels has that much around it.
func (s Scale) Fill(dst raster.Field, pixels *imageio.Image, box raster.Box) (valid []bool, err error) {
	if !box.In(pixels.Box()) || len(dst.Data) < box.Pixels()*dst.Channels {
		return nil, fmt.Errorf("%d×%d pixels at x=%d y=%d do not fit an image of %d×%d and a field of %d×%d",
			box.Width(), box.Height(), box.Min.X, box.Min.Y, pixels.Width, pixels.Height, dst.Width, dst.Height)
	}
	valid = hasData(pixels, box)
	if valid == nil || s.medians == nil {
		return valid, s.scale(dst.Data, dst.Channels, pixels, box)
	}
	return valid, s.scaleWithStandIns(dst, pixels, box)
}

// scale writes the levels of a box, pixel after pixel.
func (s Scale) scale(dst []float32, channels int, m *imageio.Image, box raster.Box) error {
	switch {
	case m.Uint16 != nil:
		return scaleSamples(dst, channels, m, m.Uint16, box, s.ranges)
	case m.Float != nil:
		return scaleSamples(dst, channels, m, m.Float, box, s.ranges)
	case m.Bands != channels || s.ranges[0] != wholeUint8:
		return scaleSamples(dst, channels, m, m.Uint8, box, s.ranges)
	}
	perRow := box.Width() * channels
	for row := range box.Height() * box.Depth() {
		scaleBytes(dst[row*perRow:][:perRow], m.Uint8[rowStart(m, box, row)*m.Bands:])
	}
	return nil
}

// rowStart is the image's number for the first pixel in a row of a box, whose rows run on through its slices.
func rowStart(m *imageio.Image, box raster.Box, row int) int {
	z, y := box.Min.Z+row/box.Height(), box.Min.Y+row%box.Height()
	return (z*m.Height+y)*m.Width + box.Min.X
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

func scaleSamples[T sample](dst []float32, channels int, m *imageio.Image, samples []T, box raster.Box, ranges []Range) error {
	for row := range box.Height() * box.Depth() {
		in := samples[rowStart(m, box, row)*m.Bands:][:box.Width()*m.Bands]
		out := dst[row*box.Width()*channels:][:box.Width()*channels]
		if fits := m.Bands == channels || m.Bands == 1 && channels == 3 || m.Bands == 3 && channels == 1 && allGrey(in); !fits {
			return fmt.Errorf("it has %s, but the model takes %s", imageio.DescribeBands(m.Bands), imageio.DescribeBands(channels))
		}
		for channel := range channels {
			r := &ranges[channel%len(ranges)]
			low, high, width, levels := r.Low, r.High, r.width(), r.Below.Room+1+r.Above.Room
			// A value in a tail is slow to map, and is mostly one fill value over and over.
			inTail, tailLevel := low, r.level(low)
			for from, to := channel%m.Bands, channel; to < len(out); from, to = from+m.Bands, to+channels {
				switch v := float32(in[from]); {
				case v > low && v < high:
					out[to] = (r.Below.Room + (v-low)/width) / levels
				case v == inTail:
					out[to] = tailLevel
				default:
					inTail, tailLevel = v, r.level(v)
					out[to] = tailLevel
				}
			}
		}
	}
	return nil
}

// allGrey takes NaN for grey too.
func allGrey[T sample](rgb []T) bool {
	for ; len(rgb) >= 3; rgb = rgb[3:] {
		if max(rgb[0], rgb[1], rgb[2]) > min(rgb[0], rgb[1], rgb[2]) {
			return false
		}
	}
	return true
}
