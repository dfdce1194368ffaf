package imageio

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image/color"
	"io"
	"slices"
	"sync"

	"github.com/potts/potts/core/imageio/internal/inflate"
	"github.com/potts/potts/sdk/npy"
)

const pngSignature = "\x89PNG\r\n\x1a\n"

// PNG's colour types are made of these bits.
const (
	pngPalette = 1
	pngColour  = 2
	pngAlpha   = 4
)

// pngLayouts has the channels and the allowed depths of each colour type.
var pngLayouts = map[byte]struct {
	channels int
	depths   []int
}{
	0:                      {1, []int{1, 2, 4, 8, 16}},
	pngColour:              {3, []int{8, 16}},
	pngColour | pngPalette: {1, []int{1, 2, 4, 8}},
	pngAlpha:               {2, []int{8, 16}},
	pngColour | pngAlpha:   {4, []int{8, 16}},
}

// A chunk is a length, a name, the content and a checksum.
const chunkHead, chunkTail = 8, 4

// A pngFile is what precedes the pixels. Gamma and colour profiles are not applied.
type pngFile struct {
	Header
	depth, channels int
	kind            byte
	interlaced      bool
	palette         []color.RGBA
	pixelsAt        int64
}

func pngPages(src *io.SectionReader) ([]page, error) {
	var p pngFile
	for at := int64(len(pngSignature)); ; {
		head, err := readAt(src, at, chunkHead)
		if err != nil {
			return nil, err
		}
		size := chunkHead + int64(binary.BigEndian.Uint32(head)) + chunkTail
		switch string(head[4:]) {
		case "IDAT":
			p.pixelsAt = at
			err = p.settle()
			return []page{{p.Header, p.decode}}, err
		case "CgBI":
			return nil, errors.New("it is Apple's private variant of PNG; save it again as a standard one")
		case "IHDR", "PLTE", "eXIf", "acTL":
			chunk, err := readAt(src, at, size)
			if err == nil {
				err = p.note(chunk)
			}
			if err != nil {
				return nil, err
			}
		}
		at += size
	}
}

func chunkContent(chunk []byte) ([]byte, error) {
	end := len(chunk) - chunkTail
	if crc32.ChecksumIEEE(chunk[4:end]) != binary.BigEndian.Uint32(chunk[end:]) {
		return nil, fmt.Errorf("the file is damaged: its %s chunk fails its checksum", chunk[4:chunkHead])
	}
	return chunk[chunkHead:end], nil
}

func (p *pngFile) note(chunk []byte) error {
	content, err := chunkContent(chunk)
	if err != nil {
		return err
	}
	switch name := string(chunk[4:chunkHead]); {
	case name == "IHDR" && len(content) == 13 && content[10] == 0 && content[11] == 0 && content[12] <= 1:
		p.Width, p.Height = int(binary.BigEndian.Uint32(content)), int(binary.BigEndian.Uint32(content[4:]))
		p.depth, p.kind, p.interlaced = int(content[8]), content[9], content[12] == 1
	case name == "PLTE" && p.kind&pngPalette != 0 && len(content) <= 3*256:
		p.palette = nil
		for ; len(content) >= 3; content = content[3:] {
			p.palette = append(p.palette, color.RGBA{content[0], content[1], content[2], 255})
		}
	case name == "eXIf":
		p.Orientation = exifOrientation(content)
	case name == "acTL" && len(content) >= 4 && binary.BigEndian.Uint32(content) > 1:
		return errAnimated
	}
	return nil
}

func (p *pngFile) settle() error {
	layout := pngLayouts[p.kind]
	if !slices.Contains(layout.depths, p.depth) || p.kind&pngPalette != 0 && p.palette == nil {
		return errors.New("the PNG header is damaged")
	}
	p.channels, p.Bands = layout.channels, 1
	if p.kind == 0 && p.depth < 8 {
		p.palette = greyRamp(p.depth)
	}
	if p.palette != nil {
		p.Bands = paletteBands(p.palette)
	} else if p.kind&pngColour != 0 {
		p.Bands = 3
	}
	return nil
}

// greyRamp is the palette that spreads samples of under 8 bits from black to white.
func greyRamp(depth int) []color.RGBA {
	ramp := make([]color.RGBA, 1<<depth)
	for i := range ramp {
		grey := uint8(i * 255 / (len(ramp) - 1))
		ramp[i] = color.RGBA{grey, grey, grey, 255}
	}
	return ramp
}

