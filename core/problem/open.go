package problem

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/potts/potts/sdk/npy"
)

// Open reads the size of a problem in a .uai or .npz file, which it tells apart by content. A .uai
// file may be gzipped. The costs are read when it is solved, so the caller closes it after that.
func Open(path string) (*Problem, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	var p *Problem
	info, err := file.Stat()
	if err == nil {
		p, err = decode(file, info.Size(), MaxCosts)
	}
	if err != nil {
		_ = file.Close() // it was only read
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	p.file = file
	return p, nil
}

type source interface {
	io.Reader
	io.ReaderAt
}

const zipMagic, gzipMagic = "PK", "\x1f\x8b"

func decode(r source, size int64, maxCosts int) (*Problem, error) {
	buffered := bufio.NewReader(r)
	magic, _ := buffered.Peek(len(npy.Magic)) // a failure shows again in reading
	switch {
	case bytes.HasPrefix(magic, []byte(zipMagic)):
		return openNPZ(r, size, maxCosts)
	case string(magic) == npy.Magic:
		return nil, errors.New("it is a single array; " + gridRecipe)
	case bytes.HasPrefix(magic, []byte(gzipMagic)):
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, err
		}
		return openUAI(unzipped, maxCosts)
	}
	return openUAI(buffered, maxCosts)
}
