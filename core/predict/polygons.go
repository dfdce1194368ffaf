package predict

import (
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/dataset/annotation"
	"github.com/potts/potts/core/geo"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/core/outline"
	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/sdk/raster"
)

var polygonsExtra = extra{
	suffix: ".geojson",
	wanted: func(x Extras, _ *dataset.Example) bool { return x.Polygons },
	open:   openPolygons,
	isOwn:  startsWith(annotation.PredictedStart),
}

// A polygonSink keeps an image's labels as runs, and traces them when all are there. So no polygon shows the tiles.
type polygonSink struct {
	path    string
	classes []dataset.Class
	place   *geo.Place // nil if coordinates are pixels
	header  string

	mu   sync.Mutex
	rows outline.Rows
}

func openPolygons(o Options, e *dataset.Example, path string) (sink, error) {
	s := &polygonSink{path: path, classes: o.Model.Classes, place: e.Place, header: annotation.PredictedStart, rows: make(outline.Rows, e.Height)}
	switch {
	case e.IsVolume():
		return nil, errors.New("a volume has no polygons; leave out --polygons")
	case e.Place == nil:
	case !e.Place.System.IsStated():
		s.place = nil
	case e.Place.System.EPSG() == 0:
		return nil, fmt.Errorf("GeoJSON cannot name its coordinate system, %s, which has no EPSG code; "+
			"leave out --polygons, and make them from the map with: gdal_polygonize.py MAP.tif polygons.gpkg", e.Place.System)
	case e.Place.System.EPSG() != geo.LonLat.Code: // which GeoJSON has by default
		s.header += fmt.Sprintf(`"crs":{"type":"name","properties":{"name":"urn:ogc:def:crs:EPSG::%d"}},`, e.Place.System.EPSG())
	}
	return s, nil
}

func (s *polygonSink) add(tile infer.Tile, labels raster.Mask) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	runs := 0
	for y, row := range s.rows[labels.Y:][:labels.Height] {
		s.rows[labels.Y+y] = outline.AppendRuns(row, labels.Labels[y*labels.Width:][:labels.Width], labels.X, raster.Ignored)
		runs += len(s.rows[labels.Y+y]) - len(row)
	}
	return tile.Hold(runs * outline.BytesPerRun)
}

func (*polygonSink) discard() {}

func (s *polygonSink) commit(infer.Labelled) error {
	s.rows.Join()
	numbers := mapLegend(s.classes, nil).Numbers
	return atomicfile.Write(s.path, func(file io.Writer) error {
		text, separator := []byte(s.header+`"features":[`), "\n"
		for region := range s.rows.Regions() {
			if class := s.classes[region.ID]; !strings.EqualFold(class.Name, "background") {
				text = s.appendFeature(append(text, separator...), region, class, numbers[region.ID])
				if _, err := file.Write(text); err != nil {
					return err
				}
				text, separator = text[:0], ",\n"
			}
		}
		_, err := file.Write(append(text, "\n]}\n"...))
		return err
	})
}

// appendFeature gives the class as plain attributes for a GIS. In pixel coordinates it also gives it as QuPath wants it.
func (s *polygonSink) appendFeature(text []byte, region outline.Region, class dataset.Class, value uint16) []byte {
	name, _ := json.Marshal(class.Name) // text always can be
	pixels, metres := 0, 0.0
	for _, span := range region.Spans {
		pixels += int(span.Right - span.Left)
		if s.place != nil {
			metres += float64(span.Right-span.Left) * s.place.PixelArea(float64(span.Left+span.Right)/2, float64(span.Y)+0.5)
		}
	}
	text = fmt.Appendf(text, `{"type":"Feature","properties":{"class":%s,"value":%d,"pixels":%d`, name, value, pixels)
	if metres > 0 {
		text = fmt.Appendf(text, `,"hectares":%s`, hectaresText(int64(math.Round(metres*squareCentimetresPerMetre))))
	}
	if c := class.Colour; s.place == nil {
		text = fmt.Appendf(text, `,"objectType":"annotation","classification":{"name":%s,"color":[%d,%d,%d]}`, name, c.R, c.G, c.B)
	}
	text = append(text, `},"geometry":{"type":"Polygon","coordinates":[`...)
	for _, ring := range region.Rings() {
		text = append(s.appendRing(text, ring), ',')
	}
	return append(text[:len(text)-1], "]}}"...)
}

// appendRing closes a ring, and makes an outline run anticlockwise with y going up, as RFC 7946 asks.
func (s *polygonSink) appendRing(text []byte, ring []image.Point) []byte {
	const digits = 15 // all that a float holds, without the noise of its last bits
	ring = append(ring, ring[0])
	if s.place == nil || !s.place.RowsGoDown() {
		slices.Reverse(ring)
	}
	text = append(text, '[')
	for _, corner := range ring {
		x, y := float64(corner.X), float64(corner.Y)
		if s.place != nil {
			x, y = s.place.ToMap(x, y)
		}
		text = strconv.AppendFloat(append(text, '['), x, 'g', digits, 64)
		text = append(strconv.AppendFloat(append(text, ','), y, 'g', digits, 64), "],"...)
	}
	return append(text[:len(text)-1], ']')
}
