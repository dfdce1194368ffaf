package tiff

import (
	"bytes"
	"errors"
	"io"
	"sort"

	"golang.org/x/image/ccitt"
)

// Flags of tagFaxOptions.
const (
	faxTwoDimensional = 1
	faxAlignedRows    = 4
)

// unpackFax undoes the three CCITT compressions.
func (p *Page) unpackFax(packed []byte, rows int) ([]byte, error) {
	plain := make([]byte, rows*p.rowBytes())
	switch options := p.single(tagFaxOptions, 0); {
	case p.compression == compressedFax4:
		return plain, p.readFax(plain, bytes.NewReader(packed), ccitt.Group4, false)
	case p.compression == compressedFax3 && options&faxTwoDimensional != 0:
		return nil, errors.New("two-dimensional fax 3 compression is not supported; save it with fax 4, LZW or Deflate")
	case p.compression == compressedFax3 && options&faxAlignedRows == 0:
		return plain, p.readFax(plain, bytes.NewReader(packed), ccitt.Group3, false)
	}
	// Each row starts on a byte. Package ccitt reads that only as a page of one
	// row, and does not say where it ended: that is at the fewest bytes that do.
	const endOfLine = "\x00\x10" // twelve bits, and padding
	for y := range rows {
		if p.compression == compressedFax3 {
			_, packed, _ = bytes.Cut(packed, []byte{1}) // the last byte of a padded end of line
		}
		read := func(size int) error {
			row := io.MultiReader(bytes.NewReader([]byte(endOfLine)), bytes.NewReader(packed[:size]))
			return p.readFax(plain[y*p.rowBytes():][:p.rowBytes()], row, ccitt.Group3, true)
		}
		size := sort.Search(len(packed), func(size int) bool { return read(size) == nil })
		if err := read(size); err != nil {
			return nil, err
		}
		packed = packed[size:]
	}
	return plain, nil
}

func (p *Page) readFax(plain []byte, r io.Reader, group ccitt.SubFormat, aligned bool) error {
	options := &ccitt.Options{Align: aligned, Invert: true}
	_, err := io.ReadFull(ccitt.NewReader(r, ccitt.MSB, group, p.chunkWidth, len(plain)/p.rowBytes(), options), plain)
	return err
}
