package imageio

import (
	"errors"
	"fmt"
	"image/color"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/potts/potts/sdk/npy"
)

// What a TIFF's samples mean.
const (
	whiteIsZero = iota
	blackIsZero
	photometricRGB
	photometricPalette
	_
	photometricInks
	photometricYCbCr
)

// A tiffPage is a grid of separately compressed chunks: strips or tiles, of
// all bands together or of each on its own.
type tiffPage struct {
	directory
	Header

	samples, bits int // for each pixel, and for each sample
	kind          npy.Kind
	photometric   int
	compression   int
	planar, alpha bool
	palette       []color.RGBA

	chunkWidth, chunkHeight int
	offsetsTag, sizesTag    int64
	shift                   int64 // added to every offset
}

func tiffPages(src *io.SectionReader) ([]page, error) {
	const thumbnailOrTransparency = 1 | 4
	layout, at, err := readTIFFHeader(src)
	if err != nil {
		return nil, err
	}
	var found []*tiffPage
	for seen := map[int64]bool{}; at != 0; {
		if seen[at] {
			return nil, errDamagedTIFF
		}
		if seen[at] = true; len(seen) > MaxPages {
			return nil, errTooManyPages
		}
		d, err := layout.readDirectory(src, at)
		if err != nil {
			return nil, err
		}
		if at = d.next; d.single(tagSubfileType, 0)&thumbnailOrTransparency != 0 {
			continue
		}
		p, err := newTIFFPage(src, d)
		if err != nil {
			return nil, err
		}
		found = append(found, p)
	}
	if len(found) == 0 {
		return nil, errors.New("it holds no full-size image")
	}
	description, _ := found[0].bytes(src, tagDescription) // a damaged one implies nothing
	if len(found) == 1 {
		if found, err = found[0].impliedPages(src, description); err != nil {
			return nil, err
		}
	}
	if rows := pagesAsRows(found, description); rows != nil {
		return rows, nil
	}
	if channels := pagesAsBands(found, description); channels != nil {
		return channels, nil
	}
	// The pages of a stack are read alike, so one look decides.
	first := slices.IndexFunc(found, func(p *tiffPage) bool { return p.alpha })
	opacity := first >= 0 && found[first].lastBandIsOpacity(src)
	pages := make([]page, len(found))
	for i, p := range found {
		if p.alpha = p.alpha && opacity; p.alpha {
			p.Bands--
		}
		pages[i] = page{p.Header, p.decode}
	}
	return pages, nil
}

func newTIFFPage(src *io.SectionReader, d directory) (*tiffPage, error) {
	p := &tiffPage{
		directory:   d,
		samples:     d.single(tagSamples, 1),
		photometric: d.single(tagPhotometric, blackIsZero),
		compression: d.single(tagCompression, uncompressed),
		planar:      d.single(tagPlanar, 1) == 2,
	}
	p.Header = Header{Width: d.single(tagWidth, 0), Height: d.single(tagHeight, 0), Bands: p.samples, Orientation: Orientation(d.single(tagOrientation, 0))}
	if err := p.check(); err != nil {
		return nil, err
	}
	p.chunkWidth, p.chunkHeight = p.Width, min(d.single(tagRowsPerStrip, p.Height), p.Height)
	p.offsetsTag, p.sizesTag = tagStripOffsets, tagStripSizes
	if d.has(tagTileOffsets) {
		p.chunkWidth, p.chunkHeight = d.single(tagTileWidth, 0), d.single(tagTileHeight, 0)
		p.offsetsTag, p.sizesTag = tagTileOffsets, tagTileSizes
	}
	const roomyTile = 4096
	if chunk := (Header{Width: p.chunkWidth, Height: p.chunkHeight, Bands: p.samples}); chunk.check() != nil ||
		p.chunkWidth > p.Width+roomyTile || p.chunkHeight > p.Height+roomyTile {
		return nil, errDamagedTIFF
	}
	if _, known := compressionRatios[p.compression]; !known {
		return nil, fmt.Errorf("TIFF compression %d is not supported; save it with LZW, Deflate or none", p.compression)
	}
	if err := p.readSampleType(src); err != nil {
		return nil, err
	}
	return p, p.readMeaning(src)
}

