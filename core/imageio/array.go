package imageio

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/potts/potts/core/imageio/internal/nifti"
	"github.com/potts/potts/core/imageio/internal/raw"
	"github.com/potts/potts/sdk/npy"
	"github.com/potts/potts/sdk/raster"
)

// A voxelArray is values that follow one another in a file, as in NIfTI and .npy.
type voxelArray struct {
	path   string
	start  int64 // of the values
	packed bool  // by gzip, so that it can only be read from its start
	npy.Type
	slope, intercept float64 // a value v stands for slope·v + intercept

	// axes has a letter for each of the sizes, from the axis that varies slowest.
	// A small letter is for an axis that is stored backwards.
	axes  string
	sizes []int
}

func (a voxelArray) size(axis byte) int {
	if at := strings.IndexByte(strings.ToUpper(a.axes), axis); at >= 0 {
		return a.sizes[at]
	}
	return 1
}

func (a voxelArray) isScaled() bool { return a.slope != 1 || a.intercept != 0 }

func (a voxelArray) isBytes() bool {
	return !a.isScaled() && (a.Kind == npy.Bool || a.Kind == npy.Uint && a.Size == 1)
}

// volumes makes a page of each time point, with the spacing and the form of a header.
func (a voxelArray) volumes(h Header, fileSize int64) ([]page, error) {
	h.Width, h.Height, h.Depth, h.Bands = a.size('X'), a.size('Y'), a.size('Z'), a.size('C')
	h.Deep, h.MayLackData, h.ByBoxes = !a.isBytes(), a.Kind == npy.Float, !a.packed
	h.Unit.X, h.Unit.Y = h.Width, 1
	if a.packed {
		fileSize *= raw.DeflateRatio
	}
	needed := float64(a.Size)
	for _, size := range a.sizes {
		needed *= float64(size)
	}
	switch {
	case needed == 0:
		return nil, fmt.Errorf("its array of shape %v is empty", a.sizes)
	case float64(a.start)+needed > float64(fileSize):
		return nil, raw.ErrTruncated
	case max(h.Depth, a.size('T')) > MaxPages:
		return nil, fmt.Errorf("it has more than the limit of %d slices or time points", MaxPages)
	}
	pages := make([]page, a.size('T'))
	for t := range pages {
		pages[t] = page{Header: h, volume: t, decode: func(box raster.Box, _ purpose) (s *Stored, err error) {
			err = raw.WithFile(a.path, func(src *io.SectionReader) error {
				s, err = a.decode(src, t, box)
				return err
			})
			return s, err
		}}
	}
	return pages, nil
}

func (a voxelArray) decode(src *io.SectionReader, t int, box raster.Box) (s *Stored, err error) {
	s = &Stored{Image: Image{Width: box.Width(), Height: box.Height(), Depth: box.Depth(), Bands: a.size('C')}}
	switch {
	case a.isBytes():
		s.Uint8, err = readVoxels[uint8](a, src, t, box)
	case !a.isScaled() && a.Kind == npy.Uint && a.Size == 2:
		s.Uint16, err = readVoxels[uint16](a, src, t, box)
	default:
		s.Float, err = readVoxels[float32](a, src, t, box)
	}
	for i := 0; i < len(s.Float) && a.isScaled(); i++ {
		s.Float[i] = float32(a.slope*float64(s.Float[i]) + a.intercept)
	}
	if a.Kind == npy.Bool && s.Bands == 1 {
		s.Palette = greyRamp(1)
	}
	return s, err
}

// A span is the part of one stored axis that a box covers.
type span struct {
	first, count int
	stride       int // from one of its places to the next, among the box's samples
}

// spans has one for each stored axis. corner is the sample of the box that is stored first.
func (a voxelArray) spans(t int, box raster.Box) (spans []span, corner int) {
	bands := a.size('C')
	byAxis := map[rune]span{
		'T': {t, 1, 0}, 'C': {0, bands, 1}, 'X': {box.Min.X, box.Width(), bands},
		'Y': {box.Min.Y, box.Height(), box.Width() * bands}, 'Z': {box.Min.Z, box.Depth(), box.Height() * box.Width() * bands},
	}
	for i, axis := range a.axes {
		s := byAxis[unicode.ToUpper(axis)]
		if unicode.IsLower(axis) {
			corner += (s.count - 1) * s.stride
			s.first, s.stride = a.sizes[i]-s.first-s.count, -s.stride
		}
		spans = append(spans, s)
	}
	return spans, corner
}

// eachRun visits, in the order of the file, the runs along the last stored axis that a box
// covers: where each starts among the array's values and among the box's samples.
func (a voxelArray) eachRun(t int, box raster.Box, visit func(stored, sample int, along span) error) error {
	spans, corner := a.spans(t, box)
	var walk func(axis, stored, sample int) error
	walk = func(axis, stored, sample int) (err error) {
		s := spans[axis]
		stored = stored*a.sizes[axis] + s.first
		if axis == len(spans)-1 {
			return visit(stored, sample, s)
		}
		for i := 0; i < s.count && err == nil; i++ {
			err = walk(axis+1, stored+i, sample+i*s.stride)
		}
		return err
	}
	return walk(0, 0, corner)
}

func readVoxels[T sample](a voxelArray, src *io.SectionReader, t int, box raster.Box) ([]T, error) {
	file, err := nifti.Unpacked(src)
	if err != nil {
		return nil, err
	}
	longest := a.sizes[len(a.sizes)-1]
	in := cursor{file: file, Reader: bufio.NewReaderSize(file, 1<<15)}
	samples, stored, values := make([]T, box.Pixels()*a.size('C')), make([]byte, longest*a.Size), make([]T, longest)
	err = a.eachRun(t, box, func(first, sample int, along span) error {
		if err := in.readAt(stored[:along.count*a.Size], a.start+int64(first*a.Size)); err != nil {
			return err
		}
		if along.stride == 1 {
			npy.Convert(samples[sample:][:along.count], stored, a.Type)
			return nil
		}
		npy.Convert(values[:along.count], stored, a.Type)
		for i, v := range values[:along.count] {
			samples[sample+i*along.stride] = v
		}
		return nil
	})
	if a.packed && t == a.size('T')-1 && len(samples)*a.size('T') == product(a.sizes) {
		_, damage := io.Copy(io.Discard, in.Reader) // gzip checks its sum at the end
		err = cmp.Or(err, damage)
	}
	return samples, err
}

// A cursor reads parts of a file in their order, and seeks over long gaps if it can.
type cursor struct {
	*bufio.Reader
	file io.Reader
	at   int64
}

func (c *cursor) readAt(dst []byte, offset int64) (err error) {
	if seeker, ok := c.file.(io.Seeker); ok && offset-c.at > int64(c.Buffered()) {
		_, err = seeker.Seek(offset, io.SeekStart)
		c.Reset(c.file)
	} else {
		_, err = c.Discard(int(offset - c.at))
	}
	if err == nil {
		_, err = io.ReadFull(c.Reader, dst)
	}
	c.at = offset + int64(len(dst))
	return err
}
