package imageio

import (
	"fmt"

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
		ByBoxes: true, MayLackData: m.Valid != nil || m.Float != nil}
}

func (s memorySource) Read(box raster.Box) (*Image, error) {
	if err := s.Header().CheckBox(box); err != nil {
		return nil, err
	}
	return s.image.Crop(box), nil
}

// CheckBox is an error unless the box has pixels, and all of them lie in the image.
func (h Header) CheckBox(box raster.Box) error {
	if box.Empty() || !box.In(h.Box()) {
		return fmt.Errorf("%d×%d pixels at x=%d y=%d do not lie inside an image of %d×%d",
			box.Width(), box.Height(), box.Min.X, box.Min.Y, h.Width, h.Height)
	}
	return nil
}

// Source returns a page, counted from 0, as a picture.
func (f *File) Source(page int) Source { return pageSource{f, page} }

type pageSource struct {
	file *File
	page int
}

func (s pageSource) Header() Header { return s.file.pages[s.page].viewed() }

func (s pageSource) Read(box raster.Box) (*Image, error) {
	whole, err := s.file.Image(s.page)
	if err != nil {
		return nil, err
	}
	return InMemory(whole).Read(box)
}
