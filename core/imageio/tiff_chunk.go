package imageio

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"image/jpeg"
	"io"
	"math/bits"
	"runtime"
	"slices"
	"sync"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/image/tiff/lzw"

	"github.com/potts/potts/core/imageio/internal/inflate"
	"github.com/potts/potts/sdk/npy"
	"github.com/potts/potts/sdk/parallel"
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

const maxLZWRatio = 4096

// compressionRatios bound what one stored byte can stand for, so that a small
// damaged file cannot ask for much memory.
var compressionRatios = map[int]int{
	uncompressed: 1, compressedPackBits: 64, compressedLZW: maxLZWRatio, compressedJPEG: 4 * 8 * 64,
	compressedDeflate: inflate.MaxRatio, compressedOldDeflate: inflate.MaxRatio,
	compressedFaxRuns: 1 << 15, compressedFax3: 1 << 15, compressedFax4: 1 << 15, compressedZstd: 1 << 15,
}

// A chunk is one strip or tile.
type chunk struct {
	offset, size int64
	x, y, band   int // where its first sample belongs
	rows         int
}

func (p *tiffPage) grid() (across, down int) {
	return (p.Width + p.chunkWidth - 1) / p.chunkWidth, (p.Height + p.chunkHeight - 1) / p.chunkHeight
}

func (p *tiffPage) chunkSamples() int {
	if p.planar {
		return 1
	}
	return p.samples
}

func (p *tiffPage) rowBytes() int { return (p.chunkWidth*p.chunkSamples()*p.bits + 7) / 8 }

func (p *tiffPage) chunks(src *io.SectionReader) ([]chunk, error) {
	offsets, err := p.numbers(src, p.offsetsTag)
	if err != nil {
		return nil, err
	}
	sizes, err := p.numbers(src, p.sizesTag)
	if err != nil {
		return nil, err
	}
	across, down := p.grid()
	count := across * down * p.samples / p.chunkSamples()
	if len(offsets) < count || len(sizes) < count {
		return nil, errDamagedTIFF
	}
	chunks := make([]chunk, count)
	for i := range chunks {
		c := chunk{offset: offsets[i] + p.shift, size: sizes[i], x: i % across * p.chunkWidth, y: i / across % down * p.chunkHeight, band: i / (across * down)}
		c.rows = min(p.chunkHeight, p.Height-c.y)
		// GDAL leaves out tiles that are all zeros.
		sparse := c.offset == 0 && c.size == 0 && count > 1
		if c.offset < 0 || c.size < 0 || c.size > src.Size()-c.offset ||
			!sparse && int64(c.rows*p.rowBytes()/compressionRatios[p.compression]) > c.size {
			return nil, errTruncated
		}
		chunks[i] = c
	}
	return chunks, nil
}

