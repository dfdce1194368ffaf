// Package raw has what the readers of all formats need to get at a file's bytes and bits.
package raw

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// ErrTruncated says that a file ends before its content does.
var ErrTruncated = errors.New("the file is cut short")

// The most bytes that one compressed byte can stand for. They keep a small
// damaged file from asking for much memory.
const (
	DeflateRatio = 1032
	LZWRatio     = 4096
	JPEGRatio    = 8 * 64 // in pixels: each block of 64 takes a bit at least
)

// WithFile lends a file to use, and puts the file's name into any error.
func WithFile(path string, use func(*io.SectionReader) error) error {
	err := withFile(path, use)
	if failed, ok := err.(*fs.PathError); ok { //nolint:errorlint // a wrapped one is about another file
		err = failed.Err
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = ErrTruncated
	}
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", path, err)
	}
	return nil
}

func withFile(path string, use func(*io.SectionReader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return use(io.NewSectionReader(file, 0, info.Size()))
}

// At reads a part of a file. It allocates only for bytes that the file has.
func At(src *io.SectionReader, offset, size int64) ([]byte, error) {
	if offset < 0 || size < 0 || size > src.Size()-offset {
		return nil, ErrTruncated
	}
	data := make([]byte, size)
	if size == 0 {
		return data, nil
	}
	_, err := src.ReadAt(data, offset)
	return data, err
}

// Unsigned reads a number of up to eight bytes.
func Unsigned(stored []byte, bigEndian bool) int64 {
	var padded [8]byte
	if bigEndian {
		copy(padded[8-len(stored):], stored)
		return int64(binary.BigEndian.Uint64(padded[:]))
	}
	copy(padded[:], stored)
	return int64(binary.LittleEndian.Uint64(padded[:]))
}

// UnpackBits gives each sample of some bits, highest bit first, a place of its
// own. Every row starts on a byte.
func UnpackBits[T uint8 | uint16 | float32](packed []byte, perRow, rows, bits int) []T {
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

// AddLeft restores a row in which each byte is stored as its difference from the one a pixel before.
func AddLeft(row []byte, pixelBytes int) {
	if pixelBytes == 3 {
		var r, g, b byte
		for i := 0; i < len(row)-2; i += 3 {
			r, g, b = r+row[i], g+row[i+1], b+row[i+2]
			row[i], row[i+1], row[i+2] = r, g, b
		}
		return
	}
	for first := range pixelBytes {
		var left byte
		for i := first; i < len(row); i += pixelBytes {
			left += row[i]
			row[i] = left
		}
	}
}

// CloseUp removes the padding between rows, in place.
func CloseUp(pixels []uint8, stride, rowBytes, rows int) []uint8 {
	for y := 1; y < rows && stride != rowBytes; y++ {
		copy(pixels[y*rowBytes:], pixels[y*stride:][:rowBytes])
	}
	return pixels[:rows*rowBytes]
}

// DropLast removes each pixel's last band, in place.
func DropLast[T any](samples []T, bands int) []T {
	kept := 0
	for at := 0; at < len(samples); at += bands {
		for _, v := range samples[at : at+bands-1] {
			samples[kept] = v
			kept++
		}
	}
	return samples[:kept]
}
