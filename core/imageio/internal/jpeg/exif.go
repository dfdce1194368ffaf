package jpeg

import (
	"encoding/binary"
	"io"

	"github.com/potts/potts/core/imageio/internal/raw"
)

// Exif looks for EXIF data in the segments that precede the pixels. It may return none.
func Exif(src *io.SectionReader) []byte {
	const app1, exifStart = 0xe1, "Exif\x00\x00"
	for at := int64(2); ; {
		head, err := raw.At(src, at, 4+int64(len(exifStart)))
		if err != nil || head[0] != 0xff || head[1] == markerScan {
			return nil
		}
		size := int64(binary.BigEndian.Uint16(head[2:]))
		switch {
		case head[1] == 0xff: // padding
			size = -1
		case head[1] == app1 && string(head[4:]) == exifStart:
			exif, _ := raw.At(src, at+4, size-2) // the decoder reports a short file
			return exif
		}
		at += 2 + size
	}
}
