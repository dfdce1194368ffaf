package predict

import (
	"bytes"
	"image"
	"image/jpeg"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/core/overlay"
	"github.com/potts/potts/core/reader"
	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/sdk/raster"
)

// overlaySide is the longest side of an overlay, which is only for looking at.
const overlaySide = 4096

// overlayStart is a JPEG's first marker, and a comment by which potts knows an overlay for its own.
const (
	jpegStart    = "\xff\xd8"
	overlayStart = jpegStart + "\xff\xfe\x00\x0f" + "potts overlay"
)

// An overlaySink draws the labels over the image, or over the middle slice of a volume.
type overlaySink struct {
	path   string
	turn   imageio.Turn
	labels overlay.Miniature
}

func openOverlay(o Options, e *dataset.Example, path string) (sink, error) {
	turn := turnOfPlaces(e)
	whole := turn.Whole()
	labels := overlay.NewMiniature(imageio.PreviewSize(whole.Width, whole.Height, overlaySide), overlay.Tints(o.Model.Classes))
	return overlaySink{path, turn, labels.AtSlice(whole.Slices() / 2)}, nil
}

func (s overlaySink) add(_ infer.Tile, labels raster.Mask) error {
	s.labels.Add(s.turn.Mask(labels))
	return nil
}

func (s overlaySink) picture(of *reader.Image) (*image.RGBA, error) {
	if s.turn.IsNone() {
		return of.Preview(overlaySide)
	}
	box := s.turn.ReadBox(s.turn.Whole().Slice(s.labels.Slice).Box())
	slice, err := of.Stored(box)
	if err != nil {
		return nil, err
	}
	return s.turn.Image(box, slice).Preview(overlaySide), nil
}

func (overlaySink) discard() {}

func (s overlaySink) commit(done infer.Labelled) error {
	const quality = 90
	picture, err := s.picture(done.Image)
	if err != nil {
		return err
	}
	s.labels.Draw(picture)
	var file bytes.Buffer
	if err := jpeg.Encode(&file, picture, &jpeg.Options{Quality: quality}); err != nil {
		return err
	}
	return atomicfile.WriteBytes(s.path, append([]byte(overlayStart), file.Bytes()[len(jpegStart):]...))
}
