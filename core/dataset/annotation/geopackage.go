package annotation

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/twpayne/go-geom"
	"github.com/twpayne/go-geom/encoding/wkb"
	"github.com/twpayne/go-geom/encoding/wkbcommon"
	_ "modernc.org/sqlite" // a GeoPackage is an SQLite database

	"github.com/potts/potts/core/geo"
	"github.com/potts/potts/internal/phrase"
	"github.com/potts/potts/internal/suggest"
)

func init() {
	// A damaged count must not ask for all memory.
	const mostParts, mostCoordinates = 1 << 22, 1 << 26
	wkbcommon.MaxGeometryElements = [4]int{0, mostCoordinates, mostParts, mostParts}
}

// A geoPackage is a file of OGC 12-128.
type geoPackage struct {
	*sql.DB
	files []string
}

// openGeoPackage writes nothing. While QGIS has the file open, the edits that were saved lie in a log beside it, which is then read too.
func openGeoPackage(file string) (geoPackage, error) {
	absolute, err := filepath.Abs(file)
	if err != nil {
		return geoPackage{}, err
	}
	g := geoPackage{files: []string{file}}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"), RawQuery: "mode=ro&immutable=1"}
	if log, err := os.Stat(file + "-wal"); err == nil && log.Size() > 0 {
		g.files, address.RawQuery = append(g.files, file+"-wal"), "mode=ro"
	}
	g.DB, err = sql.Open("sqlite", address.String())
	return g, err
}

// table returns the columns and the rows of a query, as text. NULL is empty.
func (g geoPackage) table(query string, args ...any) (columns []string, table [][]string, err error) {
	rows, err := g.Query(query, args...)
	if err != nil {
		return nil, nil, fmt.Errorf("it is no GeoPackage of shapes, or it is damaged (%w)", err)
	}
	defer func() { _ = rows.Close() }() // Err tells of any failure
	columns, err = rows.Columns()
	for err == nil && rows.Next() {
		cells, places := make([]sql.NullString, len(columns)), make([]any, len(columns))
		for i := range cells {
			places[i] = &cells[i]
		}
		err = rows.Scan(places...)
		row := make([]string, len(cells))
		for i, cell := range cells {
			row[i] = cell.String
		}
		table = append(table, row)
	}
	return columns, table, cmp.Or(err, rows.Err())
}

// A featureTable is one layer of a GeoPackage.
type featureTable struct {
	name, geometryColumn string
	system               geo.System
}

func (g geoPackage) featureTables() (tables []featureTable, err error) {
	_, rows, err := g.table(`SELECT table_name, column_name, organization, organization_coordsys_id, definition
		FROM gpkg_geometry_columns LEFT JOIN gpkg_spatial_ref_sys USING (srs_id) ORDER BY table_name`)
	for _, row := range rows {
		name, column, register, code, definition := row[0], row[1], row[2], row[3], row[4]
		system := geo.FromWKT(definition)
		if coded := geo.FromName(register + ":" + code); coded.Code > 0 {
			coded.Name = system.Name
			system = coded
		} else if strings.HasPrefix(system.Name, "Undefined") { // GDAL's stand-ins
			system = geo.System{}
		}
		tables = append(tables, featureTable{name, column, system})
	}
	return tables, err
}

// LayerNames lists the layers of a GeoPackage that has several. For any other file it gives one empty name.
func LayerNames(file string) (names []string) {
	if g, err := openGeoPackage(file); err == nil && strings.EqualFold(filepath.Ext(file), ".gpkg") {
		defer func() { _ = g.Close() }() // it was only read
		tables, _ := g.featureTables()   // reading the layer says what is wrong
		names = namesOf(tables)
	}
	if len(names) < 2 {
		return []string{""}
	}
	return names
}

func namesOf(tables []featureTable) (names []string) {
	for _, table := range tables {
		names = append(names, table.name)
	}
	return names
}

func readGeoPackage(file, name string) (*Layer, error) {
	g, err := openGeoPackage(file)
	if err != nil {
		return nil, err
	}
	defer func() { _ = g.Close() }() // it was only read
	tables, err := g.featureTables()
	switch names := namesOf(tables); {
	case err != nil:
		return nil, err
	case len(tables) == 0:
		return nil, errors.New("it has no layer of shapes")
	case name == "" && len(tables) == 1:
		return g.read(tables[0])
	case name == "":
		return nil, fmt.Errorf("it has several layers (%s); name one in the dataset file, as in `layer: %s`", phrase.Some(names), names[0])
	case slices.Contains(names, name):
		return g.read(tables[slices.Index(names, name)])
	default:
		return nil, fmt.Errorf("it has no layer %q; %s", name, suggest.Hint(name, names))
	}
}

func (g geoPackage) read(table featureTable) (*Layer, error) {
	columns, rows, err := g.table(`SELECT * FROM "` + strings.ReplaceAll(table.name, `"`, `""`) + `"`)
	if err != nil {
		return nil, err
	}
	geometry := slices.IndexFunc(columns, func(column string) bool { return strings.EqualFold(column, table.geometryColumn) })
	if geometry < 0 {
		return nil, fmt.Errorf("its layer %s has lost its shapes; export it again", table.name)
	}
	l := &Layer{System: table.system, Files: g.files, Fields: slices.Delete(slices.Clone(columns), geometry, geometry+1)}
	for i, row := range rows {
		f := Feature{Values: map[string]string{}}
		if err := f.addPackaged([]byte(row[geometry])); err != nil {
			return nil, fmt.Errorf("feature %d: %w", i+1, err)
		}
		for field, value := range slices.Delete(row, geometry, geometry+1) {
			f.Values[l.Fields[field]] = strings.TrimSpace(value)
		}
		l.add(f)
	}
	return l, nil
}

var errGeometryDamaged = errors.New("its shape is damaged; export the layer again")

// addPackaged reads well-known binary behind a GeoPackage's own header.
func (f *Feature) addPackaged(stored []byte) error {
	const headerSize, flagsAt, flagEmpty = 8, 3, 1 << 4
	envelopeSizes := [8]int{0, 32, 48, 48, 64}
	if len(stored) <= headerSize || stored[flagsAt]&flagEmpty != 0 {
		return nil
	}
	start := headerSize + envelopeSizes[stored[flagsAt]>>1&7]
	shape, err := wkb.Unmarshal(stored[min(start, len(stored)):])
	if _, unsupported := errors.AsType[wkbcommon.ErrUnsupportedType](err); unsupported {
		return errors.New("it is a curve or a surface; make polygons of them with: ogr2ogr -nlt CONVERT_TO_LINEAR straight.gpkg THIS-FILE")
	} else if err != nil {
		return errGeometryDamaged
	}
	f.addGeometry(shape)
	return nil
}

func (f *Feature) addGeometry(shape geom.T) {
	switch shape := shape.(type) {
	case *geom.Point, *geom.MultiPoint:
		f.points = append(f.points, pointsOf(shape)...)
	case *geom.Polygon:
		var rings [][]point
		for i := range shape.NumLinearRings() {
			rings = append(rings, pointsOf(shape.LinearRing(i)))
		}
		f.polygons = append(f.polygons, rings)
	case *geom.MultiPolygon:
		for i := range shape.NumPolygons() {
			f.addGeometry(shape.Polygon(i))
		}
	case *geom.GeometryCollection:
		for _, part := range shape.Geoms() {
			f.addGeometry(part)
		}
	}
}

func pointsOf(shape geom.T) (points []point) {
	for coordinates := range slices.Chunk(shape.FlatCoords(), shape.Stride()) {
		points = append(points, point{coordinates[0], coordinates[1]})
	}
	return points
}
