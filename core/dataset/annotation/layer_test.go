package annotation

import (
	"encoding/binary"
	"image"
	"reflect"
	"slices"
	"testing"

	"github.com/potts/potts/core/geo"
	"github.com/potts/potts/core/outline"
)

// twoPoints is a shapefile whose first point is deleted. Its text is Western European, and it has no .cpg.
func twoPoints() (shapes, index, attributes []byte) {
	shapes, index = append([]byte(shpSignature), make([]byte, shpHeaderSize-len(shpSignature))...), make([]byte, shpHeaderSize)
	for _, x := range []float64{0.5, 2.5} {
		index, _ = binary.Append(index, binary.BigEndian, []int32{int32(len(shapes) / 2), 10})
		shapes, _ = binary.Append(append(shapes, make([]byte, shpRecordHead)...), binary.LittleEndian, struct {
			Kind int32
			X, Y float64
		}{shpPoint, x, -1.5})
	}
	block := func(start string) []byte { return append([]byte(start), make([]byte, dbfBlockSize-len(start))...) }
	attributes = slices.Concat(block("\x03\x00\x00\x00\x02\x00\x00\x00\x61\x00\x0a"), block("kind\x00\x00\x00\x00\x00\x00\x00C\x00\x00\x00\x00\x05"),
		block("code\x00\x00\x00\x00\x00\x00\x00N\x00\x00\x00\x00\x04"), []byte("\r*gone 1.00 for\xeat3.00"))
	return shapes, index, attributes
}

func drawSmall(l *Layer) outline.Rows {
	place := geo.FromTags(geo.Tags{Scale: []float64{1, 1}, Tiepoints: make([]float64, 6)})
	return Draw([]*Projected{l.converted(func(x, y float64) (float64, float64) { return x, y })}, place, image.Pt(4, 2))
}

func TestAPointLabelsItsPixelAndADeletedOneNone(t *testing.T) {
	var l Layer
	shapes, index, attributes := twoPoints()
	if err := l.parseShapefile(shapes, index, attributes, ""); err != nil {
		t.Fatal(err)
	}
	rows := drawSmall(&l)
	if !reflect.DeepEqual(rows, outline.Rows{nil, {{Left: 2, Right: 3}}}) || !reflect.DeepEqual(l.Features[0].Values, map[string]string{"kind": "forêt", "code": "3"}) {
		t.Errorf("got %v from %v", rows, l.Features)
	}
}

func FuzzShapefile(f *testing.F) {
	shapes, index, attributes := twoPoints()
	f.Add(shapes, index, attributes)
	// The last point becomes a triangle.
	const pointSize = 4 + shpPointSize
	triangle, _ := binary.Append(nil, binary.LittleEndian, struct {
		Kind                int32
		Box                 [4]float64
		Rings, Count, Start int32
		Corners             [6]float64
	}{Kind: shpPolygon, Rings: 1, Count: 3, Corners: [6]float64{0, 0, 4, 0, 0, -2}})
	f.Add(slices.Concat(shapes[:len(shapes)-pointSize], triangle), binary.BigEndian.AppendUint32(slices.Clone(index[:len(index)-4]), uint32(len(triangle)/2)), attributes)
	f.Fuzz(func(_ *testing.T, shapes, index, attributes []byte) {
		var l Layer
		if l.parseShapefile(shapes, index, attributes, "") == nil {
			drawSmall(&l)
		}
	})
}
