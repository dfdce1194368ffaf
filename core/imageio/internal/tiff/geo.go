package tiff

import (
	"encoding/binary"
	"io"

	"github.com/potts/potts/core/geo"
	"github.com/potts/potts/sdk/npy"
)

// GeoTIFF's tags beside tagGeoKeys, and GDAL's for the names of bands and classes.
const (
	tagPixelScale   = 33550
	tagTiepoints    = 33922
	tagMatrix       = 34264
	tagGeoNumbers   = 34736
	tagGeoText      = 34737
	tagGDALMetadata = 42112
)

// readPlace returns nil if the tags are missing or damaged.
func (d directory) readPlace(src *io.SectionReader) *geo.Place {
	if !d.has(tagPixelScale) && !d.has(tagMatrix) {
		return nil
	}
	tags := geo.Tags{
		Scale: d.doubles(src, tagPixelScale), Tiepoints: d.doubles(src, tagTiepoints), Matrix: d.doubles(src, tagMatrix),
		Numbers: d.doubles(src, tagGeoNumbers), Text: d.text(src, tagGeoText),
	}
	keys, _ := d.numbers(src, tagGeoKeys) // the system is then unknown
	for _, key := range keys {
		tags.Keys = append(tags.Keys, int(uint16(key)))
	}
	return geo.FromTags(tags)
}

func (d directory) doubles(src *io.SectionReader, tag int64) []float64 {
	stored, err := d.bytes(src, tag)
	if err != nil || d.fields[tag].size != fieldSizes[typeDouble] {
		return nil
	}
	values := make([]float64, d.fields[tag].count)
	npy.Convert(values, stored, npy.Type{Kind: npy.Float, Size: int(fieldSizes[typeDouble]), BigEndian: d.bigEndian})
	return values
}

func geoEntries(tags geo.Tags) (entries []entry) {
	for tag, values := range map[uint16][]float64{tagPixelScale: tags.Scale, tagTiepoints: tags.Tiepoints, tagMatrix: tags.Matrix, tagGeoNumbers: tags.Numbers} {
		if stored, _ := binary.Append(nil, binary.BigEndian, values); len(stored) > 0 { // floats always can be
			entries = append(entries, entry{tag, typeDouble, stored})
		}
	}
	if len(tags.Keys) > 0 {
		entries = append(entries, numberEntry(tagGeoKeys, typeShort, tags.Keys...))
	}
	if tags.Text != "" {
		entries = append(entries, textEntry(tagGeoText, tags.Text))
	}
	return entries
}
