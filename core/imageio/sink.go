package imageio

import (
	"image/color"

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

// A Legend is what a file of labels says besides them.
type Legend struct {
	Colours []color.RGBA // one for each class
	Stamp   string       // for [ReadStamp] to find again; it may be empty
}

// NewPNGSink returns a sink for a palette PNG, as [WriteLabels] writes it. It
// holds a byte for each pixel until Commit.
func NewPNGSink(path string, width, height int, legend Legend) Sink {
	return &pngSink{path, legend, raster.Mask{Frame: raster.WholeFrame(width, height), Labels: make([]uint8, width*height)}}
}

type pngSink struct {
	path   string
	legend Legend
	whole  raster.Mask
}

func (s *pngSink) Write(part raster.Mask) error {
	header := Header{Width: s.whole.Width, Height: s.whole.Height}
	if err := header.CheckBox(raster.Rect(part.X, part.Y, part.X+part.Width, part.Y+part.Height)); err != nil {
		return err
	}
	for y := range part.Height {
		copy(s.whole.Labels[(part.Y+y)*s.whole.Width+part.X:], part.Labels[y*part.Width:][:part.Width])
	}
	return nil
}

func (s *pngSink) Commit() error {
	return WriteLabels(s.path, s.whole, s.legend.Colours, s.legend.Stamp)
}

func (s *pngSink) Discard() {}
