package imageio

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/potts/potts/core/imageio/internal/png"
	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/sdk/npy"
)

func pngPages(f *File, src *io.SectionReader) ([]page, error) {
	h, err := png.ReadHeader(src)
	if err != nil {
		return nil, err
	}
	if h.Animated {
		return nil, errAnimated
	}
	header := Header{Width: h.Width, Height: h.Height, Bands: h.Channels, Orientation: exifOrientation(h.Exif), Deep: h.Bits > 8, Alpha: h.Alpha()}
	if h.Alpha() {
		header.Bands--
	} else if h.Palette != nil {
		header.Bands = paletteBands(h.Palette)
	}
	return []page{f.wholePage(header, func(src *io.SectionReader, use purpose) (*Stored, error) { return decodePNG(h, src, use) })}, nil
}

func decodePNG(h *png.Header, src *io.SectionReader, use purpose) (*Stored, error) {
	samples, err := h.Decode(src)
	if err != nil {
		return nil, err
	}
	s := &Stored{Image: Image{Width: h.Width, Height: h.Height, Bands: h.Channels, Uint8: samples}, Palette: h.Palette, Alpha: h.Alpha()}
	if h.Bits == 16 {
		s.Uint8, s.Uint16 = nil, pngWords[uint16](samples)
	} else if h.Bits < 8 && h.Palette == nil {
		s.Palette = greyRamp(h.Bits)
	}
	switch {
	case use != asMask:
	case h.Palette != nil:
		s.invalidateEntries(h.Transparency)
	case len(h.Transparency) == 2*h.Channels && !h.Alpha():
		invalidateColour(&s.Image, s.Uint8, pngWords[uint8](h.Transparency))
		invalidateColour(&s.Image, s.Uint16, pngWords[uint16](h.Transparency))
	}
	return s, nil
}

// pngWords reads numbers of two bytes each.
func pngWords[T uint8 | uint16](stored []byte) []T {
	words := make([]T, len(stored)/2)
	npy.Convert(words, stored, npy.Type{Kind: npy.Uint, Size: 2, BigEndian: true})
	return words
}

// WritePNG saves a grey or colour image of 8 or 16 bits. [ReadStamp] finds the stamp again; it may be empty.
func WritePNG(path string, m *Image, stamp string) error {
	return atomicfile.Write(path, func(w io.Writer) error { return EncodePNG(w, m, stamp) })
}

// EncodePNG writes what [WritePNG] saves.
func EncodePNG(w io.Writer, m *Image, stamp string) error {
	if m.Float != nil || m.Bands != 1 && m.Bands != 3 {
		return errors.New("a PNG holds one or three bands of integers")
	}
	h, perRow := png.Header{Width: m.Width, Height: m.Height, Channels: m.Bands, Bits: 8}, m.Width*m.Bands
	fillRow := func(y int, row []byte) { copy(row, m.Uint8[y*perRow:]) }
	if m.Uint16 != nil {
		h.Bits = 16
		fillRow = func(y int, row []byte) {
			for i, v := range m.Uint16[y*perRow:][:perRow] {
				binary.BigEndian.PutUint16(row[2*i:], v)
			}
		}
	}
	_, err := w.Write(png.Encode(h, stamp, fillRow))
	return err
}
