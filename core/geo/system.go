package geo

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A System is a coordinate reference system, as far as a file states it. The zero System is an unknown one.
type System struct {
	Code int    // in the EPSG register; 0 if the file gives none
	Name string // may be empty

	known     projection
	inDegrees bool    // coordinates are longitude and latitude
	metres    float64 // in a unit of the coordinates, if they are lengths

	// What a file gives that spells the system out.
	datum      string // its name
	method     method
	parameters []float64
	radius     float64 // of the equator
	onWGS84    bool    // or on a datum within about two metres of it, which GDAL also takes for the same
}

// A method is a family of projections.
type method struct {
	word     string // that its names have in WKT
	keys     []int  // its numbers in a GeoTIFF
	inflates bool   // areas grow without bound away from the equator
}

// methods are tried in order, since "transversemercator" has "mercator" in it.
var methods = []method{
	{"transversemercator", []int{1}, false}, {"obliquemercator", []int{3, 9815}, false}, {"mercator", []int{7}, true},
	{"lambertconformal", []int{8, 9}, false}, {"lambertazimuthal", []int{10}, false}, {"albers", []int{11}, false},
	{"stereographic", []int{14, 15, 16}, false}, {"equirectangular", []int{17}, true}, {"miller", []int{20}, true},
	{"sinusoidal", []int{24}, false},
}

// inflatingCodes are the Mercator and equirectangular systems of whole oceans and of the world.
var inflatingCodes = []int{3395, 3832, 3994, 4087, 4088, 32662, 32663}

func (s System) inflatesAreas() bool {
	return s.method.inflates || slices.Contains(inflatingCodes, s.Code)
}

// The datums that count as WGS 84: itself, ETRS89, NAD83, GDA94, GDA2020 and SIRGAS 2000.
var (
	wgs84Codes = []int{4326, 4979, 4258, 4269, 4283, 7844, 4674}
	wgs84Names = []string{"wgs84", "worldgeodeticsystem84", "etrs89", "europeanterrestrialreferencesystem89", "northamerican83", "northamericandatum83",
		"gda94", "gda20", "geocentricdatumofaustralia94", "geocentricdatumofaustralia20", "sirgas00"}
)

var webMercatorCodes = []int{3857, 3785, 900913, 102100}

// utmCodes are runs of zones on those datums. A zone's code is its number plus the base.
var utmCodes = []struct {
	base, first, last int
	south             bool
}{
	{32600, 1, 60, false}, {32700, 1, 60, true}, {25800, 28, 38, false}, {26900, 1, 23, false},
	{28300, 48, 58, true}, {7800, 46, 59, true}, {31954, 11, 22, false}, {31960, 17, 25, true},
}

// LonLat is longitude and latitude on WGS 84.
var LonLat = FromCode(wgs84Codes[0])

// FromCode is the system with a code of the EPSG register.
func FromCode(code int) System {
	s := System{Code: code}
	switch {
	case slices.Contains(wgs84Codes, code):
		s.known, s.inDegrees = lonLat, true
	case slices.Contains(webMercatorCodes, code):
		s.Code, s.known, s.metres = webMercatorCodes[0], webMercator, 1
	}
	for _, run := range utmCodes {
		if zone := code - run.base; run.first <= zone && zone <= run.last {
			s.known, s.metres = utm(zone, run.south), 1
		}
	}
	return s
}

// FromName reads a name such as EPSG:32615 or urn:ogc:def:crs:OGC:1.3:CRS84.
func FromName(name string) System {
	last := name[strings.LastIndexAny(name, ":/")+1:]
	if code, err := strconv.Atoi(last); err == nil && strings.Contains(strings.ToUpper(name), "EPSG") {
		return FromCode(code)
	}
	if strings.HasPrefix(last, "CRS84") {
		return LonLat
	}
	return System{Name: name}
}

// recognised gives a system that is spelt out its projection, if it is one of those that are converted.
func (s System) recognised() System {
	if s.inDegrees && s.onWGS84 {
		s.known = lonLat
	}
	if !s.onWGS84 || s.metres != 1 || s.method.word != methods[0].word {
		return s
	}
	for zone := 1; zone <= utmZones; zone++ {
		for _, south := range []bool{false, true} {
			if p := utm(zone, south); sameNumbers(s.parameters, []float64{p.meridian, utmScale, utmEasting, p.northing}) {
				s.known = p
			}
		}
	}
	return s
}

// EPSG is the system's code, or else that of a system that is the same. It is 0 if none is known.
func (s System) EPSG() int {
	if s.Code != 0 || s.known == unknown {
		return s.Code
	}
	codes := []int{LonLat.Code, webMercatorCodes[0]}
	for zone := 1; zone <= utmZones; zone++ {
		codes = append(codes, utmCodes[0].base+zone, utmCodes[1].base+zone)
	}
	return codes[slices.IndexFunc(codes, func(code int) bool { return FromCode(code).known == s.known })]
}

// IsStated reports whether the file says anything of its system.
func (s System) IsStated() bool {
	return s.Code != 0 || s.Name != "" || s.inDegrees || s.method.word != ""
}

// Same reports whether coordinates are known to mean the same in both systems.
func (s System) Same(other System) bool {
	switch {
	case s.known != unknown && other.known != unknown:
		return s.known == other.known
	case s.Code != 0 && other.Code != 0:
		return s.Code == other.Code
	case s.method.word != "" && other.method.word != "":
		sameDatum := s.onWGS84 == other.onWGS84 && (s.onWGS84 || near(s.radius, other.radius))
		return s.method.word == other.method.word && sameDatum && near(s.metres, other.metres) && sameNumbers(s.parameters, other.parameters)
	case s.known != other.known: // one is only named like a projection that it is not
		return false
	}
	// Esri leaves the datum out of some names, such as British_National_Grid.
	name, otherName := plain(s.Name), plain(other.Name)
	return (name == otherName || plain(s.datum)+name == otherName || name == plain(other.datum)+otherName) &&
		!slices.Contains([]string{"", "unknown", "unnamed", "custom"}, min(name, otherName))
}

func near(a, b float64) bool {
	const digits = 1e-8 // that programs keep, at the least
	return math.Abs(a-b) <= digits*math.Abs(a)
}

// sameNumbers compares parameters without their names, on which no two formats agree.
// Formats also differ in which they repeat, and in whether they write a 0 or a scale of 1.
func sameNumbers(a, b []float64) bool {
	telling := func(numbers []float64) []float64 {
		return slices.CompactFunc(slices.DeleteFunc(slices.Sorted(slices.Values(numbers)), func(n float64) bool { return n == 0 || n == 1 }), near)
	}
	return slices.EqualFunc(telling(a), telling(b), near)
}

// plain drops that in which Esri's names differ from the register's, as D_WGS_1984 does from WGS 84.
func plain(name string) string {
	var kept string
	for word := range strings.FieldsFuncSeq(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if letters := strings.TrimRightFunc(word, unicode.IsDigit); len(word)-len(letters) == len("1984") {
			word = letters + word[len(word)-2:]
		}
		if word != "d" && word != "gcs" && word != "v1" {
			kept += word
		}
	}
	return kept
}

// String names the system for people.
func (s System) String() string {
	switch {
	case s.Code == 0:
		return cmp.Or(s.Name, "a system without a name")
	case s.Name == "":
		return fmt.Sprintf("EPSG:%d", s.Code)
	}
	return fmt.Sprintf("EPSG:%d (%s)", s.Code, s.Name)
}
