package annotation

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/potts/potts/core/geo"
	"github.com/potts/potts/core/outline"
)

// A Layer is shapes with attributes, as a GIS keeps them.
type Layer struct {
	System   geo.System
	Fields   []string // the names of the attributes
	Features []Feature
	Lines    int      // features that were passed over, since they have neither a polygon nor a point
	Files    []string // all that were read

	// mayBePixels is set for GeoJSON that names no system, as QuPath's and a web map's both do not.
	mayBePixels bool
	projections []*Projected // that have been asked for
}

// A Feature is some polygons or points that share their attributes.
type Feature struct {
	Values map[string]string // by field; empty where the file has none

	polygons [][][]point // each as its rings
	points   []point
}

func (f Feature) corners() []point {
	return slices.Concat(slices.Concat(slices.Concat(f.polygons...)...), f.points)
}

func (l *Layer) add(f Feature) {
	if len(f.corners()) == 0 {
		l.Lines++
		return
	}
	l.Features = append(l.Features, f)
}

// IsLayerName reports whether a name has the extension of a format whose coordinates are always on a map.
func IsLayerName(name string) bool {
	return slices.Contains([]string{".shp", ".gpkg"}, strings.ToLower(path.Ext(name)))
}

// ReadLayer reads a shapefile, GeoJSON, or the named table of a GeoPackage. The name may be empty if there is only one.
func ReadLayer(file, table string) (l *Layer, err error) {
	switch strings.ToLower(path.Ext(file)) {
	case ".shp":
		l, err = readShapefile(file)
	case ".gpkg":
		l, err = readGeoPackage(file, table)
	default:
		l, err = readGeoJSON(file)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", file, err)
	}
	return l, nil
}

// Field returns the field of that name, in any case. Given no name, it returns the first of the usual ones for a class.
func (l *Layer) Field(name string) (field string, found bool) {
	for _, wanted := range fieldsToTry(name) {
		if at := slices.IndexFunc(l.Fields, func(field string) bool { return strings.EqualFold(field, wanted) }); at >= 0 {
			return l.Fields[at], true
		}
	}
	return "", false
}

