package dataset

import (
	"sync"

	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/outline"
	"github.com/potts/potts/sdk/raster"
)

// Window returns a box of a labelled example as an example of its own, with the same name.
func (e *Example) Window(box raster.Box) *Example {
	window := e.WithLabels(e.Name, nil)
	window.Width, window.Height, window.Depth = box.Width(), box.Height(), box.Depth()
	window.whole, window.source, window.Place = e.Whole(), nil, nil
	window.corner = shifted(box, e.corner).Min
	if e.polygons != nil {
		window.polygons = func() outline.Rows { return e.polygons().Crop(box.Plane()) }
	}
	window.image = source[*imageio.Image]{
		read:   func(inner raster.Box) (*imageio.Image, error) { return e.image.read(shifted(inner, box.Min)) },
		digest: derived(e.image.digest, box),
	}
	window.truth = source[[]uint8]{
		read:   func(inner raster.Box) ([]uint8, error) { return e.truth.read(shifted(inner, box.Min)) },
		digest: derived(e.truth.digest, box),
	}
	return window
}

// DecodeTogether has the windows of each file that cannot be read by boxes keep their pixels and labels.
// The file is then decoded once for them all, when the first is read. Call it before any is.
func DecodeTogether(examples []*Example) {
	windowsOf := map[*Example][]*Example{}
	for _, e := range examples {
		if e.whole != nil && !e.ByBoxes {
			windowsOf[e.whole] = append(windowsOf[e.whole], e)
		}
	}
	for whole, windows := range windowsOf {
		images := cutOnce(whole, windows, whole.image.read, (*imageio.Image).Crop)
		labels := cutOnce(whole, windows, whole.truth.read, whole.cropLabels)
		for i, window := range windows {
			window.image.read = func(box raster.Box) (*imageio.Image, error) {
				parts, err := images()
				if err != nil {
					return nil, err
				}
				return parts[i].Crop(box), nil
			}
			window.truth.read = func(box raster.Box) ([]uint8, error) {
				parts, err := labels()
				if err != nil {
					return nil, err
				}
				return window.cropLabels(parts[i], box), nil
			}
		}
	}
}

// cutOnce returns a function that gives each window's part of what is read of the whole.
func cutOnce[T any](whole *Example, windows []*Example, read func(raster.Box) (T, error), crop func(T, raster.Box) T) func() ([]T, error) {
	return sync.OnceValues(func() (parts []T, err error) {
		all, err := read(whole.Box())
		if err != nil {
			return nil, err
		}
		for _, window := range windows {
			parts = append(parts, crop(all, shifted(window.Box(), window.corner)))
		}
		return parts, nil
	})
}

func shifted(box raster.Box, by raster.Point) raster.Box {
	return raster.Box{
		Min: raster.Point{X: box.Min.X + by.X, Y: box.Min.Y + by.Y, Z: box.Min.Z + by.Z},
		Max: raster.Point{X: box.Max.X + by.X, Y: box.Max.Y + by.Y, Z: box.Max.Z + by.Z},
	}
}

// Whole is the example that this one is a window of, or else the example itself.
func (e *Example) Whole() *Example {
	if e.whole == nil {
		return e
	}
	return e.whole
}

// InWhole returns a mask of the example, with its place in [Example.Whole].
func (e *Example) InWhole(m raster.Mask) raster.Mask {
	whole := e.Whole()
	m.Frame = raster.WholeVolume(whole.Width, whole.Height, whole.Depth).WithBox(shifted(m.Box(), e.corner))
	return m
}

// CheckBox is an error unless the box has pixels, and all of them lie in the image.
func (e *Example) CheckBox(box raster.Box) error { return e.header().CheckBox(box) }

// MostWholePixels is the size above which a file that can be read by boxes is never decoded whole.
const MostWholePixels = 1 << 24

// Streams reports whether the example is read by boxes, and never whole.
func (e *Example) Streams() bool { return e.ByBoxes && e.Box().Pixels() > MostWholePixels }
