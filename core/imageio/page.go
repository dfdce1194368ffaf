package imageio

import (
	"errors"
	"io"

	"github.com/potts/potts/core/imageio/internal/raw"
	"github.com/potts/potts/sdk/raster"
)

// A purpose says what pixels are decoded for. A picture is what the file shows,
// and a mask is the numbers that it stores.
type purpose int

const (
	asPicture purpose = iota
	asMask
	asChannel // numbers too, which become bands of a picture
)

// A page is one image of a file.
type page struct {
	Header // as stored, before any turn
	// decode is given the whole box unless the page is ByBoxes. Its result is the caller's own.
	decode    func(box raster.Box, use purpose) (*Stored, error)
	overviews []page
	indexed   bool // it has a palette
	volume    int  // the same for the pages that are slices of one volume
}

// viewed describes the page after its turn.
func (p page) viewed() Header {
	header := p.Header
	header.Depth = max(p.Depth, 1)
	if p.Orientation.Transposes() {
		header.Width, header.Height = p.Height, p.Width
	}
	return header
}

// read decodes a box of the page as it is viewed.
func (p page) read(box raster.Box, use purpose) (*Stored, error) {
	decoded := box
	if !p.ByBoxes {
		decoded = p.Box()
	}
	s, err := p.decode(decoded, use)
	if err != nil {
		return nil, err
	}
	if !p.ByBoxes {
		turned := s.Turned(p.Orientation)
		s.Image = *turned.Crop(box)
	}
	s.Depth, s.Origin = box.Depth(), box.Min
	return s, nil
}

// wholePage is the page of a format that cannot decode a part.
func (f *File) wholePage(header Header, decode func(*io.SectionReader, purpose) (*Stored, error)) page {
	return page{Header: header, decode: func(_ raster.Box, use purpose) (s *Stored, err error) {
		err = raw.WithFile(f.path, func(src *io.SectionReader) error {
			s, err = decode(src, use)
			if err == nil && (s.Width != header.Width || s.Height != header.Height) {
				return errors.New("its pixels do not match the header that was read before")
			}
			return err
		})
		return s, err
	}}
}

// storedBands counts the numbers that a pixel has, with any opacity.
func (p page) storedBands() int {
	switch {
	case p.indexed:
		return 1
	case p.Alpha:
		return p.Bands + 1
	}
	return p.Bands
}

// joinChannels makes one page of several that are alike.
func joinChannels(channels []page) page {
	if len(channels) == 1 {
		return channels[0]
	}
	header := channels[0].Header
	header.Bands, header.Alpha = 0, false
	for _, channel := range channels {
		header = header.withBandsOf(channel.Header, channel.storedBands())
	}
	var overviews []page
	for _, smaller := range ofEqualSize(channels, func(p page) []page { return p.overviews }, func(p page) Header { return p.Header }) {
		overviews = append(overviews, joinChannels(smaller))
	}
	return page{Header: header, volume: channels[0].volume, overviews: overviews, decode: func(box raster.Box, _ purpose) (*Stored, error) {
		parts := make([]*Image, len(channels))
		for i, channel := range channels {
			part, err := channel.decode(box, asChannel)
			if err != nil {
				return nil, err
			}
			parts[i] = &part.Image
		}
		return &Stored{Image: *interleave(parts)}, nil
	}}
}

// splitBands makes a page of each band of a page.
func splitBands(p page) []page {
	pages := make([]page, p.storedBands())
	if len(pages) == 1 {
		return []page{p}
	}
	header := p.Header
	header.Bands, header.Alpha = 1, false
	for band := range pages {
		pages[band] = page{Header: header, decode: func(box raster.Box, _ purpose) (*Stored, error) {
			s, err := p.decode(box, asChannel)
			if err != nil {
				return nil, err
			}
			s.Uint8, s.Uint16, s.Float = bandOf(s.Uint8, band, s.Bands), bandOf(s.Uint16, band, s.Bands), bandOf(s.Float, band, s.Bands)
			s.Bands, s.Alpha = 1, false
			return s, nil
		}}
	}
	return pages
}

func bandOf[T sample](samples []T, band, bands int) []T {
	if samples == nil {
		return nil
	}
	plane := make([]T, len(samples)/bands)
	for i := range plane {
		plane[i] = samples[i*bands+band]
	}
	return plane
}
