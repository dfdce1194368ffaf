// Package jpeg makes Go's decoder read the files, and give the pixels, that libjpeg does.
package jpeg

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/jpeg"
	"io"
	"math"
	"math/bits"
	"slices"

	"github.com/potts/potts/core/imageio/internal/raw"
)

// The JPEG markers that matter here.
const (
	markerProgressive = 0xc2
	markerHuffman     = 0xc4
	markerRestart0    = 0xd0
	markerRestart7    = 0xd7
	markerEnd         = 0xd9
	markerScan        = 0xda
	markerQuantiser   = 0xdb
	markerInterval    = 0xdd
)

// A segment is a marker with its parameters and, for a scan, the coded data behind them.
type segment struct {
	marker      byte
	body, coded []byte
}

// Decode is [jpeg.Decode], and also reads progressive files that have both
// restart markers and subsampled colour. In a scan of the luma alone, image/jpeg
// counts the restart interval in groups of blocks where the standard has single
// blocks. In a grey file the two agree, so those scans are decoded as one.
func Decode(r io.Reader) (image.Image, error) {
	file, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	segments, err := split(file)
	if err != nil {
		return nil, err
	}
	frame := slices.IndexFunc(segments, func(s segment) bool {
		return s.marker == markerProgressive && len(s.body) == 6+3*3 && s.body[7] != 0x11
	})
	if frame < 0 || !slices.ContainsFunc(segments, func(s segment) bool { return s.marker == markerInterval }) {
		return jpeg.Decode(bytes.NewReader(file))
	}
	header := segments[frame].body
	lumaID, lumaTable := header[6], header[8]
	var colour, grey []segment
	hasMeans := false // the grey file does, which is so if the first scan of them is not shared with the chroma
	for _, s := range segments {
		switch {
		case s.marker == markerProgressive:
			oneBand := slices.Concat(header[:5], []byte{1, lumaID, 0x11, lumaTable})
			colour, grey = append(colour, s), append(grey, segment{marker: s.marker, body: oneBand})
		case s.marker != markerScan:
			colour, grey = append(colour, s), append(grey, s)
		case len(s.body) == 6 && s.body[1] == lumaID:
			grey, hasMeans = append(grey, s), hasMeans || s.body[3] == 0 && s.body[5]>>4 == 0
		default:
			colour = append(colour, s)
		}
	}
	decoded, err := jpeg.Decode(join(colour))
	if err != nil {
		return nil, err
	}
	m, ok := decoded.(*image.YCbCr)
	if !ok {
		return nil, jpeg.UnsupportedError("subsampled RGB with restart markers")
	}
	if !hasMeans {
		grey = append(grey, meansScan(m, lumaID, meanStep(segments, lumaTable))...)
	}
	decoded, err = jpeg.Decode(join(grey))
	if err != nil {
		return nil, err
	}
	luma := decoded.(*image.Gray) // its frame has one band
	m.Y, m.YStride = luma.Pix, luma.Stride
	return m, nil
}

// split returns nothing for a file with stray bytes, and leaves those to the decoder.
func split(file []byte) (segments []segment, err error) {
	for rest := file[min(2, len(file)):]; len(rest) >= 2; {
		switch {
		case rest[0] != 0xff || rest[1] == 0 || isRestart(rest[1]):
			return nil, nil
		case rest[1] == 0xff: // padding
			rest = rest[1:]
			continue
		case rest[1] == markerEnd:
			return segments, nil
		case len(rest) < 4:
			return nil, io.ErrUnexpectedEOF
		}
		end := max(4, 2+int(binary.BigEndian.Uint16(rest[2:])))
		if end > len(rest) {
			break
		}
		s := segment{marker: rest[1], body: rest[4:end]}
		if s.marker == markerScan {
			s.coded = rest[end:][:codedLength(rest[end:])]
		}
		segments, rest = append(segments, s), rest[end+len(s.coded):]
	}
	return nil, io.ErrUnexpectedEOF
}

func isRestart(marker byte) bool { return marker >= markerRestart0 && marker <= markerRestart7 }

// codedLength finds the first marker that is neither a restart nor an escaped 0xff.
func codedLength(data []byte) int {
	for at := 0; ; at++ {
		ahead := bytes.IndexByte(data[at:], 0xff)
		at += ahead
		if ahead < 0 || at+1 == len(data) {
			return len(data)
		}
		if next := data[at+1]; next != 0 && next != 0xff && !isRestart(next) {
			return at
		}
	}
}

func join(segments []segment) io.Reader {
	file := []byte("\xff\xd8")
	for _, s := range segments {
		file = binary.BigEndian.AppendUint16(append(file, 0xff, s.marker), uint16(2+len(s.body)))
		file = append(append(file, s.body...), s.coded...)
	}
	return bytes.NewReader(append(file, 0xff, markerEnd))
}

// meanStep is the first entry of a quantisation table: the unit of eight times a block's mean.
func meanStep(segments []segment, table byte) int {
	step := 1
	for _, s := range segments {
		for rest := s.body; s.marker == markerQuantiser && len(rest) > 64; {
			size := 1 + int(rest[0]>>4&1)
			if rest[0]&15 == table {
				step = max(1, int(raw.Unsigned(rest[1:][:size], true)))
			}
			rest = rest[min(1+64*size, len(rest)):]
		}
	}
	return step
}

// meansScan codes the mean of each block of luma, from an image whose blocks are still flat.
func meansScan(flat *image.YCbCr, lumaID byte, step int) []segment {
	// A difference is its number of bits, as a code of four bits, and then those bits.
	const codeBits, codes = 4, 12
	huffman := make([]byte, 1+16)
	huffman[codeBits] = codes
	for size := range byte(codes) {
		huffman = append(huffman, size)
	}
	var (
		coded         []byte
		pending, held int
	)
	put := func(value, size int) {
		pending, held = pending<<size|value&(1<<size-1), held+size
		for ; held >= 8; held -= 8 {
			coded = append(coded, byte(pending>>(held-8)))
			if coded[len(coded)-1] == 0xff {
				coded = append(coded, 0)
			}
		}
	}
	before := 0
	for y := 0; y < flat.Rect.Dy(); y += 8 {
		for x := 0; x < flat.Rect.Dx(); x += 8 {
			mean := int(math.Round(8 * (float64(flat.Y[y*flat.YStride+x]) - 128) / float64(step)))
			change := mean - before
			size := bits.Len(uint(max(change, -change)))
			if change < 0 {
				change--
			}
			put(size, codeBits)
			put(change, size)
			before = mean
		}
	}
	put(-1, 7)
	return []segment{
		{marker: markerInterval, body: []byte{0, 0}},
		{marker: markerHuffman, body: huffman},
		{markerScan, []byte{1, lumaID, 0, 0, 0, 0}, coded},
	}
}
