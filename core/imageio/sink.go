package imageio

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image/color"
	"slices"

	"github.com/potts/potts/core/imageio/internal/png"
	"github.com/potts/potts/core/imageio/internal/tiff"
	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/sdk/raster"
)

// A Sink makes a file of one image's labels. The file appears whole or not at all.
type Sink interface {
	// Write takes the labels of one box, whose frame says where it lies. Boxes
	// may come from any goroutine and in any order, but must not overlap.
	// [raster.Ignored] means no data.
	Write(part raster.Mask) error
	// Commit puts the file in its place, once every pixel has been written.
	Commit() error
	// Discard drops the file. It does nothing after Commit.
	Discard()
}

// WriteLabels saves a whole mask as a palette PNG. See [Legend].
func WriteLabels(path string, mask raster.Mask, colours []color.RGBA, stamp string) error {
	return (&pngSink{path, Legend{Colours: colours, Stamp: func() string { return stamp }}, mask}).Commit()
}

// NewPNGSink returns a sink for a PNG, in which pixels without data are
// transparent. It holds a byte for each pixel until Commit.
func NewPNGSink(path string, width, height int, legend Legend) Sink {
	return &pngSink{path, legend, raster.Mask{Frame: raster.WholeFrame(width, height), Labels: make([]uint8, width*height)}}
}

type pngSink struct {
	path   string
	legend Legend
	whole  raster.Mask
}

func (s *pngSink) Write(part raster.Mask) error {
	if err := (Header{Width: s.whole.Width, Height: s.whole.Height}).CheckBox(part.Box()); err != nil {
		return fmt.Errorf("cannot write %s: %w", s.path, err)
	}
	for y := range part.Height {
		copy(s.whole.Labels[(part.Y+y)*s.whole.Width+part.X:], part.Labels[y*part.Width:][:part.Width])
	}
	return nil
}

func (s *pngSink) Commit() error {
	style, mask := s.legend.style(), s.whole
	h := png.Header{Width: mask.Width, Height: mask.Height, Channels: style.Samples, Bits: style.Bits, Palette: style.Palette}
	switch {
	case bytes.IndexByte(mask.Labels, raster.Ignored) < 0:
	case h.Palette != nil:
		h.Palette = slices.Concat(h.Palette, make([]color.RGBA, raster.Ignored+1-len(h.Palette)))
		h.Transparency = append(bytes.Repeat([]byte{255}, raster.Ignored), 0)
	default:
		h.Transparency = bytes.Repeat(binary.BigEndian.AppendUint16(nil, uint16(style.NoData)), h.Channels)
	}
	file := png.Encode(h, s.legend.stamp(), func(y int, row []byte) { style.Encode(row, mask.Labels[y*mask.Width:][:mask.Width]) })
	return atomicfile.WriteBytes(s.path, file)
}

func (s *pngSink) Discard() {}

// NewTIFFSink returns a sink for a tiled, compressed BigTIFF with overviews, in
// which pixels without data have GDAL's no-data value. It holds only the tiles
// that it has a part of, which are few if boxes come roughly row by row.
func NewTIFFSink(path string, width, height int, legend Legend) (Sink, error) {
	draft, err := atomicfile.Create(path)
	if err != nil {
		return nil, err
	}
	return &tiffSink{path, legend, Header{Width: width, Height: height}, draft, tiff.NewWriter(draft, width, height, legend.style())}, nil
}

type tiffSink struct {
	path   string
	legend Legend
	header Header
	draft  *atomicfile.Draft
	writer *tiff.Writer
}

func (s *tiffSink) Write(part raster.Mask) error {
	if err := s.header.CheckBox(part.Box()); err != nil {
		return fmt.Errorf("cannot write %s: %w", s.path, err)
	}
	return s.writer.Write(part.Box().Plane(), part.Labels)
}

func (s *tiffSink) Commit() error {
	if err := s.writer.Finish(s.legend.stamp()); err != nil {
		s.Discard()
		return fmt.Errorf("cannot finish %s: %w", s.path, err)
	}
	return s.draft.Commit()
}

func (s *tiffSink) Discard() { s.draft.Discard() }
