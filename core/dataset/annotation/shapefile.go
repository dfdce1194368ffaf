package annotation

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/potts/potts/core/geo"
)

// The layout of a shapefile, from Esri's technical description of 1998.
const (
	shpSignature  = "\x00\x00\x27\x0a"
	shpHeaderSize = 100
	shpRecordHead = 8 // also the size of an entry of the index
	shpBoxSize    = 32
	shpPointSize  = 16

	// With 10 added a type also has heights, and with 20 measures. Both follow all that is read.
	shpPoint, shpPolygon, shpMultiPoint = 1, 5, 8
	shpMultiPatch                       = 31
)

var errShapefileDamaged = errors.New("it is cut short or damaged; export the layer again")

// readShapefile reads the shapes, their index, their attributes, and the files that name their system and encoding.
func readShapefile(file string) (*Layer, error) {
	l, parts := &Layer{}, map[string][]byte{}
	for _, extension := range []string{".shp", ".shx", ".dbf", ".prj", ".cpg"} {
		part := strings.TrimSuffix(file, filepath.Ext(file)) + extension
		if _, err := os.Stat(part); err != nil {
			part = strings.TrimSuffix(part, extension) + strings.ToUpper(extension)
		}
		content, err := readBytes(part)
		switch {
		case err == nil:
			l.Files, parts[extension] = append(l.Files, part), content
		case !errors.Is(err, fs.ErrNotExist):
			return nil, err
		case extension != ".prj" && extension != ".cpg":
			return nil, fmt.Errorf("its %s file is missing; a shapefile is several files of one name, so copy them all", extension)
		}
	}
	l.System = geo.FromWKT(string(parts[".prj"]))
	return l, l.parseShapefile(parts[".shp"], parts[".shx"], parts[".dbf"], string(parts[".cpg"]))
}

// parseShapefile follows the index, since a layer that was edited in place keeps its old shapes among the new.
func (l *Layer) parseShapefile(shapes, index, attributes []byte, codePage string) error {
	if !strings.HasPrefix(string(shapes[:min(len(shapes), len(shpSignature))]), shpSignature) || len(index) < shpHeaderSize {
		return errShapefileDamaged
	}
	fields, records, err := parseDBF(attributes, codePage)
	if err != nil {
		return err
	}
	index = index[shpHeaderSize:]
	if len(index) != len(records)*shpRecordHead {
		return fmt.Errorf("it has %d shapes, but attributes for %d; export the layer again", len(index)/shpRecordHead, len(records))
	}
	l.Fields = fields
	for i, values := range records {
		const word = 2
		entry := index[i*shpRecordHead:]
		start, size := word*int(binary.BigEndian.Uint32(entry))+shpRecordHead, word*int(binary.BigEndian.Uint32(entry[4:]))
		if values == nil {
			continue
		}
		if start+size > len(shapes) {
			return errShapefileDamaged
		}
		f, err := parseShape(shapes[start:][:size])
		if err != nil {
			return fmt.Errorf("shape %d: %w", i+1, err)
		}
		f.Values = values
		l.add(f)
	}
	return nil
}

// A shapeRecord is read from its start. Past its end it gives nothing, and remembers that.
type shapeRecord struct {
	rest  []byte
	short bool
}

func (r *shapeRecord) take(size int) []byte {
	if size > len(r.rest) {
		r.short = true
		return nil
	}
	taken := r.rest[:size]
	r.rest = r.rest[size:]
	return taken
}

func (r *shapeRecord) numbers(count int) (numbers []int) {
	for stored := range slices.Chunk(r.take(4*count), 4) {
		numbers = append(numbers, int(binary.LittleEndian.Uint32(stored)))
	}
	return numbers
}

func (r *shapeRecord) number() int { return append(r.numbers(1), 0)[0] }

func (r *shapeRecord) points(count int) (points []point) {
	for stored := range slices.Chunk(r.take(shpPointSize*count), shpPointSize) {
		points = append(points, point{math.Float64frombits(binary.LittleEndian.Uint64(stored)), math.Float64frombits(binary.LittleEndian.Uint64(stored[8:]))})
	}
	return points
}

// parseShape takes all the rings for one polygon. The format does not say which outline a hole is in, and drawing need not know.
func parseShape(content []byte) (f Feature, err error) {
	r := &shapeRecord{rest: content}
	switch kind := r.number(); {
	case kind == shpMultiPatch:
	case kind%10 == shpPoint:
		f.points = r.points(1)
	case kind%10 == shpMultiPoint:
		r.take(shpBoxSize)
		f.points = r.points(r.number())
	case kind%10 == shpPolygon:
		r.take(shpBoxSize)
		rings, count := r.number(), r.number()
		starts, corners := append(r.numbers(rings), count), r.points(count)
		if r.short || !slices.IsSorted(starts) {
			return f, errShapefileDamaged
		}
		f.polygons = make([][][]point, 1)
		for i := range rings {
			f.polygons[0] = append(f.polygons[0], corners[starts[i]:starts[i+1]])
		}
	}
	if r.short {
		return f, errShapefileDamaged
	}
	return f, nil
}
