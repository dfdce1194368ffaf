package imageio

import (
	"bytes"
	"errors"
	"io"

	"github.com/potts/potts/sdk/npy"
)

// The TIFF tags that are read.
const (
	tagSubfileType  = 254
	tagWidth        = 256
	tagHeight       = 257
	tagBits         = 258
	tagCompression  = 259
	tagPhotometric  = 262
	tagFillOrder    = 266
	tagDescription  = 270
	tagStripOffsets = 273
	tagOrientation  = 274
	tagSamples      = 277
	tagRowsPerStrip = 278
	tagStripSizes   = 279
	tagPlanar       = 284
	tagFaxOptions   = 292
	tagPredictor    = 317
	tagColourMap    = 320
	tagTileWidth    = 322
	tagTileHeight   = 323
	tagTileOffsets  = 324
	tagTileSizes    = 325
	tagExtraSamples = 338
	tagSampleFormat = 339
	tagJPEGTables   = 347
	tagNoData       = 42113 // GDAL's
)

// fieldSizes has the size of one value of each type of field that holds text or whole numbers.
var fieldSizes = map[int64]int64{1: 1, 2: 1, 3: 2, 4: 4, 6: 1, 7: 1, 8: 2, 9: 4, 13: 4, 16: 8, 17: 8, 18: 8}

var errDamagedTIFF = errors.New("the TIFF directory is damaged")

// A tiffLayout is how a file writes numbers. BigTIFF has words of 8 bytes.
type tiffLayout struct {
	bigEndian bool
	word      int64
}

func (l tiffLayout) number(raw []byte) int64 { return unsigned(raw, l.bigEndian) }

// readTIFFHeader returns the layout and where the first directory is.
func readTIFFHeader(src *io.SectionReader) (tiffLayout, int64, error) {
	start, err := readAt(src, 0, 4)
	if err != nil {
		return tiffLayout{}, 0, err
	}
	layout := tiffLayout{bigEndian: start[0] == 'M', word: 4}
	if layout.number(start[2:]) == 43 {
		layout.word = 8
	}
	first, err := readAt(src, layout.word, layout.word)
	return layout, layout.number(first), err
}

// A directory is the tags of one page.
type directory struct {
	tiffLayout
	fields map[int64]field
	next   int64
}

// A field's values are in its slot if they fit, and otherwise where the slot points.
type field struct {
	size, count int64
	slot        []byte
}

func (l tiffLayout) readDirectory(src *io.SectionReader, at int64) (directory, error) {
	const maxFields = 4096
	countSize, entrySize := int64(2), 4+2*l.word
	if l.word == 8 {
		countSize = 8
	}
	raw, err := readAt(src, at, countSize)
	if err != nil {
		return directory{}, err
	}
	count := l.number(raw)
	if count < 0 || count > maxFields {
		return directory{}, errDamagedTIFF
	}
	if raw, err = readAt(src, at+countSize, count*entrySize+l.word); err != nil {
		return directory{}, err
	}
	d := directory{l, map[int64]field{}, l.number(raw[count*entrySize:])}
	for i := range count {
		entry := raw[i*entrySize:][:entrySize]
		f := field{fieldSizes[l.number(entry[2:4])], l.number(entry[4 : 4+l.word]), entry[4+l.word:]}
		if f.size > 0 && f.count > 0 && f.count <= src.Size() {
			d.fields[l.number(entry[:2])] = f
		}
	}
	return d, nil
}

func (d directory) has(tag int64) bool { return d.fields[tag].count > 0 }

// bytes returns a field's values as they are stored; none if it is absent.
func (d directory) bytes(src *io.SectionReader, tag int64) ([]byte, error) {
	f := d.fields[tag]
	if size := f.size * f.count; size <= d.word {
		return f.slot[:size], nil
	}
	return readAt(src, d.number(f.slot), f.size*f.count)
}

func (d directory) numbers(src *io.SectionReader, tag int64) ([]int64, error) {
	raw, err := d.bytes(src, tag)
	if err != nil {
		return nil, err
	}
	f := d.fields[tag]
	values := make([]int64, f.count)
	npy.Convert(values, raw, npy.Type{Kind: npy.Uint, Size: int(f.size), BigEndian: d.bigEndian})
	return values, nil
}

// single returns a tag that has one value, cut to a size that cannot overflow a product.
func (d directory) single(tag int64, otherwise int) int {
	f := d.fields[tag]
	if f.count == 0 || f.size*f.count > d.word {
		return otherwise
	}
	return int(min(uint64(d.number(f.slot[:f.size])), 1<<31-1))
}

// exifOrientation reads EXIF data, which is laid out as a TIFF file. Like a
// photo viewer, it takes damaged data for none.
func exifOrientation(exif []byte) Orientation {
	exif = bytes.TrimPrefix(exif, []byte("Exif\x00\x00"))
	src := io.NewSectionReader(bytes.NewReader(exif), 0, int64(len(exif)))
	layout, first, err := readTIFFHeader(src)
	if err != nil {
		return 0
	}
	d, _ := layout.readDirectory(src, first)
	return Orientation(d.single(tagOrientation, 0))
}
