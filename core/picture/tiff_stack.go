package picture

import (
	"encoding/json"
	"io"
	"regexp"
	"slices"
	"strconv"

	"github.com/potts/potts/sdk/npy"
)

// ImageJ and Python's tifffile say in a description how the pages fit together.

var imageJCount = regexp.MustCompile(`(?s)^ImageJ=.*\nimages=(\d+)`)

// statedShape is the shape of the array that tifffile saved, if it did.
func statedShape(description []byte) []int {
	var stated struct{ Shape []int }
	if end := slices.Index(description, 0); end < 0 || json.Unmarshal(description[:end], &stated) != nil {
		return nil
	}
	return stated.Shape
}

// impliedPages finds the pages of a large stack that has one directory, and the
// rest of its pixels in a row behind the first page's.
func (p *tiffPage) impliedPages(src *io.SectionReader, description []byte) ([]*tiffPage, error) {
	samples := p.Width * p.Height * p.samples
	count := npy.Header{Shape: statedShape(description)}.Len() / samples
	if stated := imageJCount.FindSubmatch(description); stated != nil {
		count, _ = strconv.Atoi(string(stated[1])) // too large a number comes back as the largest
	}
	// A page that was cut out of a stack keeps the description but not the pixels.
	pages, size := []*tiffPage{p}, int64(samples*p.bits+7)/8
	if p.compression != uncompressed || int64(count) > src.Size()/size {
		return pages, nil
	}
	if count > MaxPages {
		return nil, errTooManyPages
	}
	for i := 1; i < count; i++ {
		next := *p
		next.shift = int64(i) * size
		pages = append(pages, &next)
	}
	return pages, nil
}

// pagesAsRows recognises an array of shape (height, width, bands) that tifffile,
// unless told otherwise, saves as a very narrow page for each row.
func pagesAsRows(rows []*tiffPage, description []byte) []page {
	const narrow = 24
	first := rows[0]
	header := Header{Width: first.Height, Height: len(rows), Bands: first.Width}
	unlike := func(p *tiffPage) bool {
		return p.Header != first.Header || p.samples != 1 || p.bits != first.bits || p.kind != first.kind || p.palette != nil
	}
	if !slices.Equal(statedShape(description), []int{header.Height, header.Width, header.Bands}) ||
		header.Bands > min(narrow, header.Width-1, header.Height-1) || slices.ContainsFunc(rows, unlike) {
		return nil
	}
	return []page{{header, func(src *io.SectionReader) (*Stored, error) {
		s := &Stored{Image: Image{Width: header.Width, Height: header.Height, Bands: header.Bands}}
		for _, p := range rows {
			row, err := p.decode(src)
			if err != nil {
				return nil, err
			}
			s.Uint8, s.Uint16, s.Float = append(s.Uint8, row.Uint8...), append(s.Uint16, row.Uint16...), append(s.Float, row.Float...)
		}
		return s, nil
	}}}
}
