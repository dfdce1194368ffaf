package imageio

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/potts/potts/sdk/npy"
)

// ImageJ, OME and Python's tifffile say in a description how the pages fit together.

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
	unlike := func(p *tiffPage) bool { return !p.isBandLike(first) || p.palette != nil }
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

// isBandLike reports whether a page has one band, of the size and type of another's.
func (p *tiffPage) isBandLike(other *tiffPage) bool {
	return p.samples == 1 && p.Width == other.Width && p.Height == other.Height && p.Orientation == other.Orientation &&
		p.bits == other.bits && p.kind == other.kind
}

var (
	imageJChannels = regexp.MustCompile(`(?s)^ImageJ=.*\nchannels=(\d{1,5})\b`)
	omePixels      = regexp.MustCompile(`<(?:\w+:)?Pixels\s[^>]*>`)
)

// statedChannels returns how many channels a description gives an image, and how many pages apart they lie.
func statedChannels(description []byte) (channels, apart int) {
	if stated := imageJChannels.FindSubmatch(description); stated != nil {
		channels, _ = strconv.Atoi(string(stated[1]))
		return channels, 1
	}
	var first struct {
		Order string `xml:"DimensionOrder,attr"`
		C     uint16 `xml:"SizeC,attr"`
		Z     uint16 `xml:"SizeZ,attr"`
		T     uint16 `xml:"SizeT,attr"`
	}
	tags := omePixels.FindAll(description, 2)
	if len(tags) != 1 || xml.Unmarshal(slices.Concat(bytes.TrimRight(tags[0], "/>"), []byte("/>")), &first) != nil {
		return 0, 0
	}
	faster, _, _ := strings.Cut(first.Order, "C")
	return int(first.C), map[string]int{"XY": 1, "XYZ": int(first.Z), "XYT": int(first.T),
		"XYZT": int(first.Z) * int(first.T), "XYTZ": int(first.Z) * int(first.T)}[faster]
}

// pagesAsBands joins the channels that ImageJ and OME save as a page each. A palette there only tints the display.
func pagesAsBands(planes []*tiffPage, description []byte) (pages []page) {
	channels, apart := statedChannels(description)
	if channels < 2 || apart < 1 || len(planes)%(channels*apart) != 0 ||
		slices.ContainsFunc(planes, func(p *tiffPage) bool { return !p.isBandLike(planes[0]) }) {
		return nil
	}
	header := planes[0].Header
	header.Bands = channels
	for i := range len(planes) / channels {
		first := i/apart*apart*channels + i%apart
		pages = append(pages, page{header, func(src *io.SectionReader) (*Stored, error) {
			s := &Stored{Image: Image{Width: header.Width, Height: header.Height, Bands: channels}}
			for band := range channels {
				plane, err := planes[first+band*apart].decode(src)
				if err != nil {
					return nil, err
				}
				s.Uint8 = setBand(s.Uint8, plane.Uint8, band, channels)
				s.Uint16 = setBand(s.Uint16, plane.Uint16, band, channels)
				s.Float = setBand(s.Float, plane.Float, band, channels)
			}
			return s, nil
		}})
	}
	return pages
}

// setBand makes room for all bands when it is given the first.
func setBand[T sample](samples, plane []T, band, bands int) []T {
	if band == 0 && plane != nil {
		samples = make([]T, bands*len(plane))
	}
	for i, v := range plane {
		samples[i*bands+band] = v
	}
	return samples
}
