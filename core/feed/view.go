package feed

import (
	"image"
	"math"

	"github.com/potts/potts/sdk/raster"
)

// A Piece is what goes through the stages at one time: one view of one example.
type Piece[E comparable] struct {
	Example E
	View
}

// A View is an image, or a tile of one, as the stages see it: perhaps turned,
// zoomed or exposed differently. Its coordinates are those of the turned and
// zoomed image. The slices of a volume keep their order.
type View struct {
	Frame raster.Frame
	Core  raster.Box // the part of the frame that counts; the rest is context

	original    image.Point // the size of the image in its file
	orientation orientation
	exposure    exposure
}

// An orientation is one of the eight ways to lay an image down.
type orientation int

const (
	mirrored orientation = 1 << iota
	upsideDown
	transposed
)

// Whole is the view of a whole image as it is.
func Whole(frame raster.Frame) View {
	return View{Frame: frame, Core: frame.Box(), original: image.Pt(frame.Width, frame.Height)}
}

// turned returns a whole view in another orientation.
func (v View) turned(o orientation) View {
	v.orientation = o
	if o&transposed != 0 {
		v.Frame.Spacing.X, v.Frame.Spacing.Y = v.Frame.Spacing.Y, v.Frame.Spacing.X
		return v.resized(v.Frame.Height, v.Frame.Width)
	}
	return v
}

// zoomed returns a whole view as it would be, had its image been stored at another size.
func (v View) zoomed(factor float64) View {
	scale := func(length int) int { return max(1, int(math.Round(float64(length)*factor))) }
	return v.resized(scale(v.Frame.Width), scale(v.Frame.Height))
}

func (v View) resized(width, height int) View {
	v.Frame.Width, v.Frame.ImageWidth = width, width
	v.Frame.Height, v.Frame.ImageHeight = height, height
	v.Core = v.Frame.Box()
	return v
}

// Cut returns a part of a whole view: the core, and a halo of context around it.
func (v View) Cut(core raster.Box, halo raster.Point) View {
	whole := v.Frame.Box()
	v.Core = core.Intersect(whole)
	v.Frame = v.Frame.WithBox(core.Grow(halo).Intersect(whole))
	return v
}

// IsPlain reports whether the view shows its pixels where the file has them.
func (v View) IsPlain() bool { return v.orientation == 0 && !v.isZoomed() }

// Place tells the views of one image apart, for seeding them.
func (v View) Place() uint64 {
	return uint64(v.orientation) | uint64(v.Frame.X)<<3 | uint64(v.Frame.Y)<<32 + uint64(v.Frame.Z)<<52
}

// unturned returns where a pixel of the frame lies in the image when that is zoomed but not turned.
func (v View) unturned(x, y int) image.Point {
	x, y = x+v.Frame.X, y+v.Frame.Y
	if v.orientation&mirrored != 0 {
		x = v.Frame.ImageWidth - 1 - x
	}
	if v.orientation&upsideDown != 0 {
		y = v.Frame.ImageHeight - 1 - y
	}
	if v.orientation&transposed != 0 {
		x, y = y, x
	}
	return image.Pt(x, y)
}

// unturnedFrame is the frame's place in the image when that is zoomed but not turned.
func (v View) unturnedFrame() image.Rectangle {
	corners := image.Rectangle{Min: v.unturned(0, 0), Max: v.unturned(v.Frame.Width-1, v.Frame.Height-1)}.Canon()
	corners.Max = corners.Max.Add(image.Pt(1, 1))
	return corners
}

// zoomedSize is the size of the image when it is zoomed but not turned.
func (v View) zoomedSize() image.Point {
	if v.orientation&transposed != 0 {
		return image.Pt(v.Frame.ImageHeight, v.Frame.ImageWidth)
	}
	return image.Pt(v.Frame.ImageWidth, v.Frame.ImageHeight)
}

func (v View) isZoomed() bool { return v.zoomedSize() != v.original }

// unzoomed returns the pixel of the file's image that is nearest to one of the zoomed image.
func (v View) unzoomed(at image.Point) image.Point {
	size := v.zoomedSize()
	return image.Pt((2*at.X+1)*v.original.X/(2*size.X), (2*at.Y+1)*v.original.Y/(2*size.Y))
}
