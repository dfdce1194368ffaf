package dataset

import (
	"bytes"
	"fmt"
	"image"
	"slices"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/zeebo/xxh3"

	"github.com/potts/potts/core/dataset/internal/paths"
	"github.com/potts/potts/core/geo"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/outline"
	"github.com/potts/potts/sdk/raster"
)

// An Example is one image, or one page of a stack, with its labels if it has
// any. It keeps no pixels, and is safe for concurrent use.
type Example struct {
	// Name is the slash path below the data set's folder, with the extension.
	// The second page of stack.tif is stack_p002.tif, and its second volume stack_t002.tif.
	Name                 string
	Path                 string // of the image file; empty for a synthetic scene
	Width, Height, Bands int
	Depth                int // the number of slices: 1 for a picture
	Spacing              raster.Spacing
	Place                *geo.Place // nil unless the image lies on a map
	// ByBoxes says that boxes of the image and of the mask are cheap to read again
	// and again. Otherwise any read decodes the whole.
	ByBoxes bool
	// Deep says that samples have more than 8 bits.
	Deep bool
	// MayLackData says that some pixels may have no data.
	MayLackData bool

	output    string
	page      int
	bandPaths []string       // the files of its further bands
	slices    []*Example     // of a volume that has a file for each
	whole     *Example       // set in a window
	corner    raster.Point   // of a window, in the whole
	unit      image.Point    // of the file's tiles or strips
	source    imageio.Source // nil if the pixels are made on demand
	image     source[*imageio.Image]
	polygons  func() outline.Rows // nil unless its labels were drawn on a map
	truth     source[[]uint8]     // zero if unlabelled

	// Decoding is slow, so these are kept of a whole image: its pixels for as long as anyone else holds them,
	// and which of them have no data, which each reading of the mask must know.
	decoded atomic.Pointer[weak.Pointer[imageio.Image]]
	missing atomic.Pointer[packedLabels]

	// What reading has found so far, for [Dataset.Notes].
	pixelDigest, fileDigest atomic.Pointer[string]
	strays                  atomic.Pointer[strays]
}

// A source yields the content of a box, and more cheaply a hash that changes when any content does.
type source[T any] struct {
	read   func(raster.Box) (T, error)
	digest func() (string, error)
}

func newExample(name string, image imageio.Source, digest func() (string, error)) *Example {
	h := image.Header()
	return &Example{
		Name: name, Width: h.Width, Height: h.Height, Depth: h.Depth, Bands: h.Bands, Spacing: h.Spacing, Place: h.Place, ByBoxes: h.ByBoxes,
		Deep: h.Deep, MayLackData: h.MayLackData, unit: h.Unit, source: image, image: source[*imageio.Image]{image.Read, digest},
	}
}

// NewExample makes an example of pixels in memory, which must not change
// afterwards. labels has a class or [raster.Ignored] for each pixel, or is nil.
func NewExample(name string, image *imageio.Image, labels []uint8) *Example {
	e := newExample(name, imageio.InMemory(image), sync.OnceValues(func() (string, error) { return digestOfPixels(image), nil }))
	return e.WithLabels(name, labels)
}

// WithLabels returns an example of the same image, with another name and with labels as for [NewExample].
func (e *Example) WithLabels(name string, labels []uint8) *Example {
	e = &Example{
		Name: name, Path: e.Path, Width: e.Width, Height: e.Height, Depth: e.Depth, Bands: e.Bands, Spacing: e.Spacing, Place: e.Place, ByBoxes: e.ByBoxes,
		Deep: e.Deep, MayLackData: e.MayLackData, output: paths.Stem(name) + ".png", page: e.page, unit: e.unit, source: e.source, image: e.image,
	}
	if labels != nil {
		e.truth.read = func(box raster.Box) ([]uint8, error) {
			if len(labels) != e.Box().Pixels() {
				return nil, fmt.Errorf("%s has %d pixels but %d labels", name, e.Box().Pixels(), len(labels))
			}
			return e.cropLabels(labels, box), nil
		}
		e.truth.digest = sync.OnceValues(func() (string, error) { return digestOf(xxh3.Hash128(labels)), nil })
	}
	return e
}

// Box is all the example's pixels.
func (e *Example) Box() raster.Box { return e.header().Box() }

func (e *Example) header() imageio.Header {
	return imageio.Header{
		Width: e.Width, Height: e.Height, Depth: e.Depth, Bands: e.Bands, Spacing: e.Spacing, Place: e.Place,
		Deep: e.Deep, MayLackData: e.MayLackData, ByBoxes: e.ByBoxes, Unit: e.unit,
	}
}

// Header describes the example, with the form of its file.
func (e *Example) Header() imageio.Header {
	h := e.header()
	if e.source != nil {
		h.Form = e.source.Header().Form
	}
	return h
}

// Blocks cuts the example into boxes of about so many pixels, along its file's
// tiles or strips. An example that is not read by boxes is one block.
func (e *Example) Blocks(pixels int) []raster.Box { return e.header().Blocks(pixels) }