// numberText spells a number in one way, so that 3, 3.0 and 3.000 are one class.
func numberText(text string) string {
	if number, err := strconv.ParseFloat(text, 64); err == nil && strings.ContainsAny(text, ".eE") {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return text
}

// ErrNoSystem and ErrOtherSystem say why a layer cannot be put on an image.
var (
	ErrNoSystem    = errors.New("the coordinate system is not stated")
	ErrOtherSystem = errors.New("the coordinate systems differ")
)

// A Projected layer has the coordinates of some images.
type Projected struct {
	system   geo.System
	features []Feature
	bounds   [][2]point // the least and the greatest coordinates of each
}

// Project converts the layer's corners. As in GDAL, the edges between them stay straight. It is not safe for concurrent use.
func (l *Layer) Project(to geo.System) (*Projected, error) {
	if at := slices.IndexFunc(l.projections, func(p *Projected) bool { return p.system.Same(to) }); at >= 0 {
		return l.projections[at], nil
	}
	convert, known := geo.Convert(l.System, to)
	switch {
	case !l.System.IsStated() || !to.IsStated():
		return nil, ErrNoSystem
	case !known:
		return nil, ErrOtherSystem
	}
	p := l.converted(convert)
	p.system, l.projections = to, append(l.projections, p)
	return p, nil
}

func (l *Layer) converted(convert geo.Conversion) *Projected {
	p := &Projected{}
	for _, f := range l.Features {
		f = f.converted(convert)
		p.features, p.bounds = append(p.features, f), append(p.bounds, boundsOf(f.corners()))
	}
	return p
}

func (f Feature) converted(convert geo.Conversion) Feature {
	each := func(points []point) []point {
		points = slices.Clone(points)
		for i, p := range points {
			points[i].x, points[i].y = convert(p.x, p.y)
		}
		return points
	}
	moved := Feature{points: each(f.points), polygons: make([][][]point, len(f.polygons))}
	for i, rings := range f.polygons {
		for _, ring := range rings {
			moved.polygons[i] = append(moved.polygons[i], each(ring))
		}
	}
	return moved
}

// boundsOf has NaN if any point has.
func boundsOf(points []point) [2]point {
	least, most := points[0], points[0]
	for _, p := range points {
		least, most = point{min(least.x, p.x), min(least.y, p.y)}, point{max(most.x, p.x), max(most.y, p.y)}
	}
	return [2]point{least, most}
}

// near lists the features whose bounds meet those of an image. A feature that has no finite bounds is nowhere.
func (p *Projected) near(toMap geo.Conversion, size image.Point) (near []int) {
	width, height := float64(size.X), float64(size.Y)
	own := boundsOf(Feature{points: []point{{0, 0}, {width, 0}, {0, height}, {width, height}}}.converted(toMap).points)
	for i, b := range p.bounds {
		const farthest = 1e12 // of any coordinate on Earth, in any unit
		if b[0].x <= own[1].x && own[0].x <= b[1].x && b[0].y <= own[1].y && own[0].y <= b[1].y && max(b[1].x-b[0].x, b[1].y-b[0].y) < farthest {
			near = append(near, i)
		}
	}
	return near
}

// Meets reports whether the bounds of some feature meet an image.
func (p *Projected) Meets(place *geo.Place, size image.Point) bool {
	return p.near(place.ToMap, size) != nil
}

// IsOnMap reports whether the layer's coordinates are places, and not the pixels of an image that has this place and size.
func (l *Layer) IsOnMap(place *geo.Place, size image.Point) bool {
	if !l.mayBePixels {
		return true
	}
	if projected, err := l.Project(place.System); err == nil && projected.Meets(place, size) {
		return true
	}
	same := func(x, y float64) (float64, float64) { return x, y }
	return l.isSpeck() || l.converted(same).near(same, size) == nil
}

// Draw gives the pixels of an image that each feature has. The features' IDs count from 0 through all the layers.
// A polygon has the pixels whose centres it covers, and a point its own. Small features cover large ones, so that none is lost.
func Draw(layers []*Projected, place *geo.Place, size image.Point) outline.Rows {
	type drawn struct {
		id    int32
		spans []image.Rectangle
		area  float64
	}
	var all []drawn
	first := 0
	for _, layer := range layers {
		for _, i := range layer.near(place.ToMap, size) {
			f, c := layer.features[i], &canvas{width: size.X, height: size.Y, window: image.Rectangle{Max: size}}
			f.converted(place.ToPixels).trace(c)
			all = append(all, drawn{int32(first + i), c.spans, f.area()})
		}
		first += len(layer.features)
	}
	slices.SortStableFunc(all, func(a, b drawn) int { return cmp.Compare(b.area, a.area) })
	rows := make(outline.Rows, size.Y)
	for _, d := range all {
		for _, span := range d.spans {
			rows[span.Min.Y] = append(rows[span.Min.Y], outline.Run{Left: int32(span.Min.X), Right: int32(span.Max.X), ID: d.id})
		}
	}
	rows.Flatten(size.X)
	return rows
}

func (f Feature) trace(c *canvas) {
	for _, rings := range f.polygons {
		c.rings(rings...)
	}
	for _, p := range f.points {
		x := int(math.Floor(p.x))
		c.row(int(math.Floor(p.y)), x, x)
	}
}

// area is that of the largest ring, so that a shape counts as smaller than any that lies around it, on every image alike.
func (f Feature) area() (largest float64) {
	for _, ring := range slices.Concat(f.polygons...) {
		twice := 0.0
		for i := 2; i < len(ring); i++ {
			twice += (ring[i-1].x-ring[0].x)*(ring[i].y-ring[0].y) - (ring[i].x-ring[0].x)*(ring[i-1].y-ring[0].y)
		}
		largest = max(largest, math.Abs(twice)/2)
	}
	return largest
}
