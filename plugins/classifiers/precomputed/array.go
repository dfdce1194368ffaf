package precomputed

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/potts/potts/sdk/npy"
	"github.com/potts/potts/sdk/raster"
)

// An array is a .npy file that holds some channels for each pixel of an image.
type array struct {
	npy.Header
	data     *io.SectionReader
	channels int
	// How far apart neighbouring rows, columns and channels lie, in values.
	down, across, deep int
}

func openArray(file *os.File, image raster.Frame, classes int) (*array, error) {
	header, err := npy.ReadHeader(file)
	if err != nil {
		return nil, fmt.Errorf("%w; write it with numpy.save", err)
	}
	start, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil, err
	}
	a := &array{Header: header, data: io.NewSectionReader(file, start, int64(header.Len()*header.Size))}
	height, width := image.ImageHeight, image.ImageWidth
	switch {
	case a.has(height, width, classes):
		a.channels = classes
		a.down, a.across, a.deep = a.strides(height, width, classes)
	case a.has(classes, height, width):
		a.channels = classes
		a.deep, a.down, a.across = a.strides(classes, height, width)
	case a.has(height, width) && classes == 2 && a.wholeNumbers():
		return nil, errors.New("it has one channel of integers, which could be labels or scaled probabilities; save the second class's probability as floats from 0 to 1")
	case a.has(height, width) && classes == 2:
		a.channels = 1
		a.deep, a.down, a.across = a.strides(1, height, width)
	default:
		return nil, a.misfit(height, width, classes)
	}
	// A tile must not pass where the whole image would fail.
	return a, a.read(make([]float32, 1), a.Len()-1, make([]byte, a.Size))
}

func (a *array) wholeNumbers() bool { return a.Kind == npy.Int || a.Kind == npy.Uint }

// squeeze leaves out the axes of length one, such as a batch's.
func squeeze(shape []int) []int {
	return slices.DeleteFunc(slices.Clone(shape), func(side int) bool { return side == 1 })
}

func (a *array) has(shape ...int) bool { return slices.Equal(squeeze(a.Shape), squeeze(shape)) }

func (a *array) strides(first, second, third int) (int, int, int) {
	if a.Fortran {
		return 1, first, first * second
	}
	return second * third, third, 1
}

// misfit says how the array's shape differs from the image's.
func (a *array) misfit(height, width, classes int) error {
	remedy := "resize the model's output to the image's size"
	switch channels := a.Len() / (height * width); {
	case a.has(height, width):
		remedy = "save a probability for each class, not the labels"
	case a.has(height, width, channels), a.has(channels, height, width):
		remedy = "give it one channel for each of the data set's classes, in their order"
	case a.has(width, height, channels), a.has(channels, width, height):
		remedy = "its height and width are swapped: transpose it, or turn it as the image's EXIF orientation says"
	}
	return fmt.Errorf("its shape is %v, but the image and its %d classes need %v or %v; %s",
		a.Shape, classes, []int{height, width, classes}, []int{classes, height, width}, remedy)
}

// read fills values from a place in the array, through raw.
func (a *array) read(values []float32, from int, raw []byte) error {
	raw = raw[:len(values)*a.Size]
	if n, err := a.data.ReadAt(raw, int64(from*a.Size)); n < len(raw) {
		if errors.Is(err, io.EOF) {
			return errors.New("the file is cut short; save it again")
		}
		return err
	}
	npy.Convert(values, raw, a.Type)
	return nil
}

// An axis is the part of one of the array's axes that a frame covers.
type axis struct {
	count           int
	inFile, inField int // strides
}

// readFrame reads only the field's frame, into the last of its channels.
func (a *array) readFrame(out raster.Field) error {
	axes := []axis{
		{out.Height, a.down, out.Width * out.Channels}, {out.Width, a.across, out.Channels}, {a.channels, a.deep, 1},
	}
	// An axis of length one ties with the next slower one, and goes after it.
	slices.SortFunc(axes, func(p, q axis) int { return cmp.Or(q.inFile-p.inFile, q.count-p.count) })
	outer, middle, inner := axes[0], axes[1], axes[2]
	lines := 1 // read at once
	if inner.count == middle.inFile {
		lines = min(middle.count, max(1, 1<<16/inner.count))
	}
	values, raw := make([]float32, lines*inner.count), make([]byte, lines*inner.count*a.Size)
	start, data := out.Y*a.down+out.X*a.across, out.Data[out.Channels-a.channels:]
	for i := range outer.count {
		for j := 0; j < middle.count; j += lines {
			part := values[:min(lines, middle.count-j)*inner.count]
			if err := a.read(part, start+i*outer.inFile+j*middle.inFile, raw); err != nil {
				return err
			}
			for at := i*outer.inField + j*middle.inField; len(part) > 0; at, part = at+middle.inField, part[inner.count:] {
				for k, v := range part[:inner.count] {
					data[at+k*inner.inField] = v
				}
			}
		}
	}
	return nil
}
