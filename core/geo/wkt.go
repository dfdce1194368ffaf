package geo

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// wktNode matches a keyword, its name, and the number that may follow: UNIT["Meter",1.0.
var wktNode = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\w+)\s*\[\s*"([^"]*)"\s*(?:,\s*"?([-+.\deE]+))?`)
})

// FromWKT reads the well-known text of a .prj file or a GeoPackage, in GDAL's or Esri's spelling.
func FromWKT(text string) System {
	text, _, _ = strings.Cut(text, "VERTCS[") // heights don't matter
	text, _, _ = strings.Cut(text, "VERT_CS[")
	var (
		s          System
		geographic bool
		unit       float64
		depthOfTop = -1
	)
	for _, at := range wktNode().FindAllStringSubmatchIndex(text, -1) {
		keyword, name := strings.ToUpper(text[at[2]:at[3]]), text[at[4]:at[5]]
		number, _ := strconv.ParseFloat(text[max(at[6], 0):max(at[7], 0)], 64) // 0 if there is none
		depth := strings.Count(text[:at[0]], "[") - strings.Count(text[:at[0]], "]")
		switch keyword {
		case "PROJCS", "PROJCRS", "GEOGCS", "GEOGCRS":
			if depthOfTop < 0 {
				s.Name, geographic, depthOfTop = name, strings.HasPrefix(keyword, "GEOG"), depth
			}
		case "DATUM":
			s.datum, s.onWGS84 = name, slices.Contains(wgs84Names, plain(name))
		case "SPHEROID":
			s.radius = number
		case "PROJECTION":
			if i := slices.IndexFunc(methods, func(m method) bool { return strings.Contains(plain(name), m.word) }); i >= 0 {
				s.method = methods[i]
			}
		case "PARAMETER":
			s.parameters = append(s.parameters, number)
		case "UNIT": // the last is that of the coordinates
			unit = number
		case "AUTHORITY", "ID":
			if depth == depthOfTop+1 && strings.EqualFold(name, "EPSG") {
				s.Code = int(number)
			}
		}
	}
	if coded := FromCode(s.Code); coded.known != unknown {
		coded.Name = s.Name
		return coded
	}
	if geographic {
		s.inDegrees = near(unit, degree)
		return s.recognised()
	}
	s.metres = unit
	if strings.Contains(text, "Mercator_Auxiliary_Sphere") && s.onWGS84 && unit == 1 && sameNumbers(s.parameters, nil) {
		s.known = webMercator
	}
	return s.recognised()
}
