// Package png reads and writes the samples of PNG files. It reads photographs
// about three times as fast as image/png, which matters to the fastest pipelines.
// It writes no faster, but takes the rows one at a time, which image/png cannot.
package png

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image/color"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"

	"github.com/potts/potts/core/imageio/internal/raw"
)

// Signature begins every PNG file.
const Signature = "\x89PNG\r\n\x1a\n"

// PNG's colour types are made of these bits.
const (
	hasPalette = 1
	hasColour  = 2
	hasAlpha   = 4
)

// layouts has the channels and the allowed depths of each colour type.
var layouts = map[byte]struct {
	channels int
	depths   []int
}{
	0:                      {1, []int{1, 2, 4, 8, 16}},
	hasColour:              {3, []int{8, 16}},
	hasColour | hasPalette: {1, []int{1, 2, 4, 8}},
	hasAlpha:               {2, []int{8, 16}},
	hasColour | hasAlpha:   {4, []int{8, 16}},
}

// A chunk is a length, a name, the content and a checksum.
const chunkHead, chunkTail = 8, 4

// A Header is what precedes the pixels. Gamma and colour profiles are not read.
type Header struct {
	Width, Height  int
	Channels, Bits int
	Palette        []color.RGBA
	// Transparency is the tRNS chunk: an opacity for each entry of the palette,
	// or else the one colour that is transparent, with two bytes a sample.
	Transparency []byte
	Exif         []byte
	Animated     bool

	colourType byte
	interlaced bool
	pixelsAt   int64
}

// Alpha reports whether the last channel is opacity.
func (h *Header) Alpha() bool { return h.colourType&hasAlpha != 0 }

// ReadHeader reads up to the pixels.
func ReadHeader(src *io.SectionReader) (*Header, error) {
	h := new(Header)
	for at := int64(len(Signature)); ; {
		head, err := raw.At(src, at, chunkHead)
		if err != nil {
			return nil, err
		}
		size := chunkHead + int64(binary.BigEndian.Uint32(head)) + chunkTail
		switch string(head[4:]) {
		case "IDAT":
			layout := layouts[h.colourType]
			if !slices.Contains(layout.depths, h.Bits) || h.colourType&hasPalette != 0 && h.Palette == nil {
				return nil, errors.New("the PNG header is damaged")
			}
			h.Channels, h.pixelsAt = layout.channels, at
			return h, nil
		case "CgBI":
			return nil, errors.New("it is Apple's private variant of PNG; save it again as a standard one")
		case "IHDR", "PLTE", "tRNS", "eXIf", "acTL":
			chunk, err := raw.At(src, at, size)
			if err == nil {
				err = h.note(chunk)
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

func (h *Header) note(chunk []byte) error {
	content, err := chunkContent(chunk)
	if err != nil {
		return err
	}
	switch name := string(chunk[4:chunkHead]); {
	case name == "IHDR" && len(content) == 13 && content[10] == 0 && content[11] == 0 && content[12] <= 1:
		h.Width, h.Height = int(binary.BigEndian.Uint32(content)), int(binary.BigEndian.Uint32(content[4:]))
		h.Bits, h.colourType, h.interlaced, h.Palette = int(content[8]), content[9], content[12] == 1, nil
	case name == "PLTE" && h.colourType&hasPalette != 0 && len(content) <= 3*256:
		h.Palette = nil
		for ; len(content) >= 3; content = content[3:] {
			h.Palette = append(h.Palette, color.RGBA{content[0], content[1], content[2], 255})
		}
	case name == "tRNS":
		h.Transparency = content
	case name == "eXIf":
		h.Exif = content
	case name == "acTL" && len(content) >= 4:
		h.Animated = binary.BigEndian.Uint32(content) > 1
	}
	return nil
}

// A pass is the pixels from (x, y) on, at every dx-th column of every dy-th row.
type pass struct{ x, y, dx, dy int }

var adam7 = []pass{{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}}

// measure returns a pass's size in pixels, and in bytes with each row's filter byte.
func (h *Header) measure(in pass) (width, height, size int) {
	width, height = (h.Width-in.x+in.dx-1)/in.dx, (h.Height-in.y+in.dy-1)/in.dy
	return width, height, height * (min(width, 1) + (width*h.Channels*h.Bits+7)/8)
}

// Decode returns the samples row by row: a byte each, or for 16 bits two, the high one first.
func (h *Header) Decode(src *io.SectionReader) ([]byte, error) {
	passes := []pass{{0, 0, 1, 1}}
	if h.interlaced {
		passes = adam7
	}
	total := 0
	for _, in := range passes {
		_, _, size := h.measure(in)
		total += size
	}
	filtered, err := h.inflate(src, total)
	if err != nil {
		return nil, err
	}
	var pixels []byte
	pixelBytes := h.Channels * max(1, h.Bits/8)
	if h.interlaced {
		pixels = make([]byte, h.Width*h.Height*pixelBytes)
	}
	for _, in := range passes {
		width, height, size := h.measure(in)
		if size == 0 {
			continue
		}
		rows, err := unfilter(filtered[:size], height, pixelBytes)
		if err != nil {
			return nil, err
		}
		filtered = filtered[size:]
		if h.Bits < 8 {
			rows = raw.UnpackBits[uint8](rows, width, height, h.Bits)
		}
		if !h.interlaced {
			pixels = rows
			break
		}
		for y := in.y; y < h.Height; y += in.dy {
			for x := in.x; x < h.Width; x += in.dx {
				rows = rows[copy(pixels[(y*h.Width+x)*pixelBytes:][:pixelBytes], rows):]
			}
		}
	}
	return pixels, nil
}

// Reusing the buffers of small files saves clearing and collecting them.
var fileBuffers = sync.Pool{New: func() any { return new([1 << 20]byte) }}

// inflate joins the IDAT chunks and decompresses them. The chunks' checksums
// cover the data, so zlib's own is not computed.
func (h *Header) inflate(src *io.SectionReader, size int) ([]byte, error) {
	left := int(src.Size() - h.pixelsAt)
	if left < size/raw.DeflateRatio+chunkHead {
		return nil, raw.ErrTruncated
	}
	buffer := fileBuffers.Get().(*[1 << 20]byte)
	defer fileBuffers.Put(buffer)
	chunks := slices.Grow(buffer[:0], left)[:left]
	if _, err := src.ReadAt(chunks, h.pixelsAt); err != nil {
		return nil, err
	}
	stream := chunks[:0]
	for len(chunks) >= chunkHead && string(chunks[4:chunkHead]) == "IDAT" {
		end := chunkHead + int(binary.BigEndian.Uint32(chunks)) + chunkTail
		if end > len(chunks) {
			return nil, raw.ErrTruncated
		}
		content, err := chunkContent(chunks[:end])
		if err != nil {
			return nil, err
		}
		stream, chunks = append(stream, content...), chunks[end:]
	}
	const zlibHeader = 2
	if len(stream) < zlibHeader {
		return nil, raw.ErrTruncated
	}
	inflater := inflaters.Get().(io.ReadCloser)
	defer inflaters.Put(inflater)
	if err := inflater.(flate.Resetter).Reset(bytes.NewReader(stream[zlibHeader:]), nil); err != nil {
		return nil, err
	}
	filtered := make([]byte, size)
	_, err := io.ReadFull(inflater, filtered)
	return filtered, err
}

var inflaters = sync.Pool{New: func() any { return flate.NewReader(nil) }}
