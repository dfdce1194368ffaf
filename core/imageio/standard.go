package imageio

import (
	"bufio"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"io"

	ycbcr "github.com/potts/potts/core/imageio/internal/jpeg"
	"github.com/potts/potts/core/imageio/internal/raw"
)

// A codec is one of Go's own decoders.
type codec struct {
	config func(io.Reader) (image.Config, error)
	decode func(io.Reader) (image.Image, error)
	// pixelsPerByte bounds how well the format can compress, or is 0.
	pixelsPerByte int64
	ycbcr         *ycbcr.Conversion // if it stores colours so
	alwaysLossy   bool
}

func (c codec) pages(f *File, src *io.SectionReader, orientation Orientation) ([]page, error) {
	config, err := c.config(bufio.NewReader(fromStart(src)))
	if err != nil {
		return nil, explain(err)
	}
	header := Header{Width: config.Width, Height: config.Height, Bands: 3, Orientation: orientation}
	if palette, ok := config.ColorModel.(color.Palette); ok && len(palette) > 0 {
		header.Bands = paletteBands(opaquePalette(palette))
	} else if !ok && config.ColorModel == color.GrayModel {
		header.Bands = 1
	}
	return []page{f.wholePage(header, func(src *io.SectionReader, use purpose) (*Stored, error) {
		if c.pixelsPerByte > 0 && int64(config.Width*config.Height) > src.Size()*c.pixelsPerByte {
			return nil, raw.ErrTruncated
		}
		decoded, err := c.decode(bufio.NewReaderSize(fromStart(src), 1<<16))
		if err != nil {
			return nil, explain(err)
		}
		s := fromStandard(decoded, c.ycbcr)
		s.Lossy = s.Lossy || c.alwaysLossy
		if indexed, ok := decoded.(*image.Paletted); ok && use == asMask {
			s.invalidateEntries(opacities(indexed.Palette))
		}
		return s, nil
	})}, nil
}

func explain(err error) error {
	if errors.Is(err, jpeg.FormatError("short Huffman data")) {
		return raw.ErrTruncated
	}
	return fmt.Errorf("%w; if other programs open it, save it again as a PNG", err)
}

// fromStandard takes over the pixels of an image from one of the codecs.
func fromStandard(decoded image.Image, conversion *ycbcr.Conversion) *Stored {
	size := decoded.Bounds().Size()
	s := &Stored{Image: Image{Width: size.X, Height: size.Y, Bands: 3}}
	switch m := decoded.(type) {
	case *image.Gray:
		s.Uint8, s.Bands = raw.CloseUp(m.Pix, m.Stride, size.X, size.Y), 1
	case *image.Paletted:
		s.Uint8, s.Bands, s.Palette = raw.CloseUp(m.Pix, m.Stride, size.X, size.Y), 1, opaquePalette(m.Palette)
	case *image.NRGBA:
		s.Uint8, s.Bands, s.Alpha = raw.CloseUp(m.Pix, m.Stride, 4*size.X, size.Y), 4, true
	case *image.RGBA: // the codecs use it for opaque images alone
		s.Uint8 = raw.DropLast(raw.CloseUp(m.Pix, m.Stride, 4*size.X, size.Y), 4)
	case *image.CMYK:
		s.Uint8 = inksToRGB(raw.CloseUp(m.Pix, m.Stride, 4*size.X, size.Y), 4)
	case *image.YCbCr:
		s.Uint8, s.Lossy = conversion.ToRGB(m), true
	case *image.NYCbCrA:
		s.Uint8, s.Bands, s.Alpha, s.Lossy = make([]uint8, 4*size.X*size.Y), 4, true, true
		rgb := conversion.ToRGB(&m.YCbCr)
		for i, opacity := range raw.CloseUp(m.A, m.AStride, size.X, size.Y) {
			copy(s.Uint8[4*i:], rgb[3*i:][:3])
			s.Uint8[4*i+3] = opacity
		}
	}
	return s
}

// fromStart is a reader with a position of its own.
func fromStart(src *io.SectionReader) *io.SectionReader {
	return io.NewSectionReader(src, 0, src.Size())
}

func opaquePalette(palette color.Palette) []color.RGBA {
	colours := make([]color.RGBA, len(palette))
	for i, entry := range palette {
		c := color.NRGBAModel.Convert(entry).(color.NRGBA)
		colours[i] = color.RGBA{c.R, c.G, c.B, 255}
	}
	return colours
}

func opacities(palette color.Palette) []uint8 {
	alphas := make([]uint8, len(palette))
	for i, entry := range palette {
		alphas[i] = color.NRGBAModel.Convert(entry).(color.NRGBA).A
	}
	return alphas
}
