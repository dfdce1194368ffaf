package imageio

import (
	"cmp"
	"unicode"

	"github.com/potts/potts/sdk/raster"
)

// A Turn leads from a volume as it is read to the volume as its file stores it. There, x is the
// axis that varies fastest and z the slowest: i and k of a NIfTI file, or the last and first of an array.
type Turn struct{ layout voxelArray }

// Turn is that of the volume that has the header. For a picture, and for most volumes, it changes nothing.
func (h Header) Turn() Turn {
	layout := voxelArray{axes: "ZYX"}
	if h.Form.Kind != Flat {
		layout.axes = cmp.Or(h.Form.axes, layout.axes)
	}
	for _, axis := range layout.axes {
		layout.sizes = append(layout.sizes, map[rune]int{'X': h.Width, 'Y': h.Height, 'Z': h.Box().Depth()}[unicode.ToUpper(axis)])
	}
	return Turn{layout}
}

// IsNone reports whether the volume is read as it is stored.
func (t Turn) IsNone() bool { return t.layout.axes == "ZYX" }

// Whole is the stored volume.
func (t Turn) Whole() raster.Frame {
	return raster.WholeVolume(t.layout.sizes[2], t.layout.sizes[1], t.layout.sizes[0])
}

// Box is where the file stores a box.
func (t Turn) Box(read raster.Box) raster.Box {
	spans, _ := t.layout.spans(0, read)
	z, y, x := spans[0], spans[1], spans[2]
	return raster.Box{
		Min: raster.Point{X: x.first, Y: y.first, Z: z.first},
		Max: raster.Point{X: x.first + x.count, Y: y.first + y.count, Z: z.first + z.count},
	}
}

// ReadBox undoes [Turn.Box].
func (t Turn) ReadBox(stored raster.Box) (read raster.Box) {
	spans := []span{{first: stored.Min.Z, count: stored.Depth()}, {first: stored.Min.Y, count: stored.Height()}, {first: stored.Min.X, count: stored.Width()}}
	ends := map[rune][2]*int{'X': {&read.Min.X, &read.Max.X}, 'Y': {&read.Min.Y, &read.Max.Y}, 'Z': {&read.Min.Z, &read.Max.Z}}
	for i, axis := range t.layout.axes {
		s := spans[i]
		if unicode.IsLower(axis) {
			s.first = t.layout.sizes[i] - s.first - s.count
		}
		end := ends[unicode.ToUpper(axis)]
		*end[0], *end[1] = s.first, s.first+s.count
	}
	return read
}

// Place is where the file has a place, which counts from the middle of the first voxel.
func (t Turn) Place(x, y, z float64) (storedX, storedY, storedZ float64) {
	var stored [3]float64
	for i, axis := range t.layout.axes {
		stored[i] = map[rune]float64{'X': x, 'Y': y, 'Z': z}[unicode.ToUpper(axis)]
		if unicode.IsLower(axis) {
			stored[i] = float64(t.layout.sizes[i]-1) - stored[i]
		}
	}
	return stored[2], stored[1], stored[0]
}

// Mask returns the labels of a box as the file stores that.
func (t Turn) Mask(read raster.Mask) raster.Mask {
	return raster.Mask{Frame: t.Whole().WithBox(t.Box(read.Box())), Labels: Turned(t, read.Box(), read.Labels)}
}

// Image returns the samples of a box as the file stores that.
func (t Turn) Image(box raster.Box, read *Image) *Image {
	stored := t.Box(box)
	return &Image{
		Width: stored.Width(), Height: stored.Height(), Depth: stored.Depth(), Bands: read.Bands,
		Uint8: Turned(t, box, read.Uint8), Uint16: Turned(t, box, read.Uint16), Float: Turned(t, box, read.Float), Valid: Turned(t, box, read.Valid),
	}
}

// Turned puts the values of a box, of which each voxel has equally many, in the order of the file. It may return the same slice.
func Turned[T any](t Turn, box raster.Box, values []T) []T {
	if t.IsNone() || values == nil {
		return values
	}
	each, stored := len(values)/box.Pixels(), make([]T, 0, len(values))
	_ = t.layout.eachRun(0, box, func(_, first int, along span) error { // only this could fail it
		for i := range along.count {
			stored = append(stored, values[(first+i*along.stride)*each:][:each]...)
		}
		return nil
	})
	return stored
}
