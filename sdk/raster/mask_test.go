package raster

import (
	"slices"
	"testing"
)

func TestCellLabels(t *testing.T) {
	const x = Ignored
	mask := Mask{WholeFrame(5, 3), []uint8{
		2, 1, x, x, 3,
		1, 2, x, 4, 3,
		x, x, 0, 0, x,
	}}
	labels, shares := mask.CellLabels(2)
	if !slices.Equal(labels, []uint8{1, 4, 3, x, 0, x}) || !slices.Equal(shares, []float32{0.5, 0.25, 1, 0, 1, 0}) {
		t.Errorf("got %v with shares %v", labels, shares)
	}
	labels, shares = mask.CellLabels(1)
	if !slices.Equal(labels, mask.Labels) || shares[1] != 1 || shares[2] != 0 {
		t.Errorf("pixels gave %v with shares %v", labels, shares)
	}
}
