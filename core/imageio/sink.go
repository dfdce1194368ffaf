package imageio

import (
	"fmt"
	"image/color"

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
	sink := NewPNGSink(path, mask.Width, mask.Height, Legend{Colours: colours, Stamp: func() string { return stamp }})
	if err := sink.Write(raster.Mask{Frame: raster.WholeFrame(mask.Width, mask.Height), Labels: mask.Labels}); err != nil {
		return err
	}
	return sink.Commit()
}

// NewTIFFSink returns a sink for a tiled, compressed TIFF with overviews, in
// which pixels without data have GDAL's no-data value. It holds only the tiles
// that it has a part of, which are few if boxes come roughly row by row.
func NewTIFFSink(path string, width, height int, legend Legend) (Sink, error) {
	return asSink(newTIFFSink(path, width, height, legend, legend.style()))
}

// asSink keeps a nil pointer from becoming a Sink that is not nil.
func asSink(s *tiffSink, err error) (Sink, error) {
	if err != nil {
		return nil, err
	}
	return s, nil
}

func newTIFFSink(path string, width, height int, legend Legend, style tiff.Style) (*tiffSink, error) {
	draft, err := atomicfile.Create(path)
	if err != nil {
		return nil, err
	}
	return &tiffSink{path, legend, Header{Width: width, Height: height}, draft, tiff.NewWriter(draft, width, height, style)}, nil
}

type tiffSink struct {
	path   string
	legend Legend
	header Header
	draft  *atomicfile.Draft
	writer *tiff.Writer
}

func (s *tiffSink) Write(part raster.Mask) error { return s.write(part.Box(), part.Labels) }

func (s *tiffSink) write(box raster.Box, pixels []uint8) error {
	if err := s.header.CheckBox(box); err != nil {
		return fmt.Errorf("cannot write %s: %w", s.path, err)
	}
	return s.writer.Write(box.Plane(), pixels)
}

func (s *tiffSink) Commit() error {
	if err := s.writer.Finish(s.legend.stamp()); err != nil {
		s.Discard()
		return fmt.Errorf("cannot finish %s: %w", s.path, err)
	}
	return s.draft.Commit()
}

func (s *tiffSink) Discard() { s.draft.Discard() }
