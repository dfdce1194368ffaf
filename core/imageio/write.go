package imageio

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image/color"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/zlib"

	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/sdk/raster"
)

// WriteLabels saves a mask as a palette PNG in which each pixel's index is its
// label. There is a colour for each class; [raster.Ignored] is transparent.
// [ReadStamp] finds the stamp again; it may be empty.
func WriteLabels(path string, mask raster.Mask, colours []color.RGBA, stamp string) error {
	entries := len(colours)
	if bytes.IndexByte(mask.Labels, raster.Ignored) >= 0 {
		entries = 256
	}
	palette := make([]byte, 3*entries)
	for i, c := range colours {
		palette[3*i], palette[3*i+1], palette[3*i+2] = c.R, c.G, c.B
	}
	m := &Image{Width: mask.Width, Height: mask.Height, Bands: 1, Uint8: mask.Labels}
	return atomicfile.Write(path, func(w io.Writer) error { return encodePNG(w, m, palette, stamp) })
}

// WritePNG saves a grey or colour image of 8 or 16 bits, with a stamp as in [WriteLabels].
func WritePNG(path string, m *Image, stamp string) error {
	if m.Float != nil || m.Bands != 1 && m.Bands != 3 {
		return fmt.Errorf("cannot write %s: a PNG holds one or three bands of integers", path)
	}
	return atomicfile.Write(path, func(w io.Writer) error { return encodePNG(w, m, nil, stamp) })
}

// Setting a compressor up costs more than compressing a small mask.
var compressors = sync.Pool{New: func() any {
	w, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // only a wrong level fails
	return w
}}

func encodePNG(w io.Writer, m *Image, palette []byte, stamp string) error {
	depth, kind := 8, byte(0)
	if m.Uint16 != nil {
		depth = 16
	}
	if palette != nil {
		kind = pngPalette | pngColour
	} else if m.Bands == 3 {
		kind = pngColour
	}
	header := binary.BigEndian.AppendUint32(nil, uint32(m.Width))
	header = binary.BigEndian.AppendUint32(header, uint32(m.Height))
	file := appendChunk([]byte(pngSignature), "IHDR", append(header, byte(depth), kind, 0, 0, 0))
	if stamp != "" {
		file = appendChunk(file, "tEXt", []byte(stampKeyword+stamp))
	}
	if palette != nil {
		file = appendChunk(file, "PLTE", palette)
	}
	if len(palette) > 3*raster.Ignored {
		file = appendChunk(file, "tRNS", append(bytes.Repeat([]byte{255}, raster.Ignored), 0))
	}
	pixels, err := compressRows(m, m.Width*m.Bands*depth/8, palette == nil)
	if err != nil {
		return err
	}
	for part := range slices.Chunk(pixels, 1<<30) {
		file = appendChunk(file, "IDAT", part)
	}
	_, err = w.Write(appendChunk(file, "IEND", nil))
	return err
}

// compressRows stores each row as it is or, for pictures, as its difference from the one above.
func compressRows(m *Image, rowBytes int, differences bool) ([]byte, error) {
	var out bytes.Buffer
	compressor := compressors.Get().(*zlib.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(&out)
	line, above := make([]byte, 1+rowBytes), make([]byte, rowBytes)
	for y := range m.Height {
		row := line[1:]
		if m.Uint16 != nil {
			for i, v := range m.Uint16[y*rowBytes/2:][:rowBytes/2] {
				binary.BigEndian.PutUint16(row[2*i:], v)
			}
		} else {
			copy(row, m.Uint8[y*rowBytes:])
		}
		if differences {
			line[0] = filterUp
			for i, v := range row {
				row[i], above[i] = v-above[i], v
			}
		}
		if _, err := compressor.Write(line); err != nil {
			return nil, err
		}
	}
	err := compressor.Close()
	return out.Bytes(), err
}

func appendChunk(file []byte, name string, content []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(content)))
	start := len(file)
	file = append(append(file, name...), content...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}
