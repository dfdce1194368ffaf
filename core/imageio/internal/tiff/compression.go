package tiff

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/jpeg"
	"io"
	"math/bits"
	"slices"
	"sync"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/image/tiff/lzw"

	ycbcr "github.com/potts/potts/core/imageio/internal/jpeg"
	"github.com/potts/potts/core/imageio/internal/raw"
	"github.com/potts/potts/sdk/npy"
)

// TIFF's codes for compression.
const (
	uncompressed         = 1
	compressedFaxRuns    = 2
	compressedFax3       = 3
	compressedFax4       = 4
	compressedLZW        = 5
	compressedJPEG       = 7
	compressedDeflate    = 8
	compressedPackBits   = 32773
	compressedOldDeflate = 32946
	compressedZstd       = 50000
)

// compressionRatios bound what one stored byte can stand for, so that a small
// damaged file cannot ask for much memory.
var compressionRatios = map[int]int{
	uncompressed: 1, compressedPackBits: 64, compressedLZW: raw.LZWRatio, compressedJPEG: 4 * raw.JPEGRatio,
	compressedDeflate: raw.DeflateRatio, compressedOldDeflate: raw.DeflateRatio,
	compressedFaxRuns: 1 << 15, compressedFax3: 1 << 15, compressedFax4: 1 << 15, compressedZstd: 1 << 15,
}

// undoDifferences adds to each sample the one a pixel before, and leaves it little-endian.
func undoDifferences(row []byte, stored npy.Type, samples int) {
	if stored.Size == 1 {
		raw.AddLeft(row, samples)
		return
	}
	sums := make([]uint64, samples)
	var sum [8]byte
	for at, band := 0, 0; at < len(row); at, band = at+stored.Size, (band+1)%samples {
		sums[band] += uint64(raw.Unsigned(row[at:][:stored.Size], stored.BigEndian))
		binary.LittleEndian.PutUint64(sum[:], sums[band])
		copy(row[at:], sum[:stored.Size])
	}
}

// undoFloatDifferences restores a row that holds the differences of all its
// highest bytes, then of all the next, and leaves it big-endian.
func undoFloatDifferences(row []byte, size, samples int) {
	raw.AddLeft(row, samples)
	count := len(row) / size
	for i, b := range slices.Clone(row) {
		row[i%count*size+i/count] = b
	}
}

func (p *Page) decompress(src *io.SectionReader, c chunk) ([]byte, error) {
	packed, err := raw.At(src, c.offset, c.size)
	if err != nil {
		return nil, err
	}
	if p.single(tagFillOrder, 1) == 2 {
		for i, b := range packed {
			packed[i] = bits.Reverse8(b)
		}
	}
	size := c.area.Dy() * p.rowBytes()
	var r io.Reader = bytes.NewReader(packed)
	switch p.compression {
	case uncompressed:
		return packed[:size], nil
	case compressedPackBits:
		return unpackRuns(packed, size)
	case compressedJPEG:
		return p.decodeJPEG(src, packed, c.area.Dy())
	case compressedLZW:
		r = lzw.NewReader(r, lzw.MSB, 8)
	case compressedFaxRuns, compressedFax3, compressedFax4:
		return p.unpackFax(packed, c.area.Dy())
	case compressedZstd:
		decoder := zstdDecoders.Get().(*zstd.Decoder)
		defer zstdDecoders.Put(decoder)
		r, err = decoder, decoder.Reset(r)
	default:
		r, err = zlib.NewReader(r)
	}
	if err != nil {
		return nil, err
	}
	plain := make([]byte, size)
	_, err = io.ReadFull(r, plain)
	return plain, err
}

var zstdDecoders = sync.Pool{New: func() any {
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1)) // only a wrong option fails
	return decoder
}}

// unpackRuns undoes PackBits.
func unpackRuns(packed []byte, size int) ([]byte, error) {
	plain := make([]byte, 0, size+128)
	for len(plain) < size && len(packed) >= 2 {
		switch n := int(int8(packed[0])); {
		case n >= 0:
			end := min(n+2, len(packed))
			plain, packed = append(plain, packed[1:end]...), packed[end:]
		case n == -128:
			packed = packed[1:]
		default:
			for range 1 - n {
				plain = append(plain, packed[1])
			}
			packed = packed[2:]
		}
	}
	if len(plain) < size {
		return nil, raw.ErrTruncated
	}
	return plain[:size], nil
}

// decodeJPEG completes a chunk with the tables that all chunks share.
func (p *Page) decodeJPEG(src *io.SectionReader, packed []byte, rows int) ([]byte, error) {
	const marker = 2 // the size of those that start and end a stream
	tables, err := p.bytes(src, tagJPEGTables)
	if err != nil || len(packed) < marker {
		return nil, raw.ErrTruncated
	}
	stream := []byte("\xff\xd8")
	if p.Photometric != YCbCr {
		// Adobe's segment, to say that the bands are not YCbCr.
		stream = append(stream, "\xff\xee\x00\x0eAdobe\x00\x64\x00\x00\x00\x00\x00"...)
	}
	if len(tables) > 2*marker {
		stream = append(stream, tables[marker:len(tables)-marker]...)
	}
	stream = append(stream, packed[marker:]...)
	config, err := jpeg.DecodeConfig(bytes.NewReader(stream))
	if err != nil {
		return nil, err
	}
	if config.Width != p.chunkWidth || config.Height < rows || config.Height > p.chunkHeight+16 {
		return nil, errDamaged
	}
	decoded, err := jpeg.Decode(bytes.NewReader(stream))
	if err != nil {
		return nil, err
	}
	var samples []byte
	switch m := decoded.(type) {
	case *image.Gray:
		samples = raw.CloseUp(m.Pix, m.Stride, config.Width, config.Height)
	case *image.RGBA:
		samples = raw.DropLast(raw.CloseUp(m.Pix, m.Stride, 4*config.Width, config.Height), 4)
	case *image.YCbCr:
		samples = ycbcr.FullRange.ToRGB(m)
	}
	if len(samples) != config.Height*p.rowBytes() {
		return nil, errJPEGBands
	}
	return samples[:rows*p.rowBytes()], nil
}

var errJPEGBands = errors.New("JPEG compression in a TIFF is supported for one or three bands of 8 bits; save it with LZW or Deflate")
