package geo

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Tags are the fields of a GeoTIFF, as OGC 19-008 defines them.
type Tags struct {
	Scale, Tiepoints, Matrix []float64

	// Keys is a directory of values, some of which lie in Numbers and Text.
	Keys    []int
	Numbers []float64
	Text    string
}

// The keys that are read.
const (
	keyModel          = 1024
	keyRaster         = 1025
	keyName           = 1026
	keyGeographic     = 2048
	keyGeographicName = 2049
	keyDatum          = 2050
	keyAngleUnit      = 2054
	keyRadius         = 2057
	keyProjected      = 3072
	keyProjectedName  = 3073
	keyProjection     = 3074
	keyMethod         = 3075
	keyLengthUnit     = 3076
	keyUnitMetres     = 3077
	keyFirstParameter = 3078
	keyLastParameter  = 3096
)

// Values of those keys.
const (
	modelGeographic = 2
	rasterOfPoints  = 2
	datumWGS84      = 6326
	unitDegree      = 9102
	userDefined     = 32767
	// A UTM zone's projection has its number plus one of these.
	utmNorth, utmSouth = 16000, 16100
)

var unitMetres = map[int]float64{9001: 1, 9002: 0.3048, 9003: 1200.0 / 3937}

// FromTags returns nil unless the tags give one affine transform. Scattered control points do not.
func FromTags(t Tags) *Place {
	const matrixSize, tiepointSize = 16, 6
	p, keys := &Place{Tags: t}, t.readKeys()
	switch m, tie := t.Matrix, t.Tiepoints; {
	case len(t.Scale) >= 2 && len(tie) >= tiepointSize:
		// Like GDAL, this takes a negative height for a writer's mistake.
		p.across, p.down = vector{t.Scale[0], 0}, vector{0, -math.Abs(t.Scale[1])}
		p.origin = vector{tie[3] - tie[0]*p.across.x, tie[4] - tie[1]*p.down.y}
	case len(m) == matrixSize:
		p.origin, p.across, p.down = vector{m[3], m[7]}, vector{m[0], m[4]}, vector{m[1], m[5]}
	}
	if keys.codes[keyRaster] == rasterOfPoints { // the transform is that of pixels' centres
		p.origin.x, p.origin.y = p.ToMap(-0.5, -0.5)
	}
	if column, row := p.ToPixels(0, 0); math.IsNaN(column+row) || math.IsInf(column+row, 0) {
		return nil
	}
	p.System = keys.system()
	return p
}

type keys struct {
	codes   map[int]int
	numbers map[int]float64
	texts   map[int]string
}

// readKeys passes over a key that points outside its field.
func (t Tags) readKeys() keys {
	const entrySize, inNumbers, inText = 4, 34736, 34737
	k := keys{map[int]int{}, map[int]float64{}, map[int]string{}}
	for at := entrySize; at+entrySize <= len(t.Keys); at += entrySize {
		switch key, field, count, value := t.Keys[at], t.Keys[at+1], t.Keys[at+2], t.Keys[at+3]; {
		case field == 0 && value != userDefined:
			k.codes[key] = value
		case field == inNumbers && value < len(t.Numbers):
			k.numbers[key] = t.Numbers[value]
		case field == inText && value+count <= len(t.Text):
			k.texts[key] = strings.TrimSuffix(t.Text[value:value+count], "|")
		}
	}
	return k
}

func (k keys) system() System {
	_, spelt, isEsris := strings.Cut(k.texts[keyProjectedName], "ESRI PE String = ")
	if isEsris && k.codes[keyProjected] == 0 {
		return FromWKT(spelt)
	}
	s, name := FromCode(k.codes[keyProjected]), cmp.Or(k.texts[keyName], k.texts[keyProjectedName])
	if k.codes[keyModel] == modelGeographic {
		s, name = FromCode(k.codes[keyGeographic]), k.texts[keyGeographicName]
		s.inDegrees = cmp.Or(k.codes[keyAngleUnit], unitDegree) == unitDegree
	}
	s.Name, _, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(name, "PCS Name = "), "GCS Name = "), "|")
	s.metres = cmp.Or(unitMetres[k.codes[keyLengthUnit]], k.numbers[keyUnitMetres], s.metres)
	if s.Code != 0 {
		return s
	}
	s.radius, s.onWGS84 = k.numbers[keyRadius], slices.Contains(wgs84Codes, k.codes[keyGeographic]) || k.codes[keyDatum] == datumWGS84
	if i := slices.IndexFunc(methods, func(m method) bool { return slices.Contains(m.keys, k.codes[keyMethod]) }); i >= 0 {
		s.method = methods[i]
	}
	for key := keyFirstParameter; key <= keyLastParameter; key++ {
		s.parameters = append(s.parameters, k.numbers[key])
	}
	for _, base := range []int{utmNorth, utmSouth} {
		if zone := k.codes[keyProjection] - base; 1 <= zone && zone <= utmZones {
			p := utm(zone, base == utmSouth)
			s.method, s.parameters = methods[0], []float64{p.meridian, utmScale, utmEasting, p.northing}
		}
	}
	return s.recognised()
}
