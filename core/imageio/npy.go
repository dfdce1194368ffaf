package imageio

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/potts/potts/core/imageio/internal/raw"
	"github.com/potts/potts/core/imageio/internal/tiff"
	"github.com/potts/potts/sdk/npy"
)

// An arrayFile is a NumPy array, taken as planes of rows, columns and perhaps bands.
type arrayFile struct {
	npy.Header
	start   int64 // of the values
	leading int   // the number of axes before the rows
	plane   Header
}

func npyPages(f *File, src *io.SectionReader) ([]page, error) {
	r := fromStart(src)
	header, err := npy.ReadHeader(r)
	if err != nil {
		return nil, err
	}
	start, _ := r.Seek(0, io.SeekCurrent) // cannot fail
	axes, err := arrayAxes(header.Shape, f.reading)
	if err != nil {
		return nil, err
	}
	if f.reading.Dimensions == 3 && strings.Contains(axes, "Z") {
		f.isArray = true
		return arrayVolumes(f.path, header, axes, start, src.Size())
	}
	a := arrayFile{Header: header, start: start, leading: strings.Index(axes, "Y")}
	sizes, shape := a.Shape[:a.leading], a.Shape[a.leading:]
	a.plane = Header{Width: shape[1], Height: shape[0], Bands: product(shape[2:]), Deep: !a.isBytes(), MayLackData: a.Kind == npy.Float}
	f.planes, f.isArray = product(sizes), true
	switch err := a.plane.check(); {
	case err != nil:
		return nil, err
	case f.planes == 0:
		return nil, fmt.Errorf("its array of shape %v is empty", a.Shape)
	case f.planes > MaxPages:
		return nil, tiff.ErrTooManyPages
	case start+int64(a.Len()*a.Size) > src.Size():
		return nil, raw.ErrTruncated
	}
	planes := make([]page, f.planes)
	for i := range planes {
		planes[i] = f.wholePage(a.plane, func(src *io.SectionReader, _ purpose) (*Stored, error) { return a.decode(src, i) })
	}
	return arrange(planes, sizes, axes)
}

func arrayVolumes(path string, h npy.Header, axes string, start, fileSize int64) ([]page, error) {
	form := Form{Kind: Array, axes: strings.NewReplacer("C", "", "T", "").Replace(axes)}
	letters, sizes := []byte(axes), slices.Clone(h.Shape)
	if h.Fortran {
		slices.Reverse(letters)
		slices.Reverse(sizes)
	}
	a := voxelArray{path: path, start: start, Type: h.Type, slope: 1, axes: string(letters), sizes: sizes}
	return a.volumes(Header{Form: form}, fileSize)
}

// arrayAxes returns the stated axes if they suit a shape, and otherwise those that the shape suggests.
func arrayAxes(shape []int, reading Reading) (string, error) {
	const fewBands = 4
	switch stated := reading.Axes; {
	case len(shape) == 2:
		return "YX", nil
	case len(shape) == len(stated) && stated != "":
		return stated, nil
	case len(shape) == 3 && reading.Dimensions == 3 && shape[2] > fewBands:
		return "ZYX", nil
	case len(shape) == 3 && (shape[2] <= fewBands || shape[2] < min(shape[0], shape[1]) || shape[0] == shape[1] && shape[1] != shape[2]):
		return "YXC", nil
	case len(shape) == 3 && shape[0] <= fewBands:
		return "CYX", nil
	case len(shape) == 4 && shape[3] <= max(fewBands, min(shape[1], shape[2])-1):
		return "ZYXC", nil
	}
	return "", fmt.Errorf("an array of shape %v could be read in several ways; name its axes in the dataset file, "+
		"as in `axes: ZYX` for slices or `axes: CYX` for channels", shape)
}

func (a arrayFile) isBytes() bool { return a.Kind == npy.Bool || a.Kind == npy.Uint && a.Size == 1 }

func (a arrayFile) decode(src *io.SectionReader, plane int) (s *Stored, err error) {
	s = &Stored{Image: Image{Width: a.plane.Width, Height: a.plane.Height, Bands: a.plane.Bands}}
	switch {
	case a.isBytes():
		s.Uint8, err = readPlane[uint8](a, src, plane)
	case a.Kind == npy.Uint && a.Size == 2:
		s.Uint16, err = readPlane[uint16](a, src, plane)
	default:
		s.Float, err = readPlane[float32](a, src, plane)
	}
	if a.Kind == npy.Bool && s.Bands == 1 {
		s.Palette = greyRamp(1)
	}
	return s, err
}

func readPlane[T sample](a arrayFile, src *io.SectionReader, plane int) ([]T, error) {
	one := a.Header
	one.Shape = a.Shape[a.leading:]
	if !a.Fortran || a.leading == 0 {
		size := int64(one.Len() * a.Size)
		return npy.ReadValues[T](io.NewSectionReader(src, a.start+int64(plane)*size, size), one)
	}
	// In Fortran's order, every plane is spread over the whole file.
	all, err := npy.ReadValues[T](io.NewSectionReader(src, a.start, src.Size()), a.Header)
	if err != nil {
		return nil, err
	}
	return slices.Clone(all[plane*one.Len():][:one.Len()]), nil
}
