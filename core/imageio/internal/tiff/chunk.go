package tiff

import (
	"cmp"
	"fmt"
	"image"
	"io"
	"runtime"
	"slices"

	"github.com/potts/potts/core/imageio/internal/raw"
	"github.com/potts/potts/sdk/npy"
	"github.com/potts/potts/sdk/parallel"
)

// A Sample is a type that pages are read into.
type Sample interface{ uint8 | uint16 | float32 }

// A chunk is one strip or tile.
type chunk struct {
	offset, size int64
	area         image.Rectangle // that it stores, which may overhang the page's right edge
	band         int             // of its first sample
}

// isAbsent reports whether the writer left the chunk out, as GDAL does where there is no data.
func (c chunk) isAbsent() bool { return c.size == 0 }

func (p *Page) grid() (across, down int) {
	return (p.Width + p.chunkWidth - 1) / p.chunkWidth, (p.Height + p.chunkHeight - 1) / p.chunkHeight
}

func (p *Page) chunkSamples() int {
	if p.Planar {
		return 1
	}
	return p.Samples
}

func (p *Page) rowBytes() int { return (p.chunkWidth*p.chunkSamples()*p.Bits + 7) / 8 }

// isPlainStrips reports whether any pixel can be read straight from the file.
func (p *Page) isPlainStrips() bool {
	return p.compression == uncompressed && p.offsetsTag == tagStripOffsets && p.Bits%8 == 0 && p.single(tagFillOrder, 1) != 2
}

// chunks lists those that a rectangle touches.
func (p *Page) chunks(src *io.SectionReader, area image.Rectangle) (chunks []chunk, err error) {
	across, down := p.grid()
	left, right := area.Min.X/p.chunkWidth, (area.Max.X-1)/p.chunkWidth+1
	top, bottom := area.Min.Y/p.chunkHeight, (area.Max.Y-1)/p.chunkHeight+1
	for band := 0; band < p.Samples; band += p.chunkSamples() {
		first, count := int64((band*down+top)*across), int64((bottom-top)*across)
		offsets, err := p.someNumbers(src, p.offsetsTag, first, count)
		if err != nil {
			return nil, err
		}
		sizes, err := p.someNumbers(src, p.sizesTag, first, count)
		if err != nil {
			return nil, err
		}
		for row := top; row < bottom; row++ {
			for column := left; column < right; column++ {
				i, x, y := (row-top)*across+column, column*p.chunkWidth, row*p.chunkHeight
				c := chunk{offsets[i] + p.shift, sizes[i], image.Rect(x, y, x+p.chunkWidth, min(y+p.chunkHeight, p.Height)), band}
				least := int64(c.area.Dy() * p.rowBytes() / compressionRatios[p.compression])
				if sparse := c.isAbsent() && c.offset == 0; !sparse && (c.offset < 0 || c.size < max(1, least) || c.size > src.Size()-c.offset) {
					return nil, raw.ErrTruncated
				}
				chunks = append(chunks, c)
			}
		}
	}
	return chunks, nil
}

// Read returns the samples of a rectangle, row by row and the bands of a pixel
// together, in memory of their own. Where the file leaves all bands out they
// are blank, and absent lists those parts.
func Read[T Sample](p *Page, area image.Rectangle, blank T) (samples []T, absent []image.Rectangle, err error) {
	err = raw.WithFile(p.Path, func(src *io.SectionReader) error {
		chunks, err := p.chunks(src, area)
		if err != nil {
			return err
		}
		absent = p.absentParts(chunks, area)
		samples, err = assemble(p, src, chunks, area, blank)
		return err
	})
	return samples, absent, err
}

func (p *Page) absentParts(chunks []chunk, area image.Rectangle) (absent []image.Rectangle) {
	samplesAbsent := map[image.Rectangle]int{}
	for _, c := range chunks {
		if c.isAbsent() {
			samplesAbsent[c.area] += p.chunkSamples()
			if samplesAbsent[c.area] == p.Samples {
				absent = append(absent, c.area.Intersect(area))
			}
		}
	}
	return absent
}

