package overlay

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
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/sdk/raster"
)

// The picture of a data set, in pixels. Each example takes two panels: the image alone, and with its labels.
const (
	panel     = 300
	gap       = 12
	line      = 22
	pageWidth = across*(2*panel+2*gap) + gap
)

// The number of examples in a row, and in all.
const across, examples = 2, 6

// WriteDataset saves a PNG file with the classes' names and a few examples with
// their labels, so that a wrong reading of a folder is seen at a glance.
func WriteDataset(path string, d *dataset.Dataset) error {
	p, err := newPage(len(d.Classes) + 1)
	if err != nil {
		return err
	}
	tints, at := Tints(d.Classes), image.Pt(gap, gap)
	for label, class := range d.Classes {
		at = p.legend(at, class.Name, swatch(uint8(label), tints))
	}
	at = p.legend(at, "(not labelled)", swatch(raster.Ignored, tints))
	top, bottom := 0, at.Y+line
	for i, e := range d.Varied(examples) {
		plain, labelled, err := panels(e, tints)
		if err != nil {
			return fmt.Errorf("drawing %s: %w", e.Name, err)
		}
		if i%across == 0 {
			top = bottom + gap
		}
		corner := image.Pt(gap+i%across*(2*panel+2*gap), top)
		p.write(corner, e.Name, 2*panel)
		p.paste(corner.Add(image.Pt(0, line)), plain)
		p.paste(corner.Add(image.Pt(plain.Rect.Dx()+gap/3, line)), labelled)
		bottom = max(bottom, top+line+plain.Rect.Dy())
	}
	out := &imageio.Image{Width: pageWidth, Height: bottom + gap, Bands: 3}
	for rgba := range slices.Chunk(p.Pix[:out.Height*p.Stride], 4) {
		out.Uint8 = append(out.Uint8, rgba[:3]...)
	}
	return imageio.WritePNG(path, out, dataset.PictureStamp)
}

func panels(e *dataset.Example, tints []color.RGBA) (plain, labelled *image.RGBA, err error) {
	slice := e.TellingSlices(1)[0]
	preview, err := e.PreviewSlice(slice, panel)
	if err != nil {
		return nil, nil, err
	}
	longest := max(e.Width, e.Height)
	plain = image.NewRGBA(image.Rect(0, 0, max(1, e.Width*panel/longest), max(1, e.Height*panel/longest)))
	xdraw.NearestNeighbor.Scale(plain, plain.Rect, preview, preview.Rect, draw.Src, nil)
	labels := NewMiniature(plain.Rect.Size(), tints).AtSlice(slice)
	for _, box := range e.Blocks(imageio.BlockPixels) {
		mask, err := e.ReadMask(box)
		if err != nil {
			return nil, nil, err
		}
		labels.Add(mask)
	}
	labelled = &image.RGBA{Pix: slices.Clone(plain.Pix), Stride: plain.Stride, Rect: plain.Rect}
	labels.drawWithVoid(labelled)
	return plain, labelled, nil
}

// swatch shows how a label looks over grey.
func swatch(label uint8, tints []color.RGBA) *image.RGBA {
	const side = line - 4
	labels, grey := NewMiniature(image.Pt(side, side), tints), image.NewRGBA(image.Rect(0, 0, side, side))
	for at := range labels.Pix {
		labels.Pix[at] = label
	}
	var fill color.Color = color.Gray{128}
	if label != raster.Ignored && tints[label].A != 0 {
		fill = tints[label]
	}
	draw.Draw(grey, grey.Rect, image.NewUniform(fill), image.Point{}, draw.Src)
	labels.drawWithVoid(grey)
	return grey
}

// drawWithVoid also hatches the pixels that have no label, faintly, so that a few strokes among them still show.
func (m Miniature) drawWithVoid(picture *image.RGBA) {
	const spacing = 6
	m.Draw(picture)
	for at, label := range m.Pix {
		if label == raster.Ignored && (at%m.Stride+at/m.Stride)%spacing == 0 {
			for band, v := range picture.Pix[4*at:][:3] {
				picture.Pix[4*at+band] = (v^0x80)/2 + v/2 // half way to a shade that differs on any ground
			}
		}
	}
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
	p := &page{RGBA: image.NewRGBA(image.Rect(0, 0, pageWidth, lines*line+examples/across*(panel+line+gap)+2*gap))}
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
func (p *page) legend(at image.Point, name string, swatch *image.RGBA) image.Point {
	length := line + min(font.MeasureString(p.face, name).Ceil(), panel)
	if at.X+length > pageWidth-gap {
		at = image.Pt(gap, at.Y+line)
	}
	p.paste(at, swatch)
	p.write(at.Add(image.Pt(line, 0)), name, panel)
	return at.Add(image.Pt(length+2*gap, 0))
}

func (p *page) paste(corner image.Point, m *image.RGBA) {
	draw.Draw(p.RGBA, m.Rect.Add(corner), m, image.Point{}, draw.Src)
}
