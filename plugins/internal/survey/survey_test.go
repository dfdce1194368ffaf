package survey

import (
	"testing"

	"github.com/potts/potts/plugins/internal/stagetest"
	"github.com/potts/potts/sdk/raster"
)

func TestUprightNeedsAClassThatKeepsToOneHalf(t *testing.T) {
	halvesFor := func(count int, label func(image, x, y int) int) (all []halves) {
		for image := range count {
			e := stagetest.Example(func(x, y int) int { return label(image, x, y) }, stagetest.Noise(1, 8, 8, 1, 1))
			all = append(all, halvesOf(e.Mask, 2))
		}
		return all
	}
	sky := func(_, _, y int) int { return min(y/3, 1) }
	if !upright(halvesFor(20, sky)) {
		t.Error("twenty skies were not enough")
	}
	if upright(halvesFor(2, sky)) {
		t.Error("two images could be chance")
	}
	if upright(halvesFor(20, func(image, _, y int) int { return (y/4 + image) % 2 })) {
		t.Error("the classes take turns at the top")
	}
}

func TestOverlapIsTheIoUOfCells(t *testing.T) {
	o := overlap{cell: 4}
	o.add(raster.Mask{Frame: raster.WholeFrame(8, 1), Labels: []uint8{0, 0, 0, 1, 1, 1, raster.Ignored, 1}})
	if got, _ := o.iou(); got != 0.75 {
		t.Errorf("mean IoU is %g", got)
	}
}
