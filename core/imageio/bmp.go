package imageio

import (
	"encoding/binary"
	"errors"
	"image/color"
	"io"
	"math/bits"

	"golang.org/x/image/bmp"

	"github.com/potts/potts/core/imageio/internal/raw"
)

// BMP's codes for compression.
const (
	bmpPlain = iota
	bmpRuns8
	bmpRuns4
	bmpBitFields
)

// A bmpFile is one of the kinds that x/image/bmp leaves out: run lengths, or
// pixels of 16 or 32 bits whose bands are given by masks.
type bmpFile struct {
	width, height, depth int
	pixelsAt             int64
	topDown              bool
	palette              []color.RGBA
	masks                []uint32 // red, green, blue and perhaps opacity
}

func bmpPages(file *File, src *io.SectionReader) ([]page, error) {
	const fileHeader, leastInfo, infoWithAlpha = 14, 40, 56
	pages, unsupported := codec{config: bmp.DecodeConfig, decode: bmp.Decode, pixelsPerByte: 8}.pages(file, src, 0)
	if !errors.Is(unsupported, bmp.ErrUnsupported) {
		return pages, unsupported
	}
	head := make([]byte, fileHeader+infoWithAlpha)
	if n, _ := src.ReadAt(head, 0); n < fileHeader+leastInfo {
		return nil, unsupported
	}
	field := func(at int) uint32 { return binary.LittleEndian.Uint32(head[at:]) }
	info, height, compression, colours := int64(field(14)), int(int32(field(22))), field(30), int64(field(46))
	f := bmpFile{width: int(int32(field(18))), height: max(height, -height), depth: int(field(26) >> 16), pixelsAt: int64(field(10)), topDown: height < 0}
	switch {
	case info < leastInfo:
		return nil, unsupported
	case compression == bmpRuns8 && f.depth == 8 || compression == bmpRuns4 && f.depth == 4:
		if colours == 0 || colours > 1<<f.depth {
			colours = 1 << f.depth
		}
		entries, err := raw.At(src, fileHeader+info, 4*colours)
		for ; len(entries) > 0; entries = entries[4:] {
			f.palette = append(f.palette, color.RGBA{entries[2], entries[1], entries[0], 255})
		}
		return []page{file.wholePage(Header{Width: f.width, Height: f.height, Bands: paletteBands(f.palette)}, f.decodeRuns)}, err
	case compression == bmpPlain && f.depth == 16:
		f.masks = []uint32{0x7c00, 0x3e0, 0x1f}
	case compression == bmpBitFields && (f.depth == 16 || f.depth == 32):
		f.masks = []uint32{field(54), field(58), field(62)}
		if info >= infoWithAlpha && field(66) != 0 {
			f.masks = append(f.masks, field(66))
		}
	default:
		return nil, unsupported
	}
	return []page{file.wholePage(Header{Width: f.width, Height: f.height, Bands: 3}, f.decodeFields)}, nil
}

// row is the y-th that the file stores.
func (f bmpFile) row(s *Stored, y int) []uint8 {
	if !f.topDown {
		y = f.height - 1 - y
	}
	return s.Uint8[y*f.width*s.Bands:][:f.width*s.Bands]
}

func (f bmpFile) blank(bands int) *Stored {
	return &Stored{Image: Image{Width: f.width, Height: f.height, Bands: bands, Uint8: make([]uint8, f.width*f.height*bands)}, Palette: f.palette, Alpha: bands == 4}
}

func (f bmpFile) decodeFields(src *io.SectionReader, _ purpose) (*Stored, error) {
	size, stride := f.depth/8, (f.width*f.depth+31)/32*4
	plain, err := raw.At(src, f.pixelsAt, int64(stride*f.height))
	if err != nil {
		return nil, err
	}
	s := f.blank(len(f.masks))
	for y := range f.height {
		row := f.row(s, y)
		for x := range f.width {
			pixel := raw.Unsigned(plain[y*stride+x*size:][:size], false)
			for band, mask := range f.masks {
				shift := bits.TrailingZeros32(mask)
				row[x*s.Bands+band] = uint8((pixel & int64(mask)) >> shift * 255 / max(1, int64(mask)>>shift))
			}
		}
	}
	return s, nil
}

// decodeRuns leaves index 0 in the pixels that the file skips.
func (f bmpFile) decodeRuns(src *io.SectionReader, _ purpose) (*Stored, error) {
	const endOfRow, endOfImage, skip, maxRatio = 0, 1, 2, 1 << 15
	data, err := raw.At(src, f.pixelsAt, src.Size()-f.pixelsAt)
	if err != nil || f.width*f.height/maxRatio > len(data) {
		return nil, raw.ErrTruncated
	}
	s, x, y := f.blank(1), 0, 0
	perByte := 8 / f.depth
	// paint takes count indices from packed, going round it as often as it needs.
	paint := func(count int, packed []byte) {
		row := f.row(s, y)
		for i := range min(count, f.width-x) {
			row[x+i] = packed[i/perByte%len(packed)] << (i % perByte * f.depth) >> (8 - f.depth)
		}
		x += count
	}
	for y < f.height {
		if len(data) < 2 {
			return nil, raw.ErrTruncated
		}
		count, code, used := int(data[0]), int(data[1]), 2
		switch {
		case count > 0:
			paint(count, data[1:2])
		case code == endOfRow:
			x, y = 0, y+1
		case code == endOfImage:
			return s, nil
		case code == skip && len(data) >= 4:
			x, y, used = x+int(data[2]), y+int(data[3]), 4
		default: // that many indices follow, padded to an even number of bytes
			used += (code*f.depth + 15) / 16 * 2
			if used > len(data) {
				return nil, raw.ErrTruncated
			}
			paint(code, data[2:used])
		}
		data = data[used:]
	}
	return s, nil
}
