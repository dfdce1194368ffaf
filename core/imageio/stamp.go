package imageio

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
)

// A stamp is a line of text in a label image that says what it was made from. It
// is a tEXt chunk right after the header, so that it is quick to find.
const (
	stampKeyword = "potts\x00"
	headerEnd    = len(pngSignature) + 25
	longestStamp = 256
)

// ReadStamp returns the stamp that [WriteLabels] gave a file, or "" for any
// other file. whole reports whether the file also has its end.
func ReadStamp(path string) (stamp string, whole bool, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", false, err
	}
	defer func() { _ = file.Close() }()
	start, err := io.ReadAll(io.LimitReader(file, int64(headerEnd+longestStamp)))
	if err != nil || len(start) < headerEnd+chunkHead || string(start[headerEnd+4:][:4]) != "tEXt" {
		return "", false, err
	}
	content := start[headerEnd+chunkHead:]
	text, stamped := bytes.CutPrefix(content[:min(int(binary.BigEndian.Uint32(start[headerEnd:])), len(content))], []byte(stampKeyword))
	if !stamped {
		return "", false, nil
	}
	end := appendChunk(nil, "IEND", nil)
	if _, err := file.Seek(-int64(len(end)), io.SeekEnd); err != nil {
		return "", false, err
	}
	last, err := io.ReadAll(file)
	return string(text), bytes.Equal(last, end), err
}