// Preview returns the image for people to look at. See [imageio.Preview].
func (e *Example) Preview(maxSide int) (*image.RGBA, error) {
	if e.source != nil {
		return imageio.Preview(e.source, maxSide)
	}
	whole, err := e.Image()
	if err != nil {
		return nil, err
	}
	return whole.Preview(maxSide), nil
}

// Overviews are the smaller copies of the image that its file holds.
func (e *Example) Overviews() []imageio.Source { return imageio.Overviews(e.source) }

// Image decodes the whole image.
func (e *Example) Image() (*imageio.Image, error) { return e.ReadImage(e.Box()) }

// ReadImage decodes a box of the image. Do not write to the result.
func (e *Example) ReadImage(box raster.Box) (*imageio.Image, error) {
	if err := e.header().CheckBox(box); err != nil {
		return nil, fmt.Errorf("%s: %w", e.Name, err)
	}
	m, err := e.decode(box)
	if err != nil {
		return nil, err
	}
	if box == e.Box() && e.truth.read != nil && e.pixelDigest.Load() == nil {
		e.pixelDigest.Store(new(digestOfPixels(m)))
	}
	return m, nil
}

func (e *Example) decode(box raster.Box) (*imageio.Image, error) {
	if earlier := e.decoded.Load(); earlier != nil {
		if whole := earlier.Value(); whole != nil {
			return whole.Crop(box), nil
		}
	}
	m, err := e.image.read(box)
	if err == nil && box == e.Box() {
		e.decoded.Store(new(weak.Make(m)))
	}
	return m, err
}

// Mask decodes all the true labels.
func (e *Example) Mask() (raster.Mask, error) { return e.ReadMask(e.Box()) }

// ReadMask decodes the true labels of a box. They are [raster.Ignored] wherever
// the image has no data. Do not write to the result.
func (e *Example) ReadMask(box raster.Box) (raster.Mask, error) {
	if e.truth.read == nil {
		return raster.Mask{}, fmt.Errorf("%s has no mask", e.Name)
	}
	if err := e.header().CheckBox(box); err != nil {
		return raster.Mask{}, fmt.Errorf("%s: %w", e.Name, err)
	}
	labels, err := e.truth.read(box)
	if err == nil && e.MayLackData && HasLabels(labels) {
		labels, err = e.ignoreMissing(labels, box)
	}
	if err != nil {
		return raster.Mask{}, err
	}
	return raster.Mask{Frame: raster.WholeVolume(e.Width, e.Height, e.Box().Depth()).WithBox(box), Labels: labels}, nil
}

// cropLabels cuts a box out of the labels of the whole example.
func (e *Example) cropLabels(labels []uint8, box raster.Box) []uint8 {
	whole := imageio.Image{Width: e.Width, Height: e.Height, Depth: e.Depth, Bands: 1, Uint8: labels}
	return whole.Crop(box).Uint8
}

// Output is the relative slash path of the example's predicted PNG. No two
// examples share one, even where file names ignore case.
func (e *Example) Output() string { return e.output }

// ImageDigest is a hash of the image's content.
func (e *Example) ImageDigest() (string, error) {
	digest, err := e.image.digest()
	if err == nil {
		e.fileDigest.Store(&digest)
	}
	return digest, err
}

// MaskDigest is a hash of the labels' content and of how they map to classes.
// It is empty for an unlabelled example.
func (e *Example) MaskDigest() (string, error) {
	if e.truth.digest == nil {
		return "", nil
	}
	return e.truth.digest()
}

// Fold makes names equal that some file system would not tell apart.
func Fold(name string) string { return paths.Fold(name) }

// assignOutputs names each prediction after its image. Images that would share
// a name keep their extension in it, and if that is not enough get a number.
func assignOutputs(examples []*Example) {
	wanted := map[string]int{}
	for _, e := range examples {
		wanted[Fold(paths.Stem(e.Name))]++
	}
	taken := map[string]bool{}
	for _, e := range examples {
		name := paths.Stem(e.Name)
		if wanted[Fold(name)] > 1 {
			name = e.Name
			for n := 2; taken[Fold(name)] || wanted[Fold(name)] > 0; n++ {
				name = fmt.Sprintf("%s_%d", e.Name, n)
			}
		}
		taken[Fold(name)] = true
		e.output = name + ".png"
	}
}

// AnyLabelled reports whether some pixel of the examples has a class. A mask
// that cannot be read counts as having one, and fails where it is used.
func AnyLabelled(examples []*Example) bool {
	return slices.ContainsFunc(examples, func(e *Example) bool {
		return slices.ContainsFunc(e.Blocks(imageio.BlockPixels), func(block raster.Box) bool {
			mask, err := e.ReadMask(block)
			return err != nil || HasLabels(mask.Labels)
		})
	})
}

// HasLabels reports whether any of the labels is a class.
func HasLabels(labels []uint8) bool {
	return bytes.Count(labels, []byte{raster.Ignored}) < len(labels)
}

// CountLabels counts the pixels of each label in the mask, a block at a time.
func (e *Example) CountLabels() (counts [raster.Ignored + 1]int, err error) {
	for _, box := range e.Blocks(imageio.BlockPixels) {
		mask, err := e.ReadMask(box)
		if err != nil {
			return counts, err
		}
		for _, label := range mask.Labels {
			counts[label]++
		}
	}
	return counts, nil
}
