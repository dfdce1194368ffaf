package predict

import (
	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/geo"
	"github.com/potts/potts/sdk/raster"
)

// units are those in which an image's objects are measured. Their functions take a pixel's column and row.
type units struct {
	size, length string
	pixelSize    func(x, y float64) float64
	spacing      func(x, y float64) raster.Spacing
}

// halfPixel leads from a pixel's corner, where a map counts from, to its middle.
const halfPixel = 0.5

func unitsOf(e *dataset.Example) units {
	switch s := e.Spacing; {
	case hasAreas(e):
		return units{
			size: "ha", length: "m",
			pixelSize: func(x, y float64) float64 {
				return e.Place.PixelArea(x+halfPixel, y+halfPixel) / geo.SquareMetresPerHectare
			},
			spacing: func(x, y float64) (s raster.Spacing) {
				s.X, s.Y = e.Place.PixelSides(x+halfPixel, y+halfPixel)
				return s
			},
		}
	case s.Unit != "" && e.Depth > 1 && s.Z > 0:
		return evenUnits(s.Unit+"³", s.X*s.Y*s.Z, s)
	case s.Unit != "" && e.Depth <= 1:
		return evenUnits(s.Unit+"²", s.X*s.Y, s)
	case e.Depth > 1:
		return evenUnits("voxels", 1, raster.Spacing{Unit: "voxels"})
	}
	return evenUnits("pixels", 1, raster.Spacing{Unit: "pixels"})
}

func evenUnits(unit string, pixelSize float64, spacing raster.Spacing) units {
	return units{unit, spacing.Unit, func(_, _ float64) float64 { return pixelSize }, func(_, _ float64) raster.Spacing { return spacing }}
}
