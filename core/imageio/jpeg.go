package imageio

import (
	"image/jpeg"
	"io"

	ycbcr "github.com/potts/potts/core/imageio/internal/jpeg"
	"github.com/potts/potts/core/imageio/internal/raw"
)

func jpegPages(f *File, src *io.SectionReader) ([]page, error) {
	c := codec{config: jpeg.DecodeConfig, decode: ycbcr.Decode, pixelsPerByte: raw.JPEGRatio, ycbcr: ycbcr.FullRange, alwaysLossy: true}
	return c.pages(f, src, exifOrientation(ycbcr.Exif(src)))
}
