// Package geo says where an image's pixels lie on the Earth, and how much ground they cover.
package geo

import "math"

// A Place puts an image on a map.
type Place struct {
	// Tags are those that the place was read from. A map that is given them lies exactly on its image.
	Tags   Tags
	System System

	// The corner of the first pixel, and the steps to the next column and the next row.
	origin, across, down vector
}

type vector struct{ x, y float64 }

// ToMap gives the coordinates of a point that lies so many pixels from the image's top left corner.
func (p *Place) ToMap(column, row float64) (x, y float64) {
	return p.origin.x + column*p.across.x + row*p.down.x, p.origin.y + column*p.across.y + row*p.down.y
}

// ToPixels is the inverse of [Place.ToMap].
func (p *Place) ToPixels(x, y float64) (column, row float64) {
	x, y = x-p.origin.x, y-p.origin.y
	return (x*p.down.y - y*p.down.x) / p.determinant(), (y*p.across.x - x*p.across.y) / p.determinant()
}

func (p *Place) determinant() float64 { return p.across.x*p.down.y - p.across.y*p.down.x }

// RowsGoDown reports whether the image is seen on the map as on a screen, perhaps rotated but not mirrored.
func (p *Place) RowsGoDown() bool { return p.determinant() < 0 }

// IsNorthUp reports whether columns run along x, and rows against y.
func (p *Place) IsNorthUp() bool {
	return p.across.x > 0 && p.across.y == 0 && p.down.x == 0 && p.down.y < 0
}

// SameGrid reports whether two images of the given size lie pixel on pixel. Programs
// spell one system in many ways, so only a system that is known to differ counts.
func (p *Place) SameGrid(other *Place, width, height int) bool {
	const tolerance = 0.1 // of a pixel: more than rounding, and less than mistaking centres for corners
	for _, corner := range []vector{{0, 0}, {float64(width), 0}, {0, float64(height)}, {float64(width), float64(height)}} {
		column, row := p.ToPixels(other.ToMap(corner.x, corner.y))
		if math.Hypot(column-corner.x, row-corner.y) > tolerance {
			return false
		}
	}
	return p.System.Code == 0 || other.System.Code == 0 || p.System.Same(other.System)
}

// SquareMetresPerHectare converts [Place.PixelArea].
const SquareMetresPerHectare = 10_000

// HasAreas reports whether [Place.PixelArea] is known. It is false for a nil place.
func (p *Place) HasAreas() bool { return p != nil && p.PixelArea(0, 0) > 0 }

// PixelArea is the square metres that the pixel around a point covers, or 0 if that is not known. Degrees and Web Mercator
// are measured on the ellipsoid. Other projections are made to keep areas nearly true, and are measured on the map.
func (p *Place) PixelArea(column, row float64) float64 {
	_, y := p.ToMap(column, row)
	onMap := math.Abs(p.determinant())
	switch s := p.System; {
	case s.inDegrees:
		return onMap * degree * degree * groundPerSquareRadian(y*degree)
	case s.known == webMercator:
		_, latitude := fromWebMercator(0, y)
		return onMap / (equatorRadius * equatorRadius) * math.Cos(latitude*degree) * groundPerSquareRadian(latitude*degree)
	case s.inflatesAreas():
		return 0
	default:
		return onMap * s.metres * s.metres
	}
}

// PixelSides is the width and the height, in metres, of the pixel around a point whose [Place.PixelArea] is known.
func (p *Place) PixelSides(column, row float64) (width, height float64) {
	eastward := 1.0 // the ground of a unit of x over that of a unit of y
	if p.System.inDegrees {
		_, latitude := p.ToMap(column, row)
		sin, cos := math.Sincos(latitude * math.Pi / 180)
		eastward = math.Abs(cos) * (1 - eccentricitySquared*sin*sin) / (1 - eccentricitySquared)
	}
	metres := math.Sqrt(p.PixelArea(column, row) / eastward / math.Abs(p.determinant()))
	return metres * math.Hypot(eastward*p.across.x, p.across.y), metres * math.Hypot(eastward*p.down.x, p.down.y)
}

// The ellipsoid of WGS 84. Those of other datums give areas within 0.02% of its own.
const (
	equatorRadius       = 6378137.0
	flattening          = 1 / 298.257223563
	eccentricitySquared = flattening * (2 - flattening)
)

// groundPerSquareRadian is the two radii of curvature, times the cosine by which meridians converge.
func groundPerSquareRadian(latitude float64) float64 {
	sin, cos := math.Sincos(latitude)
	w := 1 - eccentricitySquared*sin*sin
	return equatorRadius * equatorRadius * (1 - eccentricitySquared) / (w * w) * math.Abs(cos)
}
