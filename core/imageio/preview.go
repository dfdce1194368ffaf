package imageio

import (
	"image"
	"slices"
)

// Preview returns the image for people to look at, shrunk by averaging if a
// side is over maxSide. Deep samples are stretched, and an
// image of many bands shows its first three.
func (m *Image) Preview(maxSide int) *image.RGBA {
	width, height := m.Width, m.Height
	if side := max(width, height); side > maxSide {
		width, height = max(1, (width*maxSide+side/2)/side), max(1, (height*maxSide+side/2)/side)
	}
	out := image.NewRGBA(image.Rect(0, 0, width, height))
	switch {
	case m.Uint16 != nil:
		shrink(out, m, m.Uint16, displayRanges(m.Uint16, m.Bands))
	case m.Float != nil:
		shrink(out, m, m.Float, displayRanges(m.Float, m.Bands))
	default:
		shrink(out, m, m.Uint8, []displayRange{{0, 255}})
	}
	return out
}

func shrink[T sample](out *image.RGBA, m *Image, samples []T, ranges []displayRange) {
	width, height := out.Rect.Dx(), out.Rect.Dy()
	shown := [3]int{0, 1, 2}
	if m.Bands < 3 {
		shown = [3]int{0, m.Bands - 1, 0}
	}
	columns := make([]float32, m.Width*m.Bands) // sums over the rows of one output row
	for y := range height {
		top, bottom := y*m.Height/height, (y+1)*m.Height/height
		clear(columns)
		for row := top; row < bottom; row++ {
			for i, v := range samples[row*len(columns):][:len(columns)] {
				columns[i] += float32(v)
			}
		}
		for x := range width {
			left, right := x*m.Width/width, (x+1)*m.Width/width
			pixel := out.Pix[y*out.Stride+4*x:][:4]
			for channel, band := range shown {
				var sum float32
				for column := left; column < right; column++ {
					sum += columns[column*m.Bands+band]
				}
				mean := sum / float32((right-left)*(bottom-top))
				pixel[channel] = ranges[band%len(ranges)].shade(mean)
			}
			pixel[3] = 255
		}
	}
}

// A displayRange is the samples that show as black and as white.
type displayRange struct{ black, white float32 }

func (r displayRange) shade(v float32) uint8 {
	switch {
	case v >= r.white:
		return 255
	case v > r.black:
		return uint8(255*(v-r.black)/(r.white-r.black) + 0.5)
	}
	return 0
}

// displayRanges spans all but the darkest and brightest thousandth of each band.
func displayRanges[T sample](samples []T, bands int) []displayRange {
	const looks = 1 << 14
	step := (len(samples)/bands/looks | 1) * bands // odd, so as not to follow a few columns
	ranges := make([]displayRange, bands)
	for band := range ranges {
		var values []float32
		for at := band; at < len(samples); at += step {
			if v := float32(samples[at]); v == v {
				values = append(values, v)
			}
		}
		if slices.Sort(values); len(values) > 0 {
			ranges[band] = displayRange{values[len(values)/1000], values[len(values)-1-len(values)/1000]}
		}
	}
	return ranges
}
