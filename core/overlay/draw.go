package overlay

import (
	"image"
	"image/color"
	"slices"

	"github.com/potts/potts/sdk/raster"
)

// A Miniature is an image's labels at the size of a picture of it. Each of its pixels has the
// label under its centre. It is filled part by part, so the labels need never be whole in memory.
type Miniature struct {
	*image.Paletted
	Slice int // that it shows of a volume
}

// NewMiniature returns an empty miniature whose palette has the tints. [raster.Ignored] is transparent.
func NewMiniature(size image.Point, tints []color.RGBA) Miniature {
	palette := slices.Repeat(color.Palette{color.RGBA{}}, raster.Ignored+1)
	for label, tint := range tints {
		palette[label] = tint
	}
	return Miniature{Paletted: image.NewPaletted(image.Rectangle{Max: size}, palette)}
}

// AtSlice returns the miniature of another slice than the first.
func (m Miniature) AtSlice(z int) Miniature { return Miniature{m.Paletted, z} }

// Add takes the labels of a part of the image. Parts that do not overlap may be added at once.
func (m Miniature) Add(part raster.Mask) {
	if m.Slice < part.Z || m.Slice >= part.Z+part.Slices() {
		return
	}
	part = part.Slice(m.Slice - part.Z)
	width, height := m.Rect.Dx(), m.Rect.Dy()
	left, columns := centresIn(part.X, part.Width, part.ImageWidth, width)
	top, rows := centresIn(part.Y, part.Height, part.ImageHeight, height)
	for y, row := range rows {
		labels, line := part.Labels[row*part.Width:], m.Pix[(top+y)*m.Stride+left:]
		for x, column := range columns {
			line[x] = labels[column]
		}
	}
}

// centresIn looks along one axis of an image, which has a miniature. It returns the first of
// the miniature's pixels whose centre lies in a part, and the place in that part of each such centre.
func centresIn(partStart, partSize, imageSize, miniatureSize int) (first int, places []int) {
	for i := range miniatureSize {
		switch place := (2*i+1)*imageSize/(2*miniatureSize) - partStart; {
		case place < 0:
			first = i + 1
		case place < partSize:
			places = append(places, place)
		}
	}
	return first, places
}

// Draw tints a picture of the miniature's size, and draws the outline of each tinted region in full colour.
func (m Miniature) Draw(picture *image.RGBA) {
	const inside, outline = 100, 256 // the tint's weight, of 256
	width, height := m.Rect.Dx(), m.Rect.Dy()
	var tints [raster.Ignored + 1]color.RGBA
	for label, tint := range m.Palette {
		tints[label] = tint.(color.RGBA)
	}
	row := func(y int) []uint8 { return m.Pix[min(max(y, 0), height-1)*m.Stride:][:width] }
	for y := range height {
		above, labels, below := row(y-1), row(y), row(y+1)
		for x, label := range labels {
			tint, weight := tints[label], inside
			if tint.A == 0 {
				continue
			}
			if label != above[x] || label != below[x] || label != labels[max(x-1, 0)] || label != labels[min(x+1, width-1)] {
				weight = outline
			}
			pixel := picture.Pix[y*picture.Stride+4*x:][:3]
			for band, value := range [3]uint8{tint.R, tint.G, tint.B} {
				pixel[band] = uint8((int(value)*weight + int(pixel[band])*(outline-weight)) / outline)
			}
		}
	}
}
