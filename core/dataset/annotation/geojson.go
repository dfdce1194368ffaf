package annotation

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/potts/potts/core/geo"
)

// Unclassified is the label of a GeoJSON feature that has none.
const Unclassified = "unclassified"

// The properties in which QuPath and other tools keep a feature's label, the surest first.
var labelProperties = []string{"classification", "class", "class_name", "classname", "label", "category", "name"}

func fieldsToTry(attribute string) []string {
	if attribute == "" {
		return labelProperties
	}
	return []string{attribute}
}

// PredictedStart begins the GeoJSON that potts writes.
const PredictedStart = `{"type":"FeatureCollection","generator":"potts",`

// IsPredicted reports whether a file is such GeoJSON, and nobody has edited it.
func IsPredicted(file string) bool {
	return strings.HasSuffix(file, ".geojson") && bytes.HasPrefix(readStart(file), []byte(PredictedStart))
}

// A geoObject is a collection of features, a feature or a geometry.
type geoObject struct {
	Type        string                     `json:"type"`
	Features    []geoObject                `json:"features"`
	Geometry    *geoObject                 `json:"geometry"`
	Geometries  []geoObject                `json:"geometries"`
	Coordinates json.RawMessage            `json:"coordinates"`
	Properties  map[string]json.RawMessage `json:"properties"`
	CRS         *geoObject                 `json:"crs"` // of before RFC 7946, and still written by GDAL
}

// ErrOnMap is what [Read] gives for GeoJSON that is for [ReadLayer].
var ErrOnMap = errors.New("its coordinates are places on a map, not pixels, and the image is no GeoTIFF; " +
	"if a world file or another format holds the image's place, put that into the file with: gdal_translate IMAGE placed.tif")

func readGeoJSON(file string) (*Layer, error) {
	text, err := readText(file)
	if err != nil {
		return nil, err
	}
	l, err := parseFeatures(text, func(value json.RawMessage) string { return labelIn(json.RawMessage(numberText(string(value)))) })
	if err == nil {
		l.Files = []string{file}
	}
	return l, err
}

func parseFeatures(text []byte, spell func(json.RawMessage) string) (*Layer, error) {
	var (
		root geoObject
		err  error
	)
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("[")) { // QuPath can write a bare list of features
		err = json.Unmarshal(text, &root.Features)
		if len(root.Features) > 0 && root.Features[0].Type == "Feature" || len(root.Features) == 0 && err == nil {
			root.Type = "FeatureCollection"
		}
	} else {
		err = json.Unmarshal(text, &root)
	}
	switch {
	case !slices.Contains([]string{"FeatureCollection", "Feature", "GeometryCollection", "Polygon", "MultiPolygon"}, root.Type):
		return nil, ErrUnknownFormat
	case err != nil:
		return nil, explainJSON(err)
	case root.Type != "FeatureCollection":
		root.Features = []geoObject{root}
	}
	l, fields := &Layer{mayBePixels: root.CRS == nil}, map[string]bool{}
	for i, feature := range root.Features {
		f := Feature{Values: map[string]string{}}
		if err := f.addJSON(cmp.Or(feature.Geometry, &feature)); err != nil {
			return nil, fmt.Errorf("feature %d: %w", i+1, err)
		}
		for field, value := range feature.Properties {
			f.Values[field], fields[field] = strings.TrimSpace(spell(value)), true
		}
		l.add(f)
	}
	l.Fields = slices.Sorted(maps.Keys(fields))
	if root.CRS != nil {
		l.System = geo.FromName(labelIn(root.CRS.Properties["name"]))
	} else if !slices.ContainsFunc(l.corners(), func(p point) bool { return math.Abs(p.x) > 180 || math.Abs(p.y) > 90 }) {
		l.System = geo.LonLat
	}
	return l, nil
}

func (l *Layer) corners() (all []point) {
	for _, f := range l.Features {
		all = append(all, f.corners()...)
	}
	return all
}

// parseGeoJSON reads features whose coordinates are pixels from the image's top left corner.
func parseGeoJSON(text []byte, attribute string) (*File, error) {
	l, err := parseFeatures(text, labelIn)
	if err != nil {
		return nil, err
	}
	file := &File{Format: GeoJSON, Sheets: make([]Sheet, 1), PassedOver: l.Lines}
	for _, f := range l.Features {
		if f.polygons == nil {
			file.PassedOver++
			continue
		}
		f.points = nil
		file.Sheets[0].Shapes = append(file.Sheets[0].Shapes, Shape{Label: f.label(l.Fields, attribute), trace: func(c *canvas) error {
			f.trace(c)
			return nil
		}})
	}
	if len(l.Features) > 0 && (!l.mayBePixels || l.isSpeck() || slices.ContainsFunc(l.corners(), point.isFar)) {
		return nil, ErrOnMap
	}
	if slices.Equal(file.listLabels().Labels, []string{Unclassified}) && len(l.Fields) > 0 {
		file.Attributes = l.Fields
	}
	return file, nil
}

// isSpeck recognises longitudes and latitudes: as pixels, all the shapes together would be a speck.
func (l *Layer) isSpeck() bool {
	const speck = 2
	all := l.corners()
	return l.System.IsStated() && slices.ContainsFunc(l.Features, func(f Feature) bool { return f.polygons != nil }) &&
		!slices.ContainsFunc(all, func(p point) bool { return max(p.x-all[0].x, all[0].x-p.x, p.y-all[0].y, all[0].y-p.y) >= speck }) &&
		slices.ContainsFunc(all, func(p point) bool { return p.x != float64(int(p.x)) })
}

// addJSON adds the polygons and points of a geometry.
func (f *Feature) addJSON(g *geoObject) (err error) {
	// Each kind is read into its own depth of a list of polygons.
	positions := [][][][]float64{{{nil}}}
	into := map[string]any{"Point": &positions[0][0][0], "MultiPoint": &positions[0][0], "Polygon": &positions[0], "MultiPolygon": &positions}[g.Type]
	for i := 0; i < len(g.Geometries) && err == nil; i++ {
		err = f.addJSON(&g.Geometries[i])
	}
	if into == nil {
		return err
	}
	if json.Unmarshal(g.Coordinates, into) != nil {
		return fmt.Errorf("its coordinates are not those of a %s", g.Type)
	}
	for _, polygon := range positions {
		rings := make([][]point, len(polygon))
		for i, ring := range polygon {
			for _, position := range ring {
				if len(position) >= 2 {
					rings[i] = append(rings[i], point{position[0], position[1]})
				} else if g.Type != "Point" { // which may be empty
					return errors.New("one of its points lacks x or y")
				}
			}
		}
		if strings.HasSuffix(g.Type, "Point") {
			f.points = append(f.points, rings[0]...)
		} else {
			f.polygons = append(f.polygons, rings)
		}
	}
	return nil
}

func (f Feature) label(fields []string, attribute string) string {
	for _, wanted := range fieldsToTry(attribute) {
		for _, field := range fields {
			if strings.EqualFold(field, wanted) && f.Values[field] != "" {
				return f.Values[field]
			}
		}
	}
	return Unclassified
}

// labelIn reads text, a number, or a QuPath classification.
func labelIn(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) == nil {
		return text
	}
	var classification struct {
		Name  string
		Names []string // of a derived class, such as Tumor: Positive
	}
	if json.Unmarshal(value, &classification) == nil {
		return cmp.Or(classification.Name, strings.Join(classification.Names, ": "))
	}
	return string(value)
}
