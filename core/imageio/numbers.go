package imageio

import (
	"math"
	"unicode"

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
	samples := make([]byte, 0, file.layout.sizes[1]*file.layout.sizes[2]*size)
	return file.write(style, n.Stamp, func(plane int) []byte {
		samples = samples[:0]
		for row := range file.layout.sizes[1] {
			box := file.layout.rowBox(plane, row)
			numbers := n.Read(box)
			_ = file.layout.eachRun(0, box, func(_, first int, along span) error { // only this could fail it
				for i := range along.count {
					samples = appendNumber(samples, numbers[first+i*along.stride], size)
				}
				return nil
			})
		}
		return samples
	})
}

// rowBox is the voxels that an array of three axes stores in one row of one plane.
func (a voxelArray) rowBox(plane, row int) (box raster.Box) {
	ends := map[rune][2]*int{'X': {&box.Min.X, &box.Max.X}, 'Y': {&box.Min.Y, &box.Max.Y}, 'Z': {&box.Min.Z, &box.Max.Z}}
	for i, axis := range a.axes {
		stored := []span{{first: plane, count: 1}, {first: row, count: 1}, {count: a.sizes[2]}}[i]
		if unicode.IsLower(axis) {
			stored.first = a.sizes[i] - stored.first - stored.count
		}
		end := ends[unicode.ToUpper(axis)]
		*end[0], *end[1] = stored.first, stored.first+stored.count
	}
	return box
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
