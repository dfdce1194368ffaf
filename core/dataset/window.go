package dataset

import (
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/outline"
	"github.com/potts/potts/sdk/raster"
)

// Window returns a box of a labelled example as an example of its own, with the same name.
func (e *Example) Window(box raster.Box) *Example {
	shifted := func(inner raster.Box) raster.Box {
		return raster.Box{
			Min: raster.Point{X: inner.Min.X + box.Min.X, Y: inner.Min.Y + box.Min.Y, Z: inner.Min.Z + box.Min.Z},
			Max: raster.Point{X: inner.Max.X + box.Min.X, Y: inner.Max.Y + box.Min.Y, Z: inner.Max.Z + box.Min.Z},
		}
	}
	window := e.WithLabels(e.Name, nil)
	window.Width, window.Height, window.Depth = box.Width(), box.Height(), box.Depth()
	window.whole, window.source, window.Place = e.Whole(), nil, nil
	window.corner = raster.Point{X: e.corner.X + box.Min.X, Y: e.corner.Y + box.Min.Y, Z: e.corner.Z + box.Min.Z}
	if e.polygons != nil {
		window.polygons = func() outline.Rows { return e.polygons().Crop(box.Plane()) }
	}
	window.image = source[*imageio.Image]{
		read:   func(inner raster.Box) (*imageio.Image, error) { return e.image.read(shifted(inner)) },
		digest: derived(e.image.digest, box),
	}
	window.truth = source[[]uint8]{
		read:   func(inner raster.Box) ([]uint8, error) { return e.truth.read(shifted(inner)) },
		digest: derived(e.truth.digest, box),
	}
	return window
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
	m.X, m.Y, m.Z = m.X+e.corner.X, m.Y+e.corner.Y, m.Z+e.corner.Z
	m.Frame = raster.WholeVolume(whole.Width, whole.Height, whole.Depth).WithBox(m.Box())
	return m
}

// CheckBox is an error unless the box has pixels, and all of them lie in the image.
func (e *Example) CheckBox(box raster.Box) error { return e.header().CheckBox(box) }

// MostWholePixels is the size above which a file that can be read by boxes is never decoded whole.
const MostWholePixels = 1 << 24

// Streams reports whether the example is read by boxes, and never whole.
func (e *Example) Streams() bool { return e.ByBoxes && e.Box().Pixels() > MostWholePixels }
