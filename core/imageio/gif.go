package imageio

import (
	"image"
	"image/gif"
	"io"

	"github.com/potts/potts/core/imageio/internal/raw"
)

func gifPages(f *File, src *io.SectionReader) ([]page, error) {
	still := func(r io.Reader) (image.Image, error) {
		frames, err := gif.DecodeAll(r)
		if err != nil {
			return nil, err
		}
		if len(frames.Image) > 1 {
			return nil, errAnimated
		}
		return frames.Image[0], nil
	}
	return codec{config: gif.DecodeConfig, decode: still, pixelsPerByte: raw.LZWRatio}.pages(f, src, 0)
}
