package flow

import (
	"image"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/sdk/raster"
)

// A piece is what goes through the stages at one time: an image or a tile of
// one, in one orientation and perhaps zoomed. Its coordinates are those of that view.
type piece struct {
	example     *dataset.Example
	orientation orientation
	exposure    exposure
	frame       raster.Frame
	core        image.Rectangle // the part of the frame that counts; the rest is context
}

// An orientation is one of the eight ways to lay an image down.
type orientation int

const (
	mirrored orientation = 1 << iota
	upsideDown
	transposed
)

func wholePiece(e *dataset.Example, o orientation) piece {
	width, height := e.Width, e.Height
	if o&transposed != 0 {
		width, height = height, width
	}
	return piece{e, o, exposure{}, raster.WholeFrame(width, height), image.Rect(0, 0, width, height)}
}

// cut returns the part of the piece's image with the given core, and a halo of context around it.
func (p piece) cut(core image.Rectangle, halo int) piece {
	whole := image.Rect(0, 0, p.frame.ImageWidth, p.frame.ImageHeight)
	p.core = core.Intersect(whole)
	p.frame = reframe(p.frame, core.Inset(-halo).Intersect(whole))
	return p
}

func reframe(f raster.Frame, to image.Rectangle) raster.Frame {
	f.X, f.Y, f.Width, f.Height = to.Min.X, to.Min.Y, to.Dx(), to.Dy()
	return f
}

func (p piece) tiled() bool {
	return p.core.Dx() < p.frame.ImageWidth || p.core.Dy() < p.frame.ImageHeight
}

// localCore is the core, measured from the frame's corner.
func (p piece) localCore() image.Rectangle { return p.core.Sub(image.Pt(p.frame.X, p.frame.Y)) }

// stored returns where a pixel of the frame lies in the image as it is stored.
func (p piece) stored(x, y int) image.Point {
	x, y = x+p.frame.X, y+p.frame.Y
	if p.orientation&mirrored != 0 {
		x = p.frame.ImageWidth - 1 - x
	}
	if p.orientation&upsideDown != 0 {
		y = p.frame.ImageHeight - 1 - y
	}
	if p.orientation&transposed != 0 {
		x, y = y, x
	}
	return image.Pt(x, y)
}

// storedFrame is the frame within the image as it is stored.
func (p piece) storedFrame() raster.Frame {
	corners := image.Rectangle{p.stored(0, 0), p.stored(p.frame.Width-1, p.frame.Height-1)}.Canon()
	corners.Max = corners.Max.Add(image.Pt(1, 1))
	return reframe(raster.WholeFrame(p.storedSize()), corners)
}

// orient copies the piece's pixels, of n values each, from src, which covers from in the stored image.
func orient[T any](dst, src []T, n int, p piece, from raster.Frame) {
	index := func(x, y int) int {
		at := p.stored(x, y)
		return ((at.Y-from.Y)*from.Width + at.X - from.X) * n
	}
	step, width := index(1, 0)-index(0, 0), p.frame.Width*n
	for y := range p.frame.Height {
		row, at := dst[y*width:][:width], index(0, y)
		if step == n {
			copy(row, src[at:])
			continue
		}
		for x := 0; x < width; x, at = x+n, at+step {
			for i := range n {
				row[x+i] = src[at+i]
			}
		}
	}
}

func pixelsOf(pieces []piece) []int {
	pixels := make([]int, len(pieces))
	for i, p := range pieces {
		pixels[i] = p.frame.Pixels()
	}
	return pixels
}