func assemble[T Sample](p *Page, src *io.SectionReader, chunks []chunk, area image.Rectangle, blank T) ([]T, error) {
	if c := chunks[0]; len(chunks) == 1 && c.area == area && !c.isAbsent() {
		return decodeChunk[T](p, src, c)
	}
	var samples []T
	if p.Sparse {
		samples = slices.Repeat([]T{blank}, area.Dx()*area.Dy()*p.Samples)
	} else {
		samples = make([]T, area.Dx()*area.Dy()*p.Samples)
	}
	errs := make([]error, len(chunks))
	page := image.Rect(0, 0, p.Width, p.Height)
	parallel.For(runtime.GOMAXPROCS(0), len(chunks), func(_, i int) {
		c := chunks[i]
		var values []T
		switch {
		case c.isAbsent():
			return
		case p.isPlainStrips():
			values, errs[i] = readPlain[T](p, src, c, c.area.Intersect(area))
			c.area = c.area.Intersect(area)
		case c.area.Intersect(page).In(area):
			values, errs[i] = decodeChunk[T](p, src, c)
		default: // a neighbouring rectangle will want the rest
			values, errs[i] = cachedChunk[T](p, src, c)
		}
		if errs[i] == nil {
			paste(p, samples, area, values, c)
		}
	})
	return samples, cmp.Or(errs...)
}

// paste copies a chunk's values to their places among the samples of an area.
func paste[T Sample](p *Page, samples []T, area image.Rectangle, values []T, c chunk) {
	shared, n := c.area.Intersect(area), p.chunkSamples()
	for y := shared.Min.Y; y < shared.Max.Y; y++ {
		from := values[((y-c.area.Min.Y)*c.area.Dx()+shared.Min.X-c.area.Min.X)*n:][:shared.Dx()*n]
		to := samples[((y-area.Min.Y)*area.Dx()+shared.Min.X-area.Min.X)*p.Samples+c.band:]
		if n == p.Samples {
			copy(to, from)
			continue
		}
		for x, v := range from {
			to[x*p.Samples] = v
		}
	}
}

// readPlain reads just a part of an uncompressed strip.
func readPlain[T Sample](p *Page, src *io.SectionReader, c chunk, part image.Rectangle) ([]T, error) {
	pixelBytes := p.chunkSamples() * p.Bits / 8
	plain := make([]byte, part.Dx()*part.Dy()*pixelBytes)
	at, run := c.offset+int64((part.Min.Y-c.area.Min.Y)*p.rowBytes()+part.Min.X*pixelBytes), part.Dx()*pixelBytes
	if part.Dx() == p.Width {
		run = len(plain)
	}
	for row := range slices.Chunk(plain, run) {
		if _, err := src.ReadAt(row, at); err != nil {
			return nil, err
		}
		at += int64(p.rowBytes())
	}
	return convert[T](plain, p.sampleType()), nil
}

func decodeChunk[T Sample](p *Page, src *io.SectionReader, c chunk) ([]T, error) {
	plain, err := p.decompress(src, c)
	if err != nil {
		return nil, err
	}
	const noPredictor, differences, floatDifferences = 1, 2, 3
	stored, predictor := p.sampleType(), p.single(tagPredictor, noPredictor)
	switch {
	case predictor == noPredictor || slices.Contains([]int{uncompressed, compressedPackBits, compressedJPEG}, p.compression):
	case predictor == differences && p.Bits%8 == 0:
		for row := range slices.Chunk(plain, p.rowBytes()) {
			undoDifferences(row, stored, p.chunkSamples())
		}
		stored.BigEndian = false
	case predictor == floatDifferences && p.Kind == npy.Float:
		for row := range slices.Chunk(plain, p.rowBytes()) {
			undoFloatDifferences(row, stored.Size, p.chunkSamples())
		}
		stored.BigEndian = true
	default:
		return nil, fmt.Errorf("TIFF predictor %d is not supported for samples of %d bits", predictor, p.Bits)
	}
	if p.Bits%8 != 0 {
		return raw.UnpackBits[T](plain, p.chunkWidth*p.chunkSamples(), c.area.Dy(), p.Bits), nil
	}
	return convert[T](plain, stored), nil
}

func convert[T Sample](plain []byte, stored npy.Type) []T {
	if same, ok := any(plain).([]T); ok && stored.Size == 1 {
		return same
	}
	values := make([]T, len(plain)/stored.Size)
	npy.Convert(values, plain, stored)
	return values
}
