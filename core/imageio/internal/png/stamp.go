package png

import (
	"bytes"
	"encoding/binary"
	"io"

	"github.com/potts/potts/core/imageio/internal/raw"
)

// A stamp is a tEXt chunk right after the header, so that it is quick to find.
const (
	stampKeyword = "potts\x00"
	stampAt      = int64(len(Signature)) + 25
)

// ReadStamp returns the stamp that [Encode] gave a file, or "". whole reports
// whether the file also has its end.
func ReadStamp(src *io.SectionReader) (stamp string, whole bool) {
	head, err := raw.At(src, stampAt, chunkHead+int64(len(stampKeyword)))
	if err != nil || string(head[4:]) != "tEXt"+stampKeyword {
		return "", false
	}
	content, err := raw.At(src, stampAt+chunkHead, int64(binary.BigEndian.Uint32(head)))
	if err != nil {
		return "", false
	}
	end := appendChunk(nil, "IEND", nil)
	last, _ := raw.At(src, src.Size()-int64(len(end)), int64(len(end)))
	return string(bytes.TrimPrefix(content, []byte(stampKeyword))), bytes.Equal(last, end)
}
