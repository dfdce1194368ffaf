package imageio

import "image"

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
		shrink(out, m, m.Uint16, MeasureLevels([]*Image{m}).Uint16)
	case m.Float != nil:
		shrink(out, m, m.Float, MeasureLevels([]*Image{m}).Float)
	default:
		shrink(out, m, m.Uint8, []Range{wholeUint8})
	}
	return out
}

func shrink[T sample](out *image.RGBA, m *Image, samples []T, ranges []Range) {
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
				pixel[channel] = uint8(255*ranges[band%len(ranges)].level(mean) + 0.5)
			}
			pixel[3] = 255
		}
	}
}
