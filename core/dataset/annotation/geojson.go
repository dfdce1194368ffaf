package annotation

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Unclassified is the label of a GeoJSON feature that has none.
const Unclassified = "unclassified"

// The properties in which QuPath and other tools keep a feature's label, the surest first.
var labelProperties = []string{"classification", "class", "class_name", "classname", "label", "category", "name"}

// A geoObject is a collection of features, a feature or a geometry.
type geoObject struct {
	Type        string                     `json:"type"`
	Features    []geoObject                `json:"features"`
	Geometry    *geoObject                 `json:"geometry"`
	Geometries  []geoObject                `json:"geometries"`
	Coordinates json.RawMessage            `json:"coordinates"`
	Properties  map[string]json.RawMessage `json:"properties"`
	CRS         *struct{}                  `json:"crs"`
}

var errOnMap = errors.New("its coordinates are places on a map, not pixels; " +
	"turn it into a mask with the image's size and extent, as gdal_rasterize or Rasterize in QGIS does")

// parseGeoJSON reads features whose coordinates are pixels from the image's top left corner.
func parseGeoJSON(text []byte, attribute string) (*File, error) {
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
	file := &File{Format: GeoJSON, Sheets: make([]Sheet, 1)}
	var all []point
	for i, feature := range root.Features {
		polygons, err := cmp.Or(feature.Geometry, &feature).polygons()
		if err != nil {
			return nil, fmt.Errorf("feature %d: %w", i+1, err)
		}
		if polygons == nil {
			file.PassedOver++
			continue
		}
		all = append(all, slices.Concat(slices.Concat(polygons...)...)...)
		file.Sheets[0].Shapes = append(file.Sheets[0].Shapes, Shape{Label: feature.label(attribute), trace: func(c *canvas) error {
			for _, rings := range polygons {
				c.rings(rings...)
			}
			return nil
		}})
	}
	if len(all) > 0 && (root.CRS != nil || inDegrees(all)) {
		return nil, errOnMap
	}
	if slices.Equal(file.listLabels().Labels, []string{Unclassified}) {
		file.Attributes = slices.Sorted(maps.Keys(root.Features[0].Properties))
	}
	return file, nil
}

// inDegrees recognises longitudes and latitudes: as pixels, all the shapes together would be a speck.
func inDegrees(all []point) bool {
	const speck = 2
	return !slices.ContainsFunc(all, func(p point) bool { return max(p.x-all[0].x, all[0].x-p.x, p.y-all[0].y, all[0].y-p.y) >= speck }) &&
		slices.ContainsFunc(all, func(p point) bool { return p.x != float64(int(p.x)) })
}

// polygons lists the rings of each polygon in a geometry.
func (g *geoObject) polygons() (polygons [][][]point, err error) {
	var positions [][][][]float64
	switch g.Type {
	case "Polygon":
		positions = make([][][][]float64, 1)
		err = json.Unmarshal(g.Coordinates, &positions[0])
	case "MultiPolygon":
		err = json.Unmarshal(g.Coordinates, &positions)
	}
	if err != nil {
		return nil, fmt.Errorf("its coordinates are not those of a %s", g.Type)
	}
	for _, polygon := range positions {
		rings := make([][]point, len(polygon))
		for i, ring := range polygon {
			var coordinates []float64
			for _, position := range ring {
				if len(position) < 2 {
					return nil, errors.New("one of its points lacks x or y")
				}
				coordinates = append(coordinates, position[:2]...)
			}
			rings[i], err = points(coordinates)
			if err != nil {
				return nil, errOnMap
			}
		}
		polygons = append(polygons, rings)
	}
	for _, part := range g.Geometries {
		more, err := part.polygons()
		if err != nil {
			return nil, err
		}
		polygons = append(polygons, more...)
	}
	return polygons, nil
}

func (g *geoObject) label(attribute string) string {
	wanted := labelProperties
	if attribute != "" {
		wanted = []string{attribute}
	}
	names := slices.Sorted(maps.Keys(g.Properties))
	for _, property := range wanted {
		at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, property) })
		if at < 0 {
			continue
		}
		if label := strings.TrimSpace(labelIn(g.Properties[names[at]])); label != "" {
			return label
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
