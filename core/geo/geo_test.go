package geo

import (
	"fmt"
	"math"
	"testing"
)

func TestConversionsAgreeWithPROJ(t *testing.T) {
	for _, c := range []struct {
		code                      int
		longitude, latitude, x, y float64
	}{
		{32632, 12.4, 47.8, 754588.978486472, 5299670.48056508},
		{32756, 150.1, -33.9, 231834.273169801, 6245144.63162636},
		{32601, 179.5, 10, 116189.844623573, 1107450.02805899},
		{3857, -93.3, 65.7, -10386108.4910124, 9795217.76359021},
	} {
		there, _ := Convert(LonLat, FromCode(c.code))
		back, _ := Convert(FromCode(c.code), LonLat)
		x, y := there(c.longitude, c.latitude)
		longitude, latitude := back(c.x, c.y)
		const millimetre, centimetreInDegrees = 1e-3, 1e-7
		if !(math.Hypot(x-c.x, y-c.y) < millimetre && math.Hypot(longitude-c.longitude, latitude-c.latitude) < centimetreInDegrees) {
			t.Errorf("%+v: got (%v, %v) and (%v, %v)", c, x, y, longitude, latitude)
		}
	}
	there, _ := Convert(LonLat, FromCode(32632))
	if x, _ := there(-171, 47.8); !math.IsNaN(x) {
		t.Errorf("the far side of the Earth is at x = %v", x)
	}
}

func placeOf(model, key, code int, left, top, side float64) *Place {
	return FromTags(Tags{Scale: []float64{side, side, 0}, Tiepoints: []float64{0, 0, 0, left, top, 0}, Keys: []int{1, 1, 0, 2, keyModel, 0, 1, model, key, 0, 1, code}})
}

func TestPixelsAddUpToTheEarth(t *testing.T) {
	const earth, rows = 510_065_621.724e6, 2000 // the area of WGS 84
	sum := func(p *Place, columns float64) (area float64) {
		for row := range rows {
			area += columns * p.PixelArea(0.5, float64(row)+0.5)
		}
		return area
	}
	const far = 12 * equatorRadius // in Web Mercator, 80 metres from the pole
	for name, area := range map[string]float64{
		"degrees":      sum(placeOf(modelGeographic, keyGeographic, 4326, -180, 90, 180.0/rows), 2*rows),
		"Web Mercator": sum(placeOf(1, keyProjected, 3857, 0, far, 2*far/rows), 2*math.Pi*equatorRadius/(2*far/rows)),
	} {
		if !(math.Abs(area/earth-1) < 1e-6) {
			t.Errorf("%s give %v m²", name, area)
		}
	}
	if area := placeOf(1, keyProjected, 32615, 4e5, 2e6, 30).PixelArea(0, 0); area != 900 || placeOf(1, keyProjected, 3395, 0, 0, 30).HasAreas() {
		t.Errorf("a pixel of 30 m has %v m², or Mercator has areas", area)
	}
}

const zoneOnDatum = `PROJCS["mine",GEOGCS["GCS",DATUM["%s",SPHEROID["S",6378137.0,298.257]],PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]],
	PROJECTION["Transverse_Mercator"],PARAMETER["False_Easting",500000.0],PARAMETER["False_Northing",0.0],PARAMETER["Central_Meridian",-93.0],
	PARAMETER["Scale_Factor",0.9996],PARAMETER["Latitude_Of_Origin",0.0],UNIT["Meter",1.0]]`

func TestSystemsAreTheSameOnlyIfKnownToBe(t *testing.T) {
	for i, c := range []struct {
		a, b System
		same bool
	}{
		{FromWKT(fmt.Sprintf(zoneOnDatum, "D_North_American_1983")), FromCode(32615), true},
		{FromWKT(fmt.Sprintf(zoneOnDatum, "D_North_American_1927")), FromCode(32615), false},
		{FromWKT(fmt.Sprintf(zoneOnDatum, "D_WGS_1984")), FromCode(32715), false},
		{FromWKT(`PROJCS["RGF_1993_Lambert_93"]`), System{Code: 2154, Name: "RGF93 v1 / Lambert-93"}, true},
		{FromWKT(`PROJCS["x",GEOGCS["y",AUTHORITY["EPSG","4326"]]]`), LonLat, false},
		{FromWKT(`PROJCS["British_National_Grid",DATUM["D_OSGB_1936"]]`), System{Code: 27700, Name: "OSGB36 / British National Grid"}, true},
		{FromName("urn:ogc:def:crs:OGC:1.3:CRS84"), FromName("EPSG:4326"), true},
		{System{Name: "unknown"}, System{Name: "unknown"}, false},
		{System{}, System{}, false},
	} {
		if c.a.Same(c.b) != c.same || c.b.Same(c.a) != c.same {
			t.Errorf("case %d: %+v and %+v", i, c.a, c.b)
		}
	}
}

func FuzzSystems(f *testing.F) {
	f.Add(zoneOnDatum, []byte{1, 1, 0, 1, 2, 4, 177, 135, 3, 0, 0, 0})
	f.Fuzz(func(t *testing.T, text string, stored []byte) {
		tags := Tags{Scale: []float64{1, 1}, Tiepoints: make([]float64, 6), Numbers: []float64{1}, Text: text}
		for i := 1; i < len(stored); i += 2 {
			tags.Keys = append(tags.Keys, int(stored[i-1])|int(stored[i])<<8)
		}
		for _, s := range []System{FromWKT(text), FromName(text), FromTags(tags).System} {
			if s.known != unknown && !s.Same(FromCode(s.EPSG())) {
				t.Errorf("%+v is not EPSG:%d", s, s.EPSG())
			}
		}
	})
}
