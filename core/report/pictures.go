package report

import (
	"bytes"
	"encoding/base64"
	"html/template"
	"image"
	"image/jpeg"
	"image/png"
	"sync"

	"github.com/potts/potts/core/dataset"
)

const thumbnailSide, thumbnailQuality = 400, 75

// photoOf returns an example's thumbnail as a CSS image, so that one copy can lie under several pictures.
func photoOf(e *dataset.Example, slice int) (template.CSS, image.Rectangle, error) {
	preview, err := e.PreviewSlice(slice, thumbnailSide)
	if err != nil {
		return "", image.Rectangle{}, err
	}
	var file bytes.Buffer
	err = jpeg.Encode(&file, preview, &jpeg.Options{Quality: thumbnailQuality})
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
