package dataset

import (
	"bytes"
	"cmp"
	"image"
	"iter"
	"slices"

	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/sdk/raster"
)

// IsVolume reports whether the example has several slices, or is a NIfTI file of one.
func (e *Example) IsVolume() bool { return e.Depth > 1 || e.Header().Form.Kind != imageio.Flat }

// PreviewSlice is [Example.Preview] for one slice of a volume.
func (e *Example) PreviewSlice(z, maxSide int) (*image.RGBA, error) {
	if e.Depth <= 1 {
		return e.Preview(maxSide)
	}
	slice, err := e.ReadImage(raster.WholeVolume(e.Width, e.Height, e.Depth).Slice(z).Box())
	if err != nil {
		return nil, err
	}
	return slice.Preview(maxSide), nil
}

// TellingSlices returns up to count slices that are worth showing, in order: those that
// share out evenly the labels other than the first class's. A picture has only slice 0.
func (e *Example) TellingSlices(count int) []int {
	if e.Depth <= 1 || e.truth.read == nil {
		return []int{e.Depth / 2}
	}
	marked, total := make([]int, e.Depth), 0
	err := eachRow(e, e.truth, func(start raster.Point, labels []uint8) {
		own := len(labels) - bytes.Count(labels, []byte{0}) - bytes.Count(labels, []byte{raster.Ignored})
		marked[start.Z], total = marked[start.Z]+own, total+own
	})
	if err != nil || total == 0 { // a mask that cannot be read fails where it is used
		return []int{e.Depth / 2}
	}
	var chosen []int
	passed := 0
	for z, own := range marked {
		passed += own
		for len(chosen) < count && 2*count*passed > (2*len(chosen)+1)*total {
			chosen = append(chosen, z)
		}
	}
	return slices.Compact(chosen)
}

// eachRow visits all labels, a row or a part of one at a time, with the place where that starts.
func eachRow(e *Example, truth source[[]uint8], visit func(start raster.Point, labels []uint8)) error {
	for _, box := range e.Blocks(imageio.BlockPixels) {
		labels, err := truth.read(box)
		if err != nil {
			return err
		}
		for start, row := range rowsOf(box, labels) {
			visit(start, row)
		}
	}
	return nil
}

// rowsOf yields each row of a box's labels, with the place where it starts.
func rowsOf(box raster.Box, labels []uint8) iter.Seq2[raster.Point, []uint8] {
	return func(yield func(raster.Point, []uint8) bool) {
		for line := range box.Height() * box.Depth() {
			start := raster.Point{X: box.Min.X, Y: box.Min.Y + line%box.Height(), Z: box.Min.Z + line/box.Height()}
			if !yield(start, labels[line*box.Width():][:box.Width()]) {
				return
			}
		}
	}
}

// InSlices returns the data set with each slice of a volume as an image of its own, as `dimensions: 2` gives it.
func (d *Dataset) InSlices(seed uint64) (*Dataset, error) {
	if d.Volumes.Dimensions != 3 || d.file == nil {
		return d, nil
	}
	flat := *d.file
	flat.reading.Dimensions = 2
	// The volumes have settled this, and their slices alone might be judged otherwise.
	flat.blankMasks.text = cmp.Or(flat.blankMasks.text, d.GuessedBlanks, asBackground)
	return assemble(&flat, seed)
}
