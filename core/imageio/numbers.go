package imageio

import (
	"math"

	"github.com/potts/potts/core/imageio/internal/tiff"
	"github.com/potts/potts/sdk/raster"
)

// Numbers are a whole number for each pixel of an image, such as that of its object.
type Numbers struct {
	Of      Header
	Highest int // decides between 16 and 32 bits
	Read    func(raster.Box) []uint32
	Stamp   string // as in [Legend]
}

// Write saves a volume in its own form, and a picture as a TIFF with its pixel size or its place. That is
// tiled, with 0 for no-data, if it is a map or is large. Otherwise it is plain, so that ImageJ opens it.
func (n Numbers) Write(path string) error {
	const mostPlainPixels = 1 << 25
	style := tiff.Style{Samples: 1, Bits: 16, Place: n.Of.Place}
	if n.Highest > math.MaxUint16 {
		style.Bits = 32
	}
	if h := n.Of; h.Form.Kind == Flat && h.Depth <= 1 && (h.Place != nil || h.Box().Pixels() > mostPlainPixels) {
		return n.writeTiles(path, style)
	}
	file, size := newVolumeFile(path, n.Of), style.Bits/8
	whole := file.turn.Whole()
	samples := make([]byte, 0, whole.Width*whole.Height*size)
	return file.write(style, n.Stamp, func(plane int) []byte {
		samples = samples[:0]
		for row := range whole.Height {
			box := file.turn.ReadBox(raster.Box{Min: raster.Point{Y: row, Z: plane}, Max: raster.Point{X: whole.Width, Y: row + 1, Z: plane + 1}})
			for _, number := range Turned(file.turn, box, n.Read(box)) {
				samples = appendNumber(samples, number, size)
			}
		}
		return samples
	})
}

func (n Numbers) writeTiles(path string, style tiff.Style) error {
	sink, err := newTIFFSink(path, n.Of.Width, n.Of.Height, Legend{Stamp: func() string { return n.Stamp }}, style)
	if err != nil {
		return err
	}
	defer sink.Discard()
	var samples []byte
	for y := 0; y < n.Of.Height; y += tiff.TileSide {
		for x := 0; x < n.Of.Width; x += tiff.TileSide {
			box := raster.Rect(x, y, x+tiff.TileSide, y+tiff.TileSide).Intersect(n.Of.Box())
			samples = samples[:0]
			for _, number := range n.Read(box) {
				samples = appendNumber(samples, number, style.Bits/8)
			}
			if err := sink.write(box, samples); err != nil {
				return err
			}
		}
	}
	return sink.Commit()
}

// appendNumber puts the high byte first.
func appendNumber(samples []byte, number uint32, size int) []byte {
	for shift := 8 * (size - 1); shift >= 0; shift -= 8 {
		samples = append(samples, byte(number>>shift))
	}
	return samples
}