func (p *tiffPage) readSampleType(src *io.SectionReader) error {
	// Both tags have a value for each band, and default to 1.
	var same [2]int
	for i, tag := range []int64{tagBits, tagSampleFormat} {
		if p.fields[tag].count > MaxBands {
			return errDamagedTIFF
		}
		values, err := p.numbers(src, tag)
		if err != nil {
			return err
		}
		if values = slices.Compact(values); len(values) > 1 {
			return errors.New("its bands differ in depth or type, which is not supported")
		}
		same[i] = int(append(values, 1)[0])
	}
	p.bits, p.kind = same[0], map[int]npy.Kind{1: npy.Uint, 2: npy.Int, 3: npy.Float, 4: npy.Uint}[same[1]]
	if packed := p.kind == npy.Uint && p.bits >= 1 && p.bits < 16; !packed && (p.bits%8 != 0 || !p.sampleType().Valid()) {
		return fmt.Errorf("samples of %d bits in TIFF format %d are not supported", p.bits, same[1])
	}
	return nil
}

func (p *tiffPage) sampleType() npy.Type {
	return npy.Type{Kind: p.kind, Size: p.bits / 8, BigEndian: p.bigEndian}
}

func (p *tiffPage) isBytes() bool { return p.kind == npy.Uint && p.bits <= 8 }

func (p *tiffPage) readMeaning(src *io.SectionReader) error {
	switch {
	case p.photometric == photometricPalette && p.samples == 1 && p.isBytes():
		if p.fields[tagColourMap].count != 3<<p.bits {
			return errDamagedTIFF
		}
		levels, err := p.numbers(src, tagColourMap)
		if err != nil {
			return err
		}
		shift, n := 8, 1<<p.bits
		if slices.Max(levels) < 256 {
			shift = 0 // some writers forget that the map is 16-bit
		}
		for i := range n {
			p.palette = append(p.palette, color.RGBA{uint8(levels[i] >> shift), uint8(levels[n+i] >> shift), uint8(levels[2*n+i] >> shift), 255})
		}
		p.Bands = paletteBands(p.palette)
	case p.photometric == photometricInks && p.samples >= 4 && p.isBytes() && p.bits == 8:
		p.Bands = 3
	case p.photometric == photometricYCbCr && p.compression != compressedJPEG:
		return errors.New("YCbCr TIFF is supported only with JPEG compression; save it as RGB")
	case p.samples == 1 && p.bits < 8:
		p.palette = greyRamp(p.bits)
	default:
		extra := p.single(tagExtraSamples, 0)
		p.alpha = (extra == 1 || extra == 2) && (p.samples == 2 || p.samples == 4 && p.photometric == photometricRGB)
	}
	return nil
}

// lastBandIsOpacity checks a TIFF's claim. Common writers call any fourth band
// alpha, though it be infrared or a stain; real opacity is nearly all or nothing.
func (p *tiffPage) lastBandIsOpacity(src *io.SectionReader) bool {
	chunks, err := p.chunks(src)
	if err != nil {
		return true // decoding will report it
	}
	across, down := p.grid()
	middle := chunks[len(chunks)-across*down+down/2*across+across/2]
	values, err := readChunk[float32](p, src, middle)
	if err != nil {
		return true
	}
	var band []float32
	for y := range min(middle.rows, p.Height-middle.y) {
		for x := range min(p.chunkWidth, p.Width-middle.x) {
			band = append(band, values[(y*p.chunkWidth+x+1)*p.chunkSamples()-1])
		}
	}
	full := float32(1)
	if p.kind != npy.Float {
		full = float32(math.Exp2(float64(p.bits)) - 1)
	}
	partial := slices.DeleteFunc(slices.Clone(band), func(v float32) bool { return v == 0 || v == full })
	return len(partial) <= len(band)/4 || slices.Min(band) == slices.Max(band)
}

func (p *tiffPage) decode(src *io.SectionReader) (s *Stored, err error) {
	s = &Stored{Image{Width: p.Width, Height: p.Height, Bands: p.samples}, p.palette, p.alpha, p.compression == compressedJPEG}
	switch {
	case p.isBytes():
		s.Uint8, err = readChunks[uint8](p, src)
	case p.kind == npy.Uint && p.bits <= 16:
		s.Uint16, err = readChunks[uint16](p, src)
	default:
		s.Float, err = readChunks[float32](p, src)
	}
	if err != nil {
		return nil, err
	}
	switch {
	case p.photometric == whiteIsZero && p.samples == 1:
		invert(s.Uint8, p.bits)
		invert(s.Uint16, p.bits)
	case p.photometric == photometricInks && p.Bands != p.samples:
		s.Uint8, s.Bands = inksToRGB(s.Uint8, p.samples), 3
	}
	text, _ := p.bytes(src, tagNoData)
	if noData, err := strconv.ParseFloat(strings.Trim(string(text), "\x00 "), 64); err == nil && noData != 0 {
		for i, v := range s.Float {
			if v == float32(noData) {
				s.Float[i] = float32(math.NaN())
			}
		}
	}
	return s, nil
}

func invert[T uint8 | uint16](samples []T, bits int) {
	for i := range samples {
		samples[i] ^= 1<<bits - 1
	}
}