// A pass is the pixels from (x, y) on, at every dx-th column of every dy-th row.
type pass struct{ x, y, dx, dy int }

var adam7 = []pass{{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}}

// measure returns a pass's size in pixels, and in bytes with each row's filter byte.
func (p *pngFile) measure(in pass) (width, height, bytes int) {
	width, height = (p.Width-in.x+in.dx-1)/in.dx, (p.Height-in.y+in.dy-1)/in.dy
	return width, height, height * (min(width, 1) + (width*p.channels*p.depth+7)/8)
}

func (p *pngFile) decode(src *io.SectionReader) (*Stored, error) {
	passes := []pass{{0, 0, 1, 1}}
	if p.interlaced {
		passes = adam7
	}
	total := 0
	for _, in := range passes {
		_, _, bytes := p.measure(in)
		total += bytes
	}
	filtered, err := p.inflate(src, total)
	if err != nil {
		return nil, err
	}
	var pixels []byte
	pixelBytes := p.channels * max(1, p.depth/8)
	if p.interlaced {
		pixels = make([]byte, p.Width*p.Height*pixelBytes)
	}
	for _, in := range passes {
		width, height, bytes := p.measure(in)
		if bytes == 0 {
			continue
		}
		rows, err := unfilter(filtered[:bytes], height, pixelBytes)
		if err != nil {
			return nil, err
		}
		if filtered = filtered[bytes:]; p.depth < 8 {
			rows = unpackBits[uint8](rows, width, height, p.depth)
		}
		if !p.interlaced {
			pixels = rows
			break
		}
		for y := in.y; y < p.Height; y += in.dy {
			for x := in.x; x < p.Width; x += in.dx {
				rows = rows[copy(pixels[(y*p.Width+x)*pixelBytes:][:pixelBytes], rows):]
			}
		}
	}
	s := &Stored{Image: Image{Width: p.Width, Height: p.Height, Bands: p.channels}, Palette: p.palette, Alpha: p.kind&pngAlpha != 0}
	if p.depth == 16 {
		s.Uint16 = make([]uint16, len(pixels)/2)
		npy.Convert(s.Uint16, pixels, npy.Type{Kind: npy.Uint, Size: 2, BigEndian: true})
	} else {
		s.Uint8 = pixels
	}
	return s, nil
}

// Reusing the buffers of small files saves clearing and collecting them.
var fileBuffers = sync.Pool{New: func() any { return new([1 << 20]byte) }}

// inflate joins the IDAT chunks and decompresses them. The chunks' checksums
// cover the data, so zlib's own is not computed.
func (p *pngFile) inflate(src *io.SectionReader, size int) ([]byte, error) {
	left := int(src.Size() - p.pixelsAt)
	if left < size/inflate.MaxRatio+chunkHead {
		return nil, errTruncated
	}
	buffer := fileBuffers.Get().(*[1 << 20]byte)
	defer fileBuffers.Put(buffer)
	chunks := slices.Grow(buffer[:0], left)[:left]
	if _, err := src.ReadAt(chunks, p.pixelsAt); err != nil {
		return nil, err
	}
	stream := chunks[:0]
	for len(chunks) >= chunkHead && string(chunks[4:chunkHead]) == "IDAT" {
		end := chunkHead + int(binary.BigEndian.Uint32(chunks)) + chunkTail
		if end > len(chunks) {
			return nil, errTruncated
		}
		content, err := chunkContent(chunks[:end])
		if err != nil {
			return nil, err
		}
		stream, chunks = append(stream, content...), chunks[end:]
	}
	const zlibHeader = 2
	if len(stream) < zlibHeader {
		return nil, errTruncated
	}
	filtered := make([]byte, size)
	return filtered, inflate.Fill(filtered, stream[zlibHeader:])
}

// unpackBits gives each sample of some bits, highest bit first, a place of its
// own. Every row starts on a byte.
func unpackBits[T uint8 | uint16](packed []byte, perRow, rows, bits int) []T {
	samples := make([]T, perRow*rows)
	for y := range rows {
		row := packed[y*((perRow*bits+7)/8):]
		var window, held uint
		for i := range perRow {
			for ; held < uint(bits); held += 8 {
				window, row = window<<8|uint(row[0]), row[1:]
			}
			held -= uint(bits)
			samples[y*perRow+i] = T(window >> held & (1<<bits - 1))
		}
	}
	return samples
}
