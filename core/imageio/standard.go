package imageio

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"io"

	"golang.org/x/image/webp"
)

// A codec is one of Go's own decoders.
type codec struct {
	config func(io.Reader) (image.Config, error)
	decode func(io.Reader) (image.Image, error)
	// pixelsPerByte bounds how well the format can compress, or is 0.
	pixelsPerByte int64
	levels        *lumaChroma // if it is lossy
}

func (c codec) pages(src *io.SectionReader, orientation Orientation) ([]page, error) {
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
	return []page{{header, func(src *io.SectionReader) (*Stored, error) {
		if c.pixelsPerByte > 0 && int64(config.Width*config.Height) > src.Size()*c.pixelsPerByte {
			return nil, errTruncated
		}
		decoded, err := c.decode(bufio.NewReaderSize(fromStart(src), 1<<16))
		if err != nil {
			return nil, explain(err)
		}
		return fromStandard(decoded, c.levels), nil
	}}}, nil
}

func explain(err error) error {
	if errors.Is(err, jpeg.FormatError("short Huffman data")) {
		return errTruncated
	}
	return fmt.Errorf("%w; if other programs open it, save it again as a PNG", err)
}

func jpegPages(src *io.SectionReader) ([]page, error) {
	// Each block of 64 pixels takes a bit at least.
	pages, err := codec{jpeg.DecodeConfig, decodeJPEG, 8 * 64, jpegLevels}.pages(src, jpegOrientation(src))
	if err != nil {
		return nil, err
	}
	decode := pages[0].decode
	pages[0].decode = func(src *io.SectionReader) (*Stored, error) {
		stored, err := decode(src)
		if err == nil {
			stored.Lossy = true
		}
		return stored, err
	}
	return pages, nil
}

// jpegOrientation looks through the segments that precede the pixels.
func jpegOrientation(src *io.SectionReader) Orientation {
	const app1, exifStart = 0xe1, "Exif\x00\x00"
	for at := int64(2); ; {
		head, err := readAt(src, at, 4+int64(len(exifStart)))
		if err != nil || head[0] != 0xff || head[1] == markerScan {
			return 0
		}
		size := int64(binary.BigEndian.Uint16(head[2:]))
		switch {
		case head[1] == 0xff: // padding
			size = -1
		case head[1] == app1 && string(head[4:]) == exifStart:
			exif, _ := readAt(src, at+4, size-2) // the decoder reports a short file
			return exifOrientation(exif)
		}
		at += 2 + size
	}
}

func webpPages(src *io.SectionReader) ([]page, error) {
	const firstChunk, animationFlag = 12, 2
	var orientation Orientation
	for at := int64(firstChunk); ; {
		head, err := readAt(src, at, 9)
		if err != nil {
			break
		}
		size := int64(binary.LittleEndian.Uint32(head[4:]))
		switch name := string(head[:4]); {
		case name == "VP8X" && head[8]&animationFlag != 0:
			return nil, errAnimated
		case name == "EXIF":
			exif, _ := readAt(src, at+8, size)
			orientation = exifOrientation(exif)
		}
		at += 8 + size + size%2
	}
	return codec{webp.DecodeConfig, webp.Decode, 0, videoLevels}.pages(src, orientation)
}

func gifPages(src *io.SectionReader) ([]page, error) {
	still := func(r io.Reader) (image.Image, error) {
		frames, err := gif.DecodeAll(r)
		if err != nil {
			return nil, err
		}
		if len(frames.Image) > 1 {
			return nil, errAnimated
		}
		return frames.Image[0], nil
	}
	return codec{gif.DecodeConfig, still, maxLZWRatio, nil}.pages(src, 0)
}

// fromStandard takes over the pixels of an image from one of the codecs.
func fromStandard(decoded image.Image, levels *lumaChroma) *Stored {
	size := decoded.Bounds().Size()
	s := &Stored{Image: Image{Width: size.X, Height: size.Y, Bands: 3}}
	switch m := decoded.(type) {
	case *image.Gray:
		s.Uint8, s.Bands = closeUp(m.Pix, m.Stride, size.X, size.Y), 1
	case *image.Paletted:
		s.Uint8, s.Bands, s.Palette = closeUp(m.Pix, m.Stride, size.X, size.Y), 1, opaquePalette(m.Palette)
	case *image.NRGBA:
		s.Uint8, s.Bands, s.Alpha = closeUp(m.Pix, m.Stride, 4*size.X, size.Y), 4, true
	case *image.RGBA: // the codecs use it for opaque images alone
		s.Uint8 = dropLast(closeUp(m.Pix, m.Stride, 4*size.X, size.Y), 4)
	case *image.CMYK:
		s.Uint8 = inksToRGB(closeUp(m.Pix, m.Stride, 4*size.X, size.Y), 4)
	case *image.YCbCr:
		s.Uint8, s.Lossy = levels.toRGB(m), true
	case *image.NYCbCrA:
		s.Uint8, s.Bands, s.Alpha, s.Lossy = make([]uint8, 4*size.X*size.Y), 4, true, true
		rgb := levels.toRGB(&m.YCbCr)
		for i, opacity := range closeUp(m.A, m.AStride, size.X, size.Y) {
			copy(s.Uint8[4*i:], rgb[3*i:][:3])
			s.Uint8[4*i+3] = opacity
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

// inksToRGB converts pixels that begin with cyan, magenta, yellow and black, in place.
func inksToRGB(inks []uint8, bands int) []uint8 {
	rgb := inks[:0]
	for ; len(inks) > 0; inks = inks[bands:] {
		paper := 255 - int(inks[3])
		light := func(ink uint8) uint8 { return uint8((paper*(255-int(ink)) + 127) / 255) }
		rgb = append(rgb, light(inks[0]), light(inks[1]), light(inks[2]))
	}
	return rgb
}

func opaquePalette(palette color.Palette) []color.RGBA {
	colours := make([]color.RGBA, len(palette))
	for i, entry := range palette {
		c := color.NRGBAModel.Convert(entry).(color.NRGBA)
		colours[i] = color.RGBA{c.R, c.G, c.B, 255}
	}
	return colours
}
