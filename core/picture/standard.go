package picture

import (
	"image"
	"image/color"
)

// fromStandard takes over the pixels of an 8-bit image from Go's own decoders.
func fromStandard(decoded image.Image) *Stored {
	size := decoded.Bounds().Size()
	s := &Stored{Image: Image{Width: size.X, Height: size.Y, Bands: 1}}
	switch m := decoded.(type) {
	case *image.Gray:
		s.Uint8 = closeUp(m.Pix, m.Stride, size.X, size.Y)
	case *image.Paletted:
		s.Uint8, s.Palette = closeUp(m.Pix, m.Stride, size.X, size.Y), opaquePalette(m.Palette)
	case *image.NRGBA:
		s.Uint8, s.Bands, s.Alpha = closeUp(m.Pix, m.Stride, 4*size.X, size.Y), 4, true
	case *image.RGBA: // the decoders use it for opaque images alone
		s.Uint8, s.Bands = dropLast(closeUp(m.Pix, m.Stride, 4*size.X, size.Y), 4), 3
	default:
		s.Uint8, s.Bands = make([]uint8, 0, 3*size.X*size.Y), 3
		for y := range size.Y {
			for x := range size.X {
				r, g, b, _ := m.At(x, y).RGBA()
				s.Uint8 = append(s.Uint8, uint8(r>>8), uint8(g>>8), uint8(b>>8))
			}
		}
	}
	return s
}

// closeUp removes the padding between rows, in place.
func closeUp(pixels []uint8, stride, rowBytes, rows int) []uint8 {
	for y := 1; y < rows && stride != rowBytes; y++ {
		copy(pixels[y*rowBytes:], pixels[y*stride:][:rowBytes])
	}
	return pixels[:rows*rowBytes]
}

func opaquePalette(palette color.Palette) []color.RGBA {
	colours := make([]color.RGBA, len(palette))
	for i, entry := range palette {
		c := color.NRGBAModel.Convert(entry).(color.NRGBA)
		colours[i] = color.RGBA{c.R, c.G, c.B, 255}
	}
	return colours
}
