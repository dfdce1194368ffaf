package parse

import (
	"image"
	"image/color"

	"github.com/potts/potts/sdk/energy"
)

const (
	leastSide = 6 // of a box whose outline would not hide its content
	gap       = 8 // between the levels of a sheet
)

// Draw paints one level's states in the classes' colours, and outlines its boxes
// in white. The picture's longer side has the given length.
func (t *Tree) Draw(level, side int, colours []color.RGBA) *image.Paletted {
	picture := blank(t.bounds(side), colours)
	t.paint(picture.Pix, picture.Stride, level, side, outlineOf(colours))
	return picture
}

// Sheet draws all levels side by side, from the root on the left.
func (t *Tree) Sheet(side int, colours []color.RGBA) *image.Paletted {
	one := t.bounds(side)
	sheet := blank(image.Rect(0, 0, t.Levels()*(one.Dx()+gap)-gap, one.Dy()), colours)
	for level := range t.Levels() {
		t.paint(sheet.Pix[level*(one.Dx()+gap):], sheet.Stride, level, side, outlineOf(colours))
	}
	return sheet
}

func (t *Tree) bounds(side int) image.Rectangle {
	longer := max(t.width, t.height)
	return image.Rect(0, 0, max(1, t.width*side/longer), max(1, t.height*side/longer))
}

// outlineOf is the index of white in a picture's palette: the one after the classes.
func outlineOf(colours []color.RGBA) uint8 { return uint8(len(colours)) }

func blank(bounds image.Rectangle, colours []color.RGBA) *image.Paletted {
	var palette color.Palette
	for _, colour := range colours {
		palette = append(palette, colour)
	}
	palette = append(palette, color.White)
	picture := image.NewPaletted(bounds, palette)
	for i := range picture.Pix {
		picture.Pix[i] = outlineOf(colours)
	}
	return picture
}

func (t *Tree) paint(pixels []uint8, stride, level, side int, outline uint8) {
	bounds := t.bounds(side)
	across := func(x int32) int32 { return int32(int(x) * bounds.Dx() / t.width) }
	down := func(y int32) int32 { return int32(int(y) * bounds.Dy() / t.height) }
	for node, box := range t.painting.Boxes {
		if int(box.Level) != level {
			continue
		}
		b := energy.Box{Left: across(box.Left), Top: down(box.Top), Right: across(box.Right), Bottom: down(box.Bottom)}
		stencil, classes := t.painting.State(node)
		t.painting.PaintBox(pixels, stride, bounds.Dy(), b, stencil, classes)
		if min(b.Right-b.Left, b.Bottom-b.Top) < leastSide {
			continue
		}
		for x := b.Left; x < b.Right && b.Top > 0; x++ {
			pixels[int(b.Top)*stride+int(x)] = outline
		}
		for y := b.Top; y < b.Bottom && b.Left > 0; y++ {
			pixels[int(y)*stride+int(b.Left)] = outline
		}
	}
}
