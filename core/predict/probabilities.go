package predict

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/internal/atomicfile"
	"github.com/potts/potts/sdk/npy"
	"github.com/potts/potts/sdk/raster"
)

// A probabilityFile is a height × width × classes array that tiles fill in, so
// that a large image's is never in memory. A volume's has its slices first, and lies as its labels' file does.
type probabilityFile struct {
	*atomicfile.Draft
	start   int // of the values
	classes int
	turn    imageio.Turn
}

func openProbabilities(o Options, e *dataset.Example, path string) (sink, error) {
	return newProbabilityFile(path, e, len(o.Model.Classes))
}

func newProbabilityFile(path string, e *dataset.Example, classes int) (*probabilityFile, error) {
	turn := e.Header().Turn()
	whole := turn.Whole()
	shape := []int{whole.Height, whole.Width, classes}
	if e.Depth > 1 || whole.Slices() > 1 {
		shape = append([]int{whole.Slices()}, shape...)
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
	return &probabilityFile{draft, header.Len(), classes, turn}, nil
}

func (f *probabilityFile) commit(infer.Labelled) error { return f.Commit() }

func (f *probabilityFile) discard() { f.Discard() }

func (f *probabilityFile) add(tile infer.Tile, _ raster.Mask) error {
	if f.turn.IsNone() {
		return tile.Probabilities(func(line int, row []float32) error { return f.writeRow(line, tile.Core.Min.X, row) })
	}
	values := make([]float32, 0, tile.Core.Pixels()*f.classes)
	err := tile.Probabilities(func(_ int, row []float32) error {
		values = append(values, row...)
		return nil
	})
	box, stored := f.turn.Box(tile.Core), imageio.Turned(f.turn, tile.Core, values)
	length := box.Width() * f.classes
	for i := 0; i < box.Height()*box.Depth() && err == nil; i++ {
		y, z := box.Min.Y+i%box.Height(), box.Min.Z+i/box.Height()
		err = f.writeRow(z*f.turn.Whole().Height+y, box.Min.X, stored[i*length:][:length])
	}
	return err
}

// writeRow writes from a column of a line. Lines count on through the slices.
func (f *probabilityFile) writeRow(line, column int, row []float32) error {
	const valueBytes = 4
	offset := f.start + (line*f.turn.Whole().Width+column)*f.classes*valueBytes
	return npy.WriteValues(io.NewOffsetWriter(f, int64(offset)), row)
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
