package tiff

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/potts/potts/core/geo"
	"github.com/potts/potts/sdk/npy"
)

// A Photometric is TIFF's code for what samples mean.
type Photometric int

// The meanings that are read.
const (
	WhiteIsZero Photometric = iota
	BlackIsZero
	RGB
	Indexed
	TransparencyMask
	Inks
	YCbCr
)

// A Page is a grid of separately compressed chunks: strips or tiles, of all
// bands together or of each on its own. It holds nothing open.
type Page struct {
	Path          string
	Width, Height int
	Samples, Bits int // for each pixel, and for each sample
	Kind          npy.Kind
	Orientation   int
	Photometric   Photometric
	Palette       []color.RGBA
	Planar        bool // each band is stored on its own
	Alpha         bool // the last band is marked as opacity

	NoData *float64 // the value that GDAL's tag gives to pixels without data
	Sparse bool     // some chunks are left out
	Mask   *Page    // is 0 for pixels without data

	Place *geo.Place // nil unless it lies on a map

	Overviews []*Page // smaller copies

	directory
	compression             int
	chunkWidth, chunkHeight int
	offsetsTag, sizesTag    int64
	shift                   int64 // added to every offset
}

func newPage(path string, src *io.SectionReader, d directory) (*Page, error) {
	p := &Page{
		Path: path, Width: d.single(tagWidth, 0), Height: d.single(tagHeight, 0), Samples: d.single(tagSamples, 1),
		Orientation: d.single(tagOrientation, 0),
		Photometric: Photometric(d.single(tagPhotometric, int(BlackIsZero))),
		Planar:      d.single(tagPlanar, 1) == 2,
		Place:       d.readPlace(src),
		directory:   d,
		compression: d.single(tagCompression, uncompressed),
	}
	switch {
	case min(p.Width, p.Height, p.Samples) < 1:
		return nil, fmt.Errorf("it is empty (%d×%d pixels, %d bands)", p.Width, p.Height, p.Samples)
	case max(p.Width, p.Height) > MaxSide || p.Samples > MaxSamples:
		return nil, fmt.Errorf("%d×%d pixels of %d bands is past the limit of %d a side and %d bands", p.Width, p.Height, p.Samples, MaxSide, MaxSamples)
	case compressionRatios[p.compression] == 0:
		return nil, fmt.Errorf("TIFF compression %d is not supported; save it with LZW, Deflate or none", p.compression)
	}
	if value, err := strconv.ParseFloat(strings.TrimSpace(d.text(src, tagNoData)), 64); err == nil {
		p.NoData = &value
	}
	for _, read := range []func(*io.SectionReader) error{p.readGrid, p.readSampleType, p.readMeaning} {
		if err := read(src); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *Page) readGrid(src *io.SectionReader) error {
	p.chunkWidth, p.chunkHeight = p.Width, min(p.single(tagRowsPerStrip, p.Height), p.Height)
	p.offsetsTag, p.sizesTag = tagStripOffsets, tagStripSizes
	if p.has(tagTileOffsets) {
		p.chunkWidth, p.chunkHeight = p.single(tagTileWidth, 0), p.single(tagTileHeight, 0)
		p.offsetsTag, p.sizesTag = tagTileOffsets, tagTileSizes
	}
	const overhang = 4096 // by which a tile may be larger than its page
	if min(p.chunkWidth, p.chunkHeight) < 1 || p.chunkWidth > p.Width+overhang || p.chunkHeight > p.Height+overhang {
		return errDamaged
	}
	across, down := p.grid()
	count := int64(across * down * p.Samples / p.chunkSamples())
	if p.fields[p.offsetsTag].count < count {
		return errDamaged
	}
	sizes, err := p.someNumbers(src, p.sizesTag, 0, count)
	p.Sparse = slices.Contains(sizes, 0)
	return err
}

func (p *Page) readSampleType(src *io.SectionReader) error {
	bits, err := p.sameInEachBand(src, tagBits)
	if err != nil {
		return err
	}
	format, err := p.sameInEachBand(src, tagSampleFormat)
	if err != nil {
		return err
	}
	p.Bits, p.Kind = bits, map[int]npy.Kind{1: npy.Uint, 2: npy.Int, 3: npy.Float, 4: npy.Uint}[format]
	if packed := p.Kind == npy.Uint && bits >= 1 && bits < 16; !packed && (bits%8 != 0 || !p.sampleType().Valid()) {
		return fmt.Errorf("samples of %d bits in TIFF format %d are not supported", bits, format)
	}
	return nil
}

// sameInEachBand reads a tag that has a value for each band, and defaults to 1.
func (p *Page) sameInEachBand(src *io.SectionReader, tag int64) (int, error) {
	if !p.has(tag) {
		return 1, nil
	}
	if p.fields[tag].count > MaxSamples {
		return 0, errDamaged
	}
	values, err := p.numbers(src, tag)
	if err != nil {
		return 0, err
	}
	if slices.Min(values) != slices.Max(values) {
		return 0, errors.New("its bands differ in depth or type, which is not supported")
	}
	return int(values[0]), nil
}

// otherColourSpaces name some of the meanings that are refused.
var otherColourSpaces = map[Photometric]string{8: "Lab", 9: "Lab", 10: "Lab", 32803: "a camera's raw mosaic", 32844: "LogL", 32845: "LogLuv"}

func (p *Page) readMeaning(src *io.SectionReader) error {
	const linearRaw = 34892 // bands of plain numbers
	switch {
	case p.Photometric > YCbCr && p.Photometric != linearRaw:
		name, known := otherColourSpaces[p.Photometric]
		if !known {
			name = fmt.Sprintf("TIFF colour space %d", p.Photometric)
		}
		return fmt.Errorf("its colours are stored as %s, which is not supported; save it as RGB", name)
	case p.Photometric == YCbCr && (p.compression != compressedJPEG || p.Planar && p.Samples > 1):
		return errors.New("YCbCr TIFF is supported only with JPEG compression of all bands together; save it as RGB")
	case p.compression == compressedJPEG && (p.Bits != 8 || p.chunkSamples() != 1 && p.chunkSamples() != 3):
		return errJPEGBands
	case p.IsCMYK() && (p.Kind != npy.Uint || p.Bits != 8 && p.Bits != 16):
		return errors.New("CMYK is supported with 8 or 16 bits; save it as RGB")
	case p.Photometric == Indexed && p.Samples == 1 && p.IsBytes():
		return p.readPalette(src)
	}
	const premultipliedAlpha, plainAlpha = 1, 2
	extra := p.single(tagExtraSamples, 0)
	p.Alpha = (extra == premultipliedAlpha || extra == plainAlpha) && (p.Samples == 2 || p.Samples == 4 && p.Photometric == RGB)
	return nil
}

func (p *Page) readPalette(src *io.SectionReader) error {
	if p.fields[tagColourMap].count != 3<<p.Bits {
		return errDamaged
	}
	levels, err := p.numbers(src, tagColourMap)
	if err != nil {
		return err
	}
	shift, n := 8, 1<<p.Bits
	if slices.Max(levels) < 256 {
		shift = 0 // some writers forget that the map is 16-bit
	}
	for i := range n {
		p.Palette = append(p.Palette, color.RGBA{uint8(levels[i] >> shift), uint8(levels[n+i] >> shift), uint8(levels[2*n+i] >> shift), 255})
	}
	return nil
}

func (p *Page) sampleType() npy.Type {
	return npy.Type{Kind: p.Kind, Size: p.Bits / 8, BigEndian: p.bigEndian}
}

// IsBytes reports whether samples fit a uint8.
func (p *Page) IsBytes() bool { return p.Kind == npy.Uint && p.Bits <= 8 }

// IsWords reports whether samples need, and fit, a uint16.
func (p *Page) IsWords() bool { return p.Kind == npy.Uint && p.Bits > 8 && p.Bits <= 16 }

// IsCMYK reports whether the first four bands are the printer's usual inks.
func (p *Page) IsCMYK() bool {
	return p.Photometric == Inks && p.Samples >= 4 && p.single(tagInkSet, 1) == 1
}

// IsLossy reports whether compression has changed the values.
func (p *Page) IsLossy() bool { return p.compression == compressedJPEG }

// IsMap reports whether the page is a GeoTIFF.
func (p *Page) IsMap() bool { return p.has(tagGeoKeys) }

// IsLike reports whether two pages could be channels of one image.
func (p *Page) IsLike(other *Page) bool {
	return p.Width == other.Width && p.Height == other.Height && p.Orientation == other.Orientation &&
		p.Bits == other.Bits && p.Kind == other.Kind
}

// Unit is the size of the least part that can be read.
func (p *Page) Unit() image.Point {
	if p.isPlainStrips() {
		return image.Pt(p.Width, 1)
	}
	return image.Pt(p.chunkWidth, p.chunkHeight)
}
