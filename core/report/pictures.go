package report

import (
	"bytes"
	"encoding/base64"
	"html/template"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"slices"
	"sync"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/sdk/raster"
)

const thumbnailSide = 400

// photoOf returns an example's thumbnail as a CSS image, so that one copy can lie under several pictures.
func photoOf(e *dataset.Example) (template.CSS, image.Rectangle, error) {
	whole, err := e.Image()
	if err != nil {
		return "", image.Rectangle{}, err
	}
	preview := whole.Preview(thumbnailSide)
	var file bytes.Buffer
	err = jpeg.Encode(&file, preview, &jpeg.Options{Quality: 75})
	return template.CSS("url(" + dataURL("jpeg", file.Bytes()) + ")"), preview.Bounds(), err
}

func dataURL(format string, content []byte) template.URL {
	return template.URL("data:image/" + format + ";base64," + base64.StdEncoding.EncodeToString(content))
}

// encoders lends out compressors, which cost more to make than a thumbnail does to compress.
type encoders struct{ pool sync.Pool }

func (e *encoders) Put(b *png.EncoderBuffer) { e.pool.Put(b) }

func (e *encoders) Get() *png.EncoderBuffer {
	b, _ := e.pool.Get().(*png.EncoderBuffer)
	return b
}

var encoder = png.Encoder{CompressionLevel: png.BestSpeed, BufferPool: &encoders{}}

func pngURL(m *image.Paletted) template.URL {
	var file bytes.Buffer
	_ = encoder.Encode(&file, m) // only an empty image or a failed write is an error
	return dataURL("png", file.Bytes())
}

// paletteOf gives the classes their colours, and leaves [raster.Ignored] clear.
func paletteOf(colours []color.RGBA) color.Palette {
	palette := slices.Repeat(color.Palette{color.Transparent}, raster.Ignored+1)
	for label, c := range colours {
		palette[label] = color.RGBA{c.R, c.G, c.B, 255}
	}
	return palette
}

// thumbnail shrinks a mask by taking the label under each pixel's centre.
func thumbnail(m raster.Mask, bounds image.Rectangle, palette color.Palette) *image.Paletted {
	out := image.NewPaletted(bounds, palette)
	width, height := bounds.Dx(), bounds.Dy()
	for y := range height {
		row := m.Labels[(2*y+1)*m.Height/(2*height)*m.Width:]
		for x := range width {
			out.Pix[y*out.Stride+x] = row[(2*x+1)*m.Width/(2*width)]
		}
	}
	return out
}
