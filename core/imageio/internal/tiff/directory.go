package tiff

import (
	"bytes"
	"errors"
	"io"

	"github.com/potts/potts/core/imageio/internal/raw"
	"github.com/potts/potts/sdk/npy"
)

// The TIFF tags that are read or written.
const (
	tagSubfileType    = 254
	tagWidth          = 256
	tagHeight         = 257
	tagBits           = 258
	tagCompression    = 259
	tagPhotometric    = 262
	tagFillOrder      = 266
	tagDescription    = 270
	tagStripOffsets   = 273
	tagOrientation    = 274
	tagSamples        = 277
	tagRowsPerStrip   = 278
	tagStripSizes     = 279
	tagXResolution    = 282
	tagYResolution    = 283
	tagPlanar         = 284
	tagFaxOptions     = 292
	tagResolutionUnit = 296
	tagSoftware       = 305
	tagPredictor      = 317
	tagColourMap      = 320
	tagTileWidth      = 322
	tagTileHeight     = 323
	tagTileOffsets    = 324
	tagTileSizes      = 325
	tagSubIFDs        = 330
	tagInkSet         = 332
	tagExtraSamples   = 338
	tagSampleFormat   = 339
	tagJPEGTables     = 347
	tagGeoKeys        = 34735
	tagNoData         = 42113 // GDAL's
)

// fieldSizes has the size of one value of each type of field that holds text or numbers.
var fieldSizes = map[int64]int64{1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 6: 1, 7: 1, 8: 2, 9: 4, 12: 8, 13: 4, 16: 8, 17: 8, 18: 8}

var errDamaged = errors.New("the TIFF directory is damaged")

// A layout is how a file writes numbers. BigTIFF has words of 8 bytes.
type layout struct {
	bigEndian bool
	word      int64
}

func (l layout) number(stored []byte) int64 { return raw.Unsigned(stored, l.bigEndian) }

// sizes are those of a directory's count of entries, and of each entry.
func (l layout) sizes() (count, entry int64) {
	if l.word == 8 {
		return 8, 20
	}
	return 2, 12
}

// readHeader returns the layout and where the first directory is.
func readHeader(src *io.SectionReader) (layout, int64, error) {
	start, err := raw.At(src, 0, 4)
	if err != nil {
		return layout{}, 0, err
	}
	l := layout{bigEndian: start[0] == 'M', word: 4}
	if l.number(start[2:]) == 43 {
		l.word = 8
	}
	first, err := raw.At(src, l.word, l.word)
	return l, l.number(first), err
}

// A directory is the tags of one page.
type directory struct {
	layout
	fields map[int64]field
	next   int64
}

// A field's values are in its slot if they fit, and otherwise where the slot points.
type field struct {
	size, count int64
	slot        []byte
}

func (l layout) readDirectory(src *io.SectionReader, at int64) (directory, error) {
	const maxFields = 4096
	countSize, entrySize := l.sizes()
	stored, err := raw.At(src, at, countSize)
	if err != nil {
		return directory{}, err
	}
	count := l.number(stored)
	if count < 0 || count > maxFields {
		return directory{}, errDamaged
	}
	stored, err = raw.At(src, at+countSize, count*entrySize+l.word)
	if err != nil {
		return directory{}, err
	}
	d := directory{l, map[int64]field{}, l.number(stored[count*entrySize:])}
	for i := range count {
		entry := stored[i*entrySize:][:entrySize]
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
	return d.someBytes(src, tag, 0, d.fields[tag].count)
}

// someBytes returns count of a field's values, from the first-th on.
func (d directory) someBytes(src *io.SectionReader, tag, first, count int64) ([]byte, error) {
	f := d.fields[tag]
	if first+count > f.count {
		return nil, errDamaged
	}
	if f.size*f.count <= d.word {
		return f.slot[f.size*first:][:f.size*count], nil
	}
	return raw.At(src, d.number(f.slot)+f.size*first, f.size*count)
}

// text returns a field of text. A damaged one says nothing.
func (d directory) text(src *io.SectionReader, tag int64) string {
	stored, _ := d.bytes(src, tag)
	text, _, _ := bytes.Cut(stored, []byte{0})
	return string(text)
}

func (d directory) numbers(src *io.SectionReader, tag int64) ([]int64, error) {
	return d.someNumbers(src, tag, 0, d.fields[tag].count)
}

func (d directory) someNumbers(src *io.SectionReader, tag, first, count int64) ([]int64, error) {
	stored, err := d.someBytes(src, tag, first, count)
	if err != nil {
		return nil, err
	}
	values := make([]int64, count)
	npy.Convert(values, stored, npy.Type{Kind: npy.Uint, Size: int(d.fields[tag].size), BigEndian: d.bigEndian})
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

// ExifOrientation reads EXIF data, which is laid out as a TIFF file. Like a
// photo viewer, it takes damaged data for none.
func ExifOrientation(exif []byte) int {
	exif = bytes.TrimPrefix(exif, []byte("Exif\x00\x00"))
	src := io.NewSectionReader(bytes.NewReader(exif), 0, int64(len(exif)))
	l, first, err := readHeader(src)
	if err != nil {
		return 0
	}
	d, _ := l.readDirectory(src, first)
	return d.single(tagOrientation, 0)
}