func readChunks[T sample](p *tiffPage, src *io.SectionReader) ([]T, error) {
	chunks, err := p.chunks(src)
	if err != nil {
		return nil, err
	}
	if len(chunks) == 1 && p.chunkWidth == p.Width {
		return readChunk[T](p, src, chunks[0])
	}
	samples, errs := make([]T, p.Width*p.Height*p.samples), make([]error, len(chunks))
	parallel.For(runtime.GOMAXPROCS(0), len(chunks), func(_, i int) {
		c := chunks[i]
		if c.size == 0 && c.offset == 0 {
			return
		}
		var values []T
		if values, errs[i] = readChunk[T](p, src, c); errs[i] != nil {
			return
		}
		n := p.chunkSamples()
		for y := range c.rows {
			row := values[y*p.chunkWidth*n:][:min(p.chunkWidth, p.Width-c.x)*n]
			out := samples[((c.y+y)*p.Width+c.x)*p.samples+c.band:]
			if n == p.samples {
				copy(out, row)
				continue
			}
			for x, v := range row {
				out[x*p.samples] = v
			}
		}
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return samples, nil
}

func readChunk[T sample](p *tiffPage, src *io.SectionReader, c chunk) ([]T, error) {
	if c.size == 0 {
		return nil, errTruncated
	}
	raw, err := p.decompress(src, c)
	if err != nil {
		return nil, err
	}
	perRow, stored := p.chunkWidth*p.chunkSamples(), p.sampleType()
	predictor := p.single(tagPredictor, 1)
	switch {
	case predictor == 1 || slices.Contains([]int{uncompressed, compressedPackBits, compressedJPEG}, p.compression):
	case predictor == 2 && p.bits%8 == 0:
		for row := range slices.Chunk(raw, p.rowBytes()) {
			undoDifferences(row, stored, p.chunkSamples())
		}
		stored.BigEndian = false
	case predictor == 3 && p.kind == npy.Float:
		for row := range slices.Chunk(raw, p.rowBytes()) {
			undoFloatDifferences(row, stored.Size, p.chunkSamples())
		}
		stored.BigEndian = true
	default:
		return nil, fmt.Errorf("TIFF predictor %d is not supported for samples of %d bits", predictor, p.bits)
	}
	if same, ok := any(raw).([]T); ok && p.bits == 8 {
		return same, nil
	}
	values := make([]T, perRow*c.rows)
	if p.bits%8 == 0 {
		npy.Convert(values, raw, stored)
		return values, nil
	}
	for i, v := range unpackBits[uint16](raw, perRow, c.rows, p.bits) {
		values[i] = T(v)
	}
	return values, nil
}

// undoDifferences adds to each sample the one a pixel before, and leaves it little-endian.
func undoDifferences(row []byte, stored npy.Type, samples int) {
	if stored.Size == 1 {
		undoSub(row, samples)
		return
	}
	sums := make([]uint64, samples)
	var sum [8]byte
	for at, band := 0, 0; at < len(row); at, band = at+stored.Size, (band+1)%samples {
		sums[band] += uint64(unsigned(row[at:][:stored.Size], stored.BigEndian))
		binary.LittleEndian.PutUint64(sum[:], sums[band])
		copy(row[at:], sum[:stored.Size])
	}
}

// undoFloatDifferences restores a row that holds the differences of all its
// highest bytes, then of all the next, and leaves it big-endian.
func undoFloatDifferences(row []byte, size, samples int) {
	undoSub(row, samples)
	count := len(row) / size
	for i, b := range slices.Clone(row) {
		row[i%count*size+i/count] = b
	}
}

func (p *tiffPage) decompress(src *io.SectionReader, c chunk) ([]byte, error) {
	packed, err := readAt(src, c.offset, c.size)
	if err != nil {
		return nil, err
	}
	if p.single(tagFillOrder, 1) == 2 {
		for i, b := range packed {
			packed[i] = bits.Reverse8(b)
		}
	}
	size := c.rows * p.rowBytes()
	var r io.Reader = bytes.NewReader(packed)
	switch p.compression {
	case uncompressed:
		return packed[:size], nil
	case compressedPackBits:
		return unpackRuns(packed, size)
	case compressedJPEG:
		return p.decodeJPEG(src, packed, c.rows)
	case compressedLZW:
		r = lzw.NewReader(r, lzw.MSB, 8)
	case compressedFaxRuns, compressedFax3, compressedFax4:
		return p.unpackFax(packed, c.rows)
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
	raw := make([]byte, size)
	_, err = io.ReadFull(r, raw)
	return raw, err
}

var zstdDecoders = sync.Pool{New: func() any {
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1)) // only a wrong option fails
	return decoder
}}

// unpackRuns undoes PackBits.
func unpackRuns(packed []byte, size int) ([]byte, error) {
	raw := make([]byte, 0, size+128)
	for len(raw) < size && len(packed) >= 2 {
		switch n := int(int8(packed[0])); {
		case n >= 0:
			end := min(n+2, len(packed))
			raw, packed = append(raw, packed[1:end]...), packed[end:]
		case n == -128:
			packed = packed[1:]
		default:
			for range 1 - n {
				raw = append(raw, packed[1])
			}
			packed = packed[2:]
		}
	}
	if len(raw) < size {
		return nil, errTruncated
	}
	return raw[:size], nil
}

// decodeJPEG completes a chunk with the tables that all chunks share.
func (p *tiffPage) decodeJPEG(src *io.SectionReader, packed []byte, rows int) ([]byte, error) {
	const marker = 2 // the size of those that start and end a stream
	tables, err := p.bytes(src, tagJPEGTables)
	if err != nil || len(packed) < marker {
		return nil, errTruncated
	}
	stream := []byte("\xff\xd8")
	if p.photometric == photometricRGB {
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
		return nil, errDamagedTIFF
	}
	decoded, err := jpeg.Decode(bytes.NewReader(stream))
	if err != nil {
		return nil, err
	}
	m := fromStandard(decoded, jpegLevels)
	if m.Bands != p.chunkSamples() || p.bits != 8 {
		return nil, errors.New("JPEG compression in a TIFF is supported for one or three bands of 8 bits")
	}
	return m.Uint8[:rows*p.rowBytes()], nil
}
