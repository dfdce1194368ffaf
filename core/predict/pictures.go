package predict

import (
	"bytes"
	"image/color"
	"image/jpeg"
	"strconv"
	"strings"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/core/overlay"
	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/sdk/raster"
)

// overlaySide is the longest side of an overlay, which is only for looking at.
const overlaySide = 4096

// overlayStart is a JPEG's first marker, and a comment by which potts knows an overlay for its own.
const overlayStart = "\xff\xd8" + "\xff\xfe\x00\x0f" + "potts overlay"

// writeOverlay tints the image with its labels' colours, and draws their boundaries in full.
func writeOverlay(path string, labelled infer.Labelled, classes []dataset.Class) error {
	picture, err := labelled.Image.Preview(overlaySide)
	if err != nil {
		return err
	}
	labels := overlay.NewMiniature(picture.Rect.Size(), overlay.Tints(classes))
	labels.Add(labelled.Mask)
	labels.Draw(picture)
	var file bytes.Buffer
	if err := jpeg.Encode(&file, picture, &jpeg.Options{Quality: 90}); err != nil {
		return err
	}
	const markerSize = 2
	return atomicfile.WriteBytes(path, append([]byte(overlayStart), file.Bytes()[markerSize:]...))
}

// writeMask saves labels in the values that the training masks had: grey if they
// were all numbers, and otherwise in colour.
func writeMask(path string, mask raster.Mask, classes []dataset.Class) error {
	numbers, colours := make([]uint16, len(classes)), make([]color.RGBA, len(classes))
	deep, coloured := false, false
	for label, class := range classes {
		numbers[label], colours[label] = uint16(label), class.Colour
		if n, err := strconv.ParseUint(class.Value, 10, 16); err == nil {
			numbers[label], colours[label] = uint16(n), color.RGBA{uint8(n), uint8(n), uint8(n), 255}
		}
		deep, coloured = deep || numbers[label] > 255, coloured || strings.HasPrefix(class.Value, "#")
	}
	m := &imageio.Image{Width: mask.Width, Height: mask.Height, Bands: 1}
	switch {
	case coloured:
		m.Bands, m.Uint8 = 3, make([]uint8, 0, 3*len(mask.Labels))
		for _, label := range mask.Labels {
			m.Uint8 = append(m.Uint8, colours[label].R, colours[label].G, colours[label].B)
		}
	case deep:
		m.Uint16 = lookUp[uint16](numbers, mask.Labels)
	default:
		m.Uint8 = lookUp[uint8](numbers, mask.Labels)
	}
	return imageio.WritePNG(path, m, maskSuffix)
}

func lookUp[T uint8 | uint16](numbers []uint16, labels []uint8) []T {
	values := make([]T, len(labels))
	for i, label := range labels {
		values[i] = T(numbers[label])
	}
	return values
}
