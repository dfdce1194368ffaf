package predict

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/sdk/npy"
	"github.com/potts/potts/sdk/raster"
)

// A probabilityFile is a height × width × classes array that tiles fill in, so
// that a large image's is never in memory. A volume's has its slices first.
type probabilityFile struct {
	*atomicfile.Draft
	start   int // of the values
	classes int
}

func openProbabilities(o Options, e *dataset.Example, path string) (sink, error) {
	return newProbabilityFile(path, e, len(o.Model.Classes))
}

func newProbabilityFile(path string, e *dataset.Example, classes int) (*probabilityFile, error) {
	shape := []int{e.Height, e.Width, classes}
	if e.Depth > 1 {
		shape = append([]int{e.Depth}, shape...)
	}
	if values := (npy.Header{Shape: shape}).Len(); values > npy.MaxValues {
		return nil, fmt.Errorf("its probabilities would be %d numbers, past the limit of %d; leave out --probabilities", values, int64(npy.MaxValues))
	}
	var header bytes.Buffer
	if err := npy.WriteHeader[float32](&header, shape); err != nil {
		return nil, err
	}
	draft, err := atomicfile.Create(path)
	if err != nil {
		return nil, err
	}
	if _, err := draft.WriteAt(header.Bytes(), 0); err != nil {
		draft.Discard()
		return nil, err
	}
	return &probabilityFile{draft, header.Len(), classes}, nil
}

func (f *probabilityFile) commit(infer.Labelled) error { return f.Commit() }

func (f *probabilityFile) discard() { f.Discard() }

func (f *probabilityFile) add(tile infer.Tile, _ raster.Mask) error {
	const valueBytes = 4
	return tile.Probabilities(func(y int, row []float32) error {
		offset := f.start + (y*tile.Example.Width+tile.Core.Min.X)*f.classes*valueBytes
		return npy.WriteValues(io.NewOffsetWriter(f, int64(offset)), row)
	})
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
