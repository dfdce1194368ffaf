package imageio

import (
	"encoding/binary"
	"io"

	"golang.org/x/image/webp"

	ycbcr "github.com/potts/potts/core/imageio/internal/jpeg"
	"github.com/potts/potts/core/imageio/internal/raw"
)

func webpPages(f *File, src *io.SectionReader) ([]page, error) {
	const firstChunk, animationFlag = 12, 2
	var orientation Orientation
	for at := int64(firstChunk); ; {
		head, err := raw.At(src, at, 9)
		if err != nil {
			break
		}
		size := int64(binary.LittleEndian.Uint32(head[4:]))
		switch name := string(head[:4]); {
		case name == "VP8X" && head[8]&animationFlag != 0:
			return nil, errAnimated
		case name == "EXIF":
			exif, _ := raw.At(src, at+8, size)
			orientation = exifOrientation(exif)
		}
		at += 8 + size + size%2
	}
	return codec{config: webp.DecodeConfig, decode: webp.Decode, ycbcr: ycbcr.VideoRange}.pages(f, src, orientation)
}
