package geo

import (
	"math"

	"github.com/wroge/wgs84/v2"
)

// A projection is one of those between which coordinates are converted.
type projection struct {
	kind               string
	meridian, northing float64 // of a UTM zone
}

var (
	unknown     = projection{}
	lonLat      = projection{kind: "longitude and latitude"}
	webMercator = projection{kind: "Web Mercator"}
)

// The definition of UTM.
const (
	utmZones         = 60
	utmZoneWidth     = 360 / utmZones
	utmScale         = 0.9996
	utmEasting       = 500_000
	utmSouthNorthing = 10_000_000
)

func utm(zone int, south bool) projection {
	p := projection{kind: "UTM", meridian: (float64(zone)-0.5)*utmZoneWidth - 180}
	if south {
		p.northing = utmSouthNorthing
	}
	return p
}

// A Conversion takes coordinates from one system to another. It gives NaN for a point that the other cannot show.
type Conversion func(x, y float64) (float64, float64)

func unchanged(x, y float64) (float64, float64) { return x, y }

// Convert reports false unless the systems are the same, or each is longitude and latitude, UTM or Web Mercator.
func Convert(from, to System) (Conversion, bool) {
	if from.Same(to) {
		return unchanged, true
	}
	if from.known == unknown || to.known == unknown {
		return nil, false
	}
	_, toDegrees := from.known.conversions()
	fromDegrees, _ := to.known.conversions()
	return func(x, y float64) (float64, float64) { return fromDegrees(toDegrees(x, y)) }, true
}

func (p projection) conversions() (fromDegrees, toDegrees Conversion) {
	switch p {
	case lonLat:
		return unchanged, unchanged
	case webMercator:
		return toWebMercator, fromWebMercator
	}
	zone := wgs84.TransverseMercator(nil, p.meridian, 0, utmScale, utmEasting, p.northing)
	fromDegrees = func(longitude, latitude float64) (float64, float64) {
		// Farther from the meridian the series fail, and then mirror the far side of the Earth onto the zone.
		const reach = 60
		if math.Abs(math.Remainder(longitude-p.meridian, 360)) > reach || math.Abs(latitude) > 90 {
			return math.NaN(), math.NaN()
		}
		x, y, _ := zone.FromBase(longitude, latitude, 0)
		return x, y
	}
	toDegrees = func(x, y float64) (float64, float64) {
		longitude, latitude, _ := zone.ToBase(x, y, 0)
		return math.Remainder(longitude, 360), latitude
	}
	return fromDegrees, toDegrees
}

const degree = math.Pi / 180

// Web Mercator is not left to the library, whose inverse mistakes radians for degrees.
func toWebMercator(longitude, latitude float64) (x, y float64) {
	return equatorRadius * longitude * degree, equatorRadius * math.Asinh(math.Tan(latitude*degree))
}

func fromWebMercator(x, y float64) (longitude, latitude float64) {
	return x / equatorRadius / degree, math.Atan(math.Sinh(y/equatorRadius)) / degree
}
