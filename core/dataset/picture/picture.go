// Package picture draws a few examples of a data set with their labels, so that a wrong reading of a folder is seen at a glance.
package picture

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"slices"

	xdraw "golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/dataset/internal/every"
	"github.com/potts/potts/core/dataset/internal/phrase"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/sdk/raster"
)

// The page, in pixels. Each example takes two panels: the image alone, and with its labels.
const (
	panel    = 300
	gap      = 12
	line     = 22
	across   = 2
	examples = 6
	width    = across*(2*panel+2*gap) + gap
)

// Write saves the picture as a PNG file.
func Write(path string, d *dataset.Dataset) error {
	chosen := d.Varied(examples)
	plain, labelled := make([]*image.RGBA, len(chosen)), make([]*image.RGBA, len(chosen))
	colours := visibleColours(d.Classes)
	err := phrase.FirstFew(every.InParallel(len(chosen), func(i int) (err error) {
		plain[i], labelled[i], err = panels(chosen[i], colours)
		return err
	}))
	if err != nil {
		return err
	}
	p, err := newPage(len(d.Classes) + 1)
	if err != nil {
		return err
	}
	at := image.Pt(gap, gap)
	for label, name := range append(dataset.ClassNames(d.Classes), "(not labelled)") {
		if label == len(d.Classes) {
			label = raster.Ignored
		}
		at = p.legend(at, name, func(x, y int) color.RGBA {
			return tint(color.RGBA{128, 128, 128, 255}, colours, uint8(label), x, y, true)
		})
	}
	top, bottom := 0, at.Y+line
	for i, e := range chosen {
		if i%across == 0 {
			top = bottom + gap
		}
		corner := image.Pt(gap+i%across*(2*panel+2*gap), top)
		p.write(corner, e.Name, 2*panel)
		draw.Draw(p, plain[i].Rect.Add(corner).Add(image.Pt(0, line)), plain[i], image.Point{}, draw.Src)
		draw.Draw(p, plain[i].Rect.Add(corner).Add(image.Pt(plain[i].Rect.Dx()+gap/3, line)), labelled[i], image.Point{}, draw.Src)
		bottom = max(bottom, top+line+plain[i].Rect.Dy())
	}
	out := &imageio.Image{Width: width, Height: bottom + gap, Bands: 3}
	for rgba := range slices.Chunk(p.Pix[:out.Height*p.Stride], 4) {
		out.Uint8 = append(out.Uint8, rgba[:3]...)
	}
	return imageio.WritePNG(path, out, dataset.PictureStamp)
}

// visibleColours are the classes' own, except that greys would not show on a grey image. A background gets no colour.
func visibleColours(classes []dataset.Class) []color.RGBA {
	colours := dataset.Colours(classes)
	for label, c := range colours {
		if classes[label].Name == "background" {
			colours[label] = color.RGBA{}
		} else if c.R == c.G && c.G == c.B || label == 0 && classes[0].Value == "" {
			colours[label] = dataset.DistinctColour(label + oneIf(classes[0].Name != "background"))
		}
	}
	return colours
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// tint lays a label over a pixel. Void is hatched.
func tint(pixel color.RGBA, colours []color.RGBA, label uint8, x, y int, edge bool) color.RGBA {
	const hatch = 6
	switch {
	case label == raster.Ignored && (x+y)%hatch == 0:
		return color.RGBA{255, 255, 255, 255}
	case label == raster.Ignored || colours[label].A == 0:
		return pixel
	case edge:
		return colours[label]
	}
	c := colours[label]
	return color.RGBA{pixel.R/2 + c.R/2, pixel.G/2 + c.G/2, pixel.B/2 + c.B/2, 255}
}

func panels(e *dataset.Example, colours []color.RGBA) (plain, labelled *image.RGBA, err error) {
	preview, err := e.Preview(panel)
	if err != nil {
		return nil, nil, err
	}
	longest := max(e.Width, e.Height)
	w, h := max(1, e.Width*panel/longest), max(1, e.Height*panel/longest)
	plain, labelled = image.NewRGBA(image.Rect(0, 0, w, h)), image.NewRGBA(image.Rect(0, 0, w, h))
	xdraw.NearestNeighbor.Scale(plain, plain.Rect, preview, preview.Rect, draw.Src, nil)
	labels := make([]uint8, w*h)
	for _, box := range e.Blocks(imageio.BlockPixels) {
		mask, err := e.ReadMask(box)
		if err != nil {
			return nil, nil, fmt.Errorf("drawing %s: %w", e.Name, err)
		}
		for at := range labels {
			if p := image.Pt((2*(at%w)+1)*e.Width/(2*w), (2*(at/w)+1)*e.Height/(2*h)); p.In(box.Plane()) {
				labels[at] = mask.Labels[(p.Y-box.Min.Y)*box.Width()+p.X-box.Min.X]
			}
		}
	}
	for at, label := range labels {
		x, y := at%w, at/w
		differs := func(dx, dy int) bool { return image.Pt(x+dx, y+dy).In(plain.Rect) && labels[at+dy*w+dx] != label }
		labelled.SetRGBA(x, y, tint(plain.RGBAAt(x, y), colours, label, x, y, differs(1, 0) || differs(-1, 0) || differs(0, 1) || differs(0, -1)))
	}
	return plain, labelled, nil
}

// A page is white paper with a font.
type page struct {
	*image.RGBA
	face font.Face
}

// newPage has room for the examples and for so many lines.
func newPage(lines int) (*page, error) {
	regular, err := opentype.Parse(goregular.TTF)
	if err != nil {
		return nil, err
	}
	p := &page{RGBA: image.NewRGBA(image.Rect(0, 0, width, lines*line+examples/across*(panel+line+gap)+2*gap))}
	draw.Draw(p.RGBA, p.Rect, image.White, image.Point{}, draw.Src)
	p.face, err = opentype.NewFace(regular, &opentype.FaceOptions{Size: 14, DPI: 72})
	return p, err
}

// write keeps the end of a text that is too long for the room.
func (p *page) write(corner image.Point, text string, room int) {
	for runes := []rune(text); font.MeasureString(p.face, text).Ceil() > room; text = "…" + string(runes) {
		runes = runes[1:]
	}
	(&font.Drawer{Dst: p.RGBA, Src: image.Black, Face: p.face, Dot: fixed.P(corner.X, corner.Y+2*line/3)}).DrawString(text)
}

// legend draws a swatch and its name, on the next line if this one is full, and returns where the next goes.
func (p *page) legend(at image.Point, name string, swatch func(x, y int) color.RGBA) image.Point {
	const side = line - 4
	length := line + min(font.MeasureString(p.face, name).Ceil(), panel)
	if at.X+length > width-gap {
		at = image.Pt(gap, at.Y+line)
	}
	for i := range side * side {
		p.SetRGBA(at.X+i%side, at.Y+i/side, swatch(i%side, i/side))
	}
	p.write(at.Add(image.Pt(line, 0)), name, panel)
	return at.Add(image.Pt(length+2*gap, 0))
}
