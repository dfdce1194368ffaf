package imageio

import (
	"github.com/potts/potts/sdk/raster"
)

// A Source describes an image and reads boxes of it. It is safe for concurrent use.
type Source interface {
	Header() Header
	// Read returns the pixels of a box. They may be shared, so do not write to them.
	Read(box raster.Box) (*Image, error)
}

// InMemory is the source of an image that is decoded already.
func InMemory(m *Image) Source { return memorySource{m} }

type memorySource struct{ image *Image }

func (s memorySource) Header() Header {
	m := s.image
	return Header{Width: m.Width, Height: m.Height, Depth: m.Box().Depth(), Bands: m.Bands,
		ByBoxes: true, Deep: m.Uint8 == nil, MayLackData: m.Valid != nil || m.Float != nil}
}

func (s memorySource) Read(box raster.Box) (*Image, error) {
	if err := s.Header().CheckBox(box); err != nil {
		return nil, err
	}
	return s.image.Crop(box), nil
}

// A pageSource reads a page of a file as a picture.
type pageSource struct {
	file *File
	page page
}

// keepsAlpha reports whether the band that is marked as opacity is wanted as data.
func (s pageSource) keepsAlpha() bool {
	return s.page.Alpha && s.file.reading.Bands == s.page.storedBands()
}

func (s pageSource) Header() Header {
	header := s.page.viewed()
	if s.keepsAlpha() {
		header.Bands, header.Alpha = s.page.storedBands(), false
	}
	return header
}

func (s pageSource) Read(box raster.Box) (*Image, error) {
	stored, err := s.file.read(s.page, box, asPicture)
	if err != nil {
		return nil, err
	}
	stored.Alpha = stored.Alpha && !s.keepsAlpha()
	return stored.picture(), nil
}
