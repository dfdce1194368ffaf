package predict

import (
	"bytes"
	"image/jpeg"

	"github.com/potts/potts/core/overlay"
	"github.com/potts/potts/core/reader"
	"github.com/potts/potts/internal/atomicfile"
)

// overlaySide is the longest side of an overlay, which is only for looking at.
const overlaySide = 4096

// overlayStart is a JPEG's first marker, and a comment by which potts knows an overlay for its own.
const (
	jpegStart    = "\xff\xd8"
	overlayStart = jpegStart + "\xff\xfe\x00\x0f" + "potts overlay"
)

func writeOverlay(path string, image *reader.Image, labels overlay.Miniature) error {
	const quality = 90
	picture, err := image.Preview(overlaySide)
	if err != nil {
		return err
	}
	labels.Draw(picture)
	var file bytes.Buffer
	if err := jpeg.Encode(&file, picture, &jpeg.Options{Quality: quality}); err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, append([]byte(overlayStart), file.Bytes()[len(jpegStart):]...))
}
