package imageio

import (
	"fmt"
	"io"
	"slices"

	"github.com/potts/potts/sdk/npy"
)

// npyPages reads an array of shape (height, width), (height, width, bands),
// (up to 4 bands, height, width) or (pages, height, width, bands).
func npyPages(src *io.SectionReader) ([]page, error) {
	r := fromStart(src)
	array, err := npy.ReadHeader(r)
	if err != nil {
		return nil, err
	}
	start, _ := r.Seek(0, io.SeekCurrent) // cannot fail

	const fewBands = 4
	shape, planar := array.Shape, false
	switch {
	case len(shape) == 2:
		shape = []int{1, shape[0], shape[1], 1}
	case len(shape) == 3 && (shape[2] <= fewBands || shape[2] < min(shape[0], shape[1]) || shape[0] == shape[1] && shape[1] != shape[2]):
		shape = []int{1, shape[0], shape[1], shape[2]}
	case len(shape) == 3 && shape[0] <= fewBands:
		shape, planar = []int{1, shape[1], shape[2], shape[0]}, true
	case len(shape) == 4 && !array.Fortran && shape[0] > 0 && shape[3] <= max(fewBands, min(shape[1], shape[2])-1):
	default:
		return nil, fmt.Errorf("an array of shape %v could be read in several ways; save one image as (height, width, bands), "+
			"or a stack as (pages, height, width, bands) in C order", shape)
	}
	if shape[0] > MaxPages {
		return nil, errTooManyPages
	}
	header := Header{Width: shape[2], Height: shape[1], Bands: shape[3]}
	if len(array.Shape) == 4 {
		array.Shape = array.Shape[1:]
	}
	pages, size := make([]page, shape[0]), int64(array.Len()*array.Size)
	if err := header.check(); err != nil {
		return nil, err
	} else if start+size*int64(len(pages)) > src.Size() {
		return nil, errTruncated
	}
	for i := range pages {
		pages[i] = page{header, func(src *io.SectionReader) (*Stored, error) {
			return readArray(io.NewSectionReader(src, start+int64(i)*size, size), array, header, planar)
		}}
	}
	return pages, nil
}

func readArray(r io.Reader, array npy.Header, header Header, planar bool) (s *Stored, err error) {
	s = &Stored{Image: Image{Width: header.Width, Height: header.Height, Bands: header.Bands}}
	switch {
	case array.Kind == npy.Bool || array.Kind == npy.Uint && array.Size == 1:
		s.Uint8, err = readSamples[uint8](r, array, planar)
	case array.Kind == npy.Uint && array.Size == 2:
		s.Uint16, err = readSamples[uint16](r, array, planar)
	default:
		s.Float, err = readSamples[float32](r, array, planar)
	}
	if array.Kind == npy.Bool && s.Bands == 1 {
		s.Palette = greyRamp(1)
	}
	return s, err
}

func readSamples[T sample](r io.Reader, array npy.Header, planar bool) ([]T, error) {
	values, err := npy.ReadValues[T](r, array)
	if err != nil || !planar {
		return values, err
	}
	planes, bands := slices.Clone(values), array.Shape[0]
	for band := range bands {
		for i, v := range planes[band*len(planes)/bands:][:len(planes)/bands] {
			values[i*bands+band] = v
		}
	}
	return values, nil
}
