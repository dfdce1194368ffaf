package predict

import (
	"bytes"
	"io"
	"os"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/sdk/npy"
)

// A probabilityFile is a height × width × classes array that tiles fill in, so
// that a large image's is never in memory.
type probabilityFile struct {
	*atomicfile.Draft
	start int // of the values
}

func (b *batch) probabilityFile(e *dataset.Example) (*probabilityFile, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if file := b.drafts[e]; file != nil {
		return file, nil
	}
	var header bytes.Buffer
	if err := npy.WriteHeader[float32](&header, []int{e.Height, e.Width, len(b.Model.Classes)}); err != nil {
		return nil, err
	}
	draft, err := atomicfile.Create(b.path(e, probabilitySuffix))
	if err != nil {
		return nil, err
	}
	b.drafts[e] = &probabilityFile{draft, header.Len()}
	_, err = draft.WriteAt(header.Bytes(), 0)
	return b.drafts[e], err
}

// isProbabilityFile knows one by its header, which NumPy would spell differently.
func isProbabilityFile(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // it was only read
	var found, own bytes.Buffer
	header, err := npy.ReadHeader(io.TeeReader(file, &found))
	return err == nil && npy.WriteHeader[float32](&own, header.Shape) == nil && bytes.Equal(found.Bytes(), own.Bytes())
}

func (b *batch) addProbabilities(tile infer.Tile) error {
	file, err := b.probabilityFile(tile.Example)
	if err != nil {
		return err
	}
	pixelBytes := 4 * len(b.Model.Classes)
	return tile.Probabilities(func(y int, row []float32) error {
		offset := file.start + (y*tile.Example.Width+tile.Core.Min.X)*pixelBytes
		return npy.WriteValues(io.NewOffsetWriter(file, int64(offset)), row)
	})
}

func (b *batch) commitProbabilities(e *dataset.Example) error {
	b.mu.Lock()
	file := b.drafts[e]
	delete(b.drafts, e)
	b.mu.Unlock()
	return file.Commit()
}

func (b *batch) discardDrafts() {
	for _, file := range b.drafts {
		file.Discard()
	}
}
