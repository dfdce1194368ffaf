package imageio

import (
	"fmt"
	"image"
	"math"

	"github.com/potts/potts/core/geo"
	"github.com/potts/potts/core/imageio/internal/tiff"
	"github.com/potts/potts/sdk/raster"
)

// What is past these limits is refused before any pixel is allocated.
const (
	MaxPixels  = 1 << 30 // in one read: 32,768 × 32,768
	MaxSamples = 1 << 32 // pixels times bands, in one read
	MaxSide    = tiff.MaxSide
	MaxBands   = tiff.MaxSamples
	MaxPages   = tiff.MaxPages
)

// A Header describes an image as a [Source] returns it.
type Header struct {
	Width, Height, Bands int
	Depth                int // the number of slices: 1 for a picture
	Spacing              raster.Spacing
	Form                 Form
	Place                *geo.Place  // nil unless the image lies on a map
	Orientation          Orientation // already applied to Width and Height

	// Deep says that samples have more than 8 bits.
	Deep bool
	// Alpha says that the file has one more band, marked as opacity. See [Reading].
	Alpha bool
	// MayLackData says that [Image.HasData] may find pixels without data.
	MayLackData bool

	// ByBoxes says that reading a box decodes only what the box needs.
	// Otherwise any read decodes the whole image.
	ByBoxes bool
	// Unit is the size of the file's tiles or strips, if it is read by boxes.
	Unit image.Point
}

// Box is all the image's pixels.
func (h Header) Box() raster.Box {
	return raster.Box{Max: raster.Point{X: h.Width, Y: h.Height, Z: max(1, h.Depth)}}
}

// CheckBox is an error unless the box has pixels, and all of them lie in the image.
func (h Header) CheckBox(box raster.Box) error {
	if box.Empty() || !box.In(h.Box()) {
		return fmt.Errorf("%d×%d pixels at x=%d y=%d do not lie inside an image of %d×%d",
			box.Width(), box.Height(), box.Min.X, box.Min.Y, h.Width, h.Height)
	}
	return nil
}

// BlockPixels is a good size for [Header.Blocks], to go through an image in little memory.
const BlockPixels = 1 << 22

// Blocks cuts the image, row by row, into boxes of about so many pixels that
// share no tile or strip. An image that is not read by boxes is one block.
func (h Header) Blocks(pixels int) []raster.Box {
	whole := h.Box()
	if !h.ByBoxes || whole.Pixels() <= pixels {
		return []raster.Box{whole}
	}
	inUnits := func(length, unit int) int { return max(1, length/max(1, unit)) * max(1, unit) }
	width := min(inUnits(int(math.Sqrt(float64(pixels))), h.Unit.X), h.Width)
	height := inUnits(pixels/width, h.Unit.Y)
	var blocks []raster.Box
	for z := range whole.Depth() {
		for y := 0; y < h.Height; y += height {
			for x := 0; x < h.Width; x += width {
				block := raster.Box{Min: raster.Point{X: x, Y: y, Z: z}, Max: raster.Point{X: x + width, Y: y + height, Z: z + 1}}
				blocks = append(blocks, block.Intersect(whole))
			}
		}
	}
	return blocks
}

// check is an error if the image is empty, or no part of it can be read within the limits.
func (h Header) check() error {
	switch {
	case h.Width < 1 || h.Height < 1 || h.Bands < 1:
		return fmt.Errorf("it is empty (%d×%d pixels, %d bands)", h.Width, h.Height, h.Bands)
	case h.Width > MaxSide || h.Height > MaxSide:
		return fmt.Errorf("%d×%d pixels is past the limit of %d a side; cut it into pieces", h.Width, h.Height, MaxSide)
	case h.Bands > MaxBands:
		return fmt.Errorf("%d bands is past the limit of %d", h.Bands, MaxBands)
	case !h.ByBoxes && !h.fitsOneRead(h.Box()):
		return fmt.Errorf("%d×%d pixels of %s is past the limit for an image that is read whole; save it as a tiled TIFF",
			h.Width, h.Height, DescribeBands(h.Bands))
	}
	return nil
}

func (h Header) fitsOneRead(box raster.Box) bool {
	return box.Pixels() <= MaxPixels && box.Pixels()*h.Bands <= MaxSamples
}

// DescribeBands puts a band count into words, for messages.
func DescribeBands(bands int) string {
	switch bands {
	case 1:
		return "1 band (grey)"
	case 3:
		return "3 bands (colour)"
	}
	return fmt.Sprintf("%d bands", bands)
}
