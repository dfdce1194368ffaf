package png

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"slices"
	"sync"

	"github.com/klauspost/compress/zlib"
)

// Setting a compressor up costs more than compressing a small mask.
var compressors = sync.Pool{New: func() any {
	w, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // only a wrong level fails
	return w
}}

// Encode returns a file of one or three channels of 8 or 16 bits, whose samples
// fillRow gives as [Header.Decode] does. The stamp may be empty.
func Encode(h Header, stamp string, fillRow func(y int, row []byte)) []byte {
	var colourType byte
	if h.Palette != nil {
		colourType = hasPalette | hasColour
	} else if h.Channels == 3 {
		colourType = hasColour
	}
	header := binary.BigEndian.AppendUint32(nil, uint32(h.Width))
	header = binary.BigEndian.AppendUint32(header, uint32(h.Height))
	file := appendChunk([]byte(Signature), "IHDR", append(header, byte(h.Bits), colourType, 0, 0, 0))
	if stamp != "" {
		file = appendChunk(file, "tEXt", []byte(stampKeyword+stamp))
	}
	if h.Palette != nil {
		var entries []byte
		for _, c := range h.Palette {
			entries = append(entries, c.R, c.G, c.B)
		}
		file = appendChunk(file, "PLTE", entries)
	}
	if h.Transparency != nil {
		file = appendChunk(file, "tRNS", h.Transparency)
	}
	for part := range slices.Chunk(compressRows(h, fillRow), 1<<30) {
		file = appendChunk(file, "IDAT", part)
	}
	return appendChunk(file, "IEND", nil)
}

// compressRows stores a row of palette indices as it is, and any other as its difference from the one above.
func compressRows(h Header, fillRow func(y int, row []byte)) []byte {
	var out bytes.Buffer
	compressor := compressors.Get().(*zlib.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(&out)
	above := make([]byte, h.Width*h.Channels*h.Bits/8)
	line := make([]byte, 1+len(above))
	for y := range h.Height {
		row := line[1:]
		fillRow(y, row)
		if h.Palette == nil {
			line[0] = filterUp
			for i, v := range row {
				row[i], above[i] = v-above[i], v
			}
		}
		_, _ = compressor.Write(line) // a buffer takes anything
	}
	_ = compressor.Close()
	return out.Bytes()
}

func appendChunk(file []byte, name string, content []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(content)))
	start := len(file)
	file = append(append(file, name...), content...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}
