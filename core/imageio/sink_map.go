package imageio

import (
	"encoding/binary"
	"encoding/xml"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"github.com/potts/potts/core/imageio/internal/tiff"
	"github.com/potts/potts/sdk/raster"
)

// A MapLegend says how a GeoTIFF stores labels. Each list has an entry for each class.
type MapLegend struct {
	Numbers []uint16
	Names   []string
	Colours []color.RGBA
	Stamp   func() string // as in [Legend]
}

// NewMapSink is [NewTIFFSink] for an image with a place. Pixels hold their classes' numbers, which a colour table shows.
func NewMapSink(path string, of Header, legend MapLegend) (Sink, error) {
	plain := Legend{Numbers: legend.Numbers, Stamp: legend.Stamp}
	style := plain.style()
	style.Place, style.Palette = of.Place, make([]color.RGBA, int(slices.Max(legend.Numbers))+1)
	items := []string{gdalItem("DESCRIPTION", 0, "description", "class")}
	for label, number := range legend.Numbers {
		style.Palette[number] = legend.Colours[label]
		items = append(items, gdalItem(fmt.Sprintf("CLASS_%d", number), 0, "", legend.Names[label]))
	}
	style.Metadata = gdalMetadata(items)
	return asSink(newTIFFSink(path, of.Width, of.Height, plain, style))
}

// gdalItem is a fact about a band. GDAL unescapes its text twice.
func gdalItem(name string, band int, role, text string) string {
	return fmt.Sprintf(`<Item name="%s" sample="%d" role="%s">%s</Item>`, name, band, role, escapeXML(escapeXML(text)))
}

func gdalMetadata(items []string) string {
	return "<GDALMetadata>" + strings.ReplaceAll(strings.Join(items, ""), ` role=""`, "") + "</GDALMetadata>"
}

func escapeXML(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // a builder takes anything
	return escaped.String()
}

// CategoriesMark is in the file of [MapLegend.Categories], and stays there when GDAL adds statistics to that.
const CategoriesMark = `<MDI key="CLASSES_FROM">potts</MDI>`

// Categories is the file NAME.tif.aux.xml, the only place from which QGIS takes the names for a legend.
func (l MapLegend) Categories() []byte {
	names := make([]string, int(slices.Max(l.Numbers))+1)
	for label, number := range l.Numbers {
		names[number] = escapeXML(l.Names[label])
	}
	return fmt.Appendf(nil, "<PAMDataset>\n<Metadata>%s</Metadata>\n<PAMRasterBand band=\"1\"><CategoryNames>\n<Category>%s</Category>\n</CategoryNames></PAMRasterBand>\n</PAMDataset>\n",
		CategoriesMark, strings.Join(names, "</Category>\n<Category>"))
}

const floatBits = 32

// A BandSink makes a GeoTIFF of floats, as a [Sink] makes one of labels.
type BandSink struct{ file *tiffSink }

// NewBandSink returns a sink with a band for each name. NaN means no data.
func NewBandSink(path string, of Header, names []string, stamp string) (BandSink, error) {
	var items []string
	for band, name := range names {
		items = append(items, gdalItem("DESCRIPTION", band, "description", name))
	}
	style := tiff.Style{Samples: len(names), Bits: floatBits, Float: true, Place: of.Place, Metadata: gdalMetadata(items)}
	file, err := newTIFFSink(path, of.Width, of.Height, Legend{Stamp: func() string { return stamp }}, style)
	return BandSink{file}, err
}

// WriteRow takes the values of some pixels, the bands of each together, from a column on.
func (s BandSink) WriteRow(x, y, pixels int, values []float32) error {
	stored := make([]byte, 0, len(values)*floatBits/8)
	for _, v := range values {
		stored = binary.BigEndian.AppendUint32(stored, math.Float32bits(v))
	}
	return s.file.write(raster.Rect(x, y, x+pixels, y+1), stored)
}

// Commit puts the file in its place, once every pixel has been written.
func (s BandSink) Commit() error { return s.file.Commit() }

// Discard drops the file. It does nothing after Commit.
func (s BandSink) Discard() { s.file.Discard() }
