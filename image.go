package potts

import (
	"errors"
	"fmt"
	"image"
	"image/draw"
	"reflect"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/sdk/raster"
)

type (
	// A Box is the pixels from Min up to, but not including, Max. [Rect] makes one for a flat image.
	Box = raster.Box
	// A Point is a pixel's column, row and slice.
	Point = raster.Point
	// Spacing is the distance between neighbouring pixels along each axis.
	Spacing = raster.Spacing
	// A Mask has a label for each pixel of a box, row by row: a class's place among the classes, or [Unlabelled].
	Mask = raster.Mask
	// A Field has a vector for each pixel of a box, row by row.
	Field = raster.Field
)

// Unlabelled is the label of a pixel that is not trained on. In a prediction, it marks a pixel without data.
const Unlabelled = raster.Ignored

// Rect is a box of a flat image, with its corners given as to [image.Rect].
func Rect(left, top, right, bottom int) Box { return raster.Rect(left, top, right, bottom) }

// An Image is pixels in memory or in a file.
type Image struct{ example *dataset.Example }

var errNoImage = errors.New("the image is nil; make one with NewImage, FromImage or OpenImages")

// check is an error for nil, and for the zero Image.
func (m *Image) check() error {
	if m == nil || m.example == nil {
		return errNoImage
	}
	return nil
}

// A Shape says how samples are laid out: slice by slice and row by row, the bands of a pixel together.
type Shape struct {
	Width, Height int
	Depth         int // the slices of a volume; 0 for a flat image
	Bands         int // 0 for 1
	Spacing       Spacing
}

// A Sample is the type of one band of one pixel. A float that is NaN marks a pixel without data.
type Sample interface{ uint8 | uint16 | float32 }

// NewImage returns an image of samples in memory. They are not copied, and must not change afterwards.
func NewImage[T Sample](shape Shape, samples []T) (*Image, error) {
	pixels := &imageio.Image{Width: shape.Width, Height: shape.Height, Depth: max(shape.Depth, 1), Bands: max(shape.Bands, 1)}
	if min(shape.Width, shape.Height) < 1 || min(shape.Depth, shape.Bands) < 0 || max(shape.Width, shape.Height, shape.Depth) > imageio.MaxSide || shape.Bands > imageio.MaxBands {
		return nil, fmt.Errorf("an image cannot have the shape %+v: each side must be from 1 to %d, with at most %d bands", shape, imageio.MaxSide, imageio.MaxBands)
	}
	if len(samples)%pixels.Bands != 0 || len(samples)/pixels.Bands != pixels.Box().Pixels() {
		return nil, fmt.Errorf("an image of %d×%d×%d pixels and %d bands cannot have %d samples", pixels.Width, pixels.Height, pixels.Depth, pixels.Bands, len(samples))
	}
	switch samples := any(samples).(type) {
	case []uint8:
		pixels.Uint8 = samples
	case []uint16:
		pixels.Uint16 = samples
	case []float32:
		pixels.Float = samples
	}
	example := dataset.NewExample("an image in memory", pixels, nil)
	example.Spacing = shape.Spacing
	return &Image{example}, nil
}

// FromImage copies an image of the standard library. Grey stays grey, 16 bits stay 16 bits, and opacity is dropped.
func FromImage(m image.Image) (*Image, error) {
	if value := reflect.ValueOf(m); m == nil || value.Kind() == reflect.Pointer && value.IsNil() {
		return nil, errors.New("the image to copy is nil")
	}
	bounds := m.Bounds()
	shape := Shape{Width: bounds.Dx(), Height: bounds.Dy(), Bands: 3}
	switch m.(type) {
	case *image.Gray, *image.Gray16:
		shape.Bands = 1
	}
	switch m := m.(type) {
	case *image.NRGBA64: // drawing would lose the colours of pixels that are not opaque
		return NewImage(shape, samplesOf(m.Pix, m.Stride, shape, wordAt))
	case *image.NRGBA:
		return NewImage(shape, samplesOf(m.Pix, m.Stride, shape, byteAt))
	case *image.Gray16, *image.RGBA64:
		deep := image.NewRGBA64(bounds)
		draw.Draw(deep, bounds, m, bounds.Min, draw.Src)
		return NewImage(shape, samplesOf(deep.Pix, deep.Stride, shape, wordAt))
	}
	plain := image.NewRGBA(bounds)
	draw.Draw(plain, bounds, m, bounds.Min, draw.Src)
	return NewImage(shape, samplesOf(plain.Pix, plain.Stride, shape, byteAt))
}

func byteAt(row []uint8, i int) uint8  { return row[i] }
func wordAt(row []uint8, i int) uint16 { return uint16(row[2*i])<<8 | uint16(row[2*i+1]) }

// samplesOf takes the first bands of each pixel from rows that have four.
func samplesOf[T Sample](rows []uint8, stride int, shape Shape, at func(row []uint8, i int) T) []T {
	samples := make([]T, 0, shape.Width*shape.Height*shape.Bands)
	for y := range shape.Height {
		for x := range shape.Width {
			for band := range shape.Bands {
				samples = append(samples, at(rows[y*stride:], 4*x+band))
			}
		}
	}
	return samples
}

// OpenImages reads a file's headers, and returns an image for each of its pages. Pixels are
// decoded when they are needed, and those of a tiled TIFF only for the boxes that are.
// To label a file, prefer [Model.OpenImages].
func OpenImages(path string) ([]*Image, error) { return openImages(path, imageio.Reading{}) }

func openImages(path string, reading imageio.Reading) ([]*Image, error) {
	pages, err := dataset.OpenExamples(path, reading)
	images := make([]*Image, len(pages))
	for i, page := range pages {
		images[i] = &Image{page}
	}
	return images, err
}

// FromExample returns the image of a data set's example, without its labels.
func FromExample(example *dataset.Example) *Image { return &Image{example} }

// Box is all the image's pixels. That of a nil image is empty.
func (m *Image) Box() Box {
	if m.check() != nil {
		return Box{}
	}
	return m.example.Box()
}

// Bands is the number of samples in a pixel.
func (m *Image) Bands() int {
	if m.check() != nil {
		return 0
	}
	return m.example.Bands
}

// IsTurned reports whether the image is a NIfTI file whose axes were turned to lie as those of a model's training images.
func (m *Image) IsTurned() bool { return m.check() == nil && m.example.Header().Form.IsTurned() }
