package plan

import (
	"slices"
	"testing"

	"github.com/potts/potts/core/outline"
	"github.com/potts/potts/sdk/raster"
)

func TestAPolygonIsInOneFoldOnEveryImage(t *testing.T) {
	// Seven polygons, each 3 pixels wide, touch one another. The last is its class's only one.
	const polygons, wide, height, count = 7, 3, 6, 3
	classOf := []uint8{0, 0, 0, 1, 1, 1, 2}
	rows := make(outline.Rows, height)
	sunny := raster.Mask{Frame: raster.WholeFrame(polygons*wide, height)}
	for y := range rows {
		for id := range int32(polygons) {
			rows[y] = append(rows[y], outline.Run{Left: id * wide, Right: (id + 1) * wide, ID: id})
			sunny.Labels = append(sunny.Labels, slices.Repeat(classOf[id:id+1], wide)...)
		}
	}
	clouded := raster.Mask{Frame: sunny.Frame, Labels: slices.Clone(sunny.Labels)}
	for y := range height {
		outline.Fill(clouded.Labels[y*clouded.Width:], rows[y][0], raster.Ignored)
	}
	folds := DealPolygons([]raster.Mask{sunny, clouded}, []outline.Rows{rows, rows}, count)
	var ofPolygon [polygons][count]int
	var ofClass [3][count]bool
	for i := range 2 {
		for pixel, fold := range folds.OfPixels(i, sunny.Box().Plane()) {
			x := pixel % sunny.Width
			ofPolygon[x/wide][fold]++
			ofClass[classOf[x/wide]][fold] = true
		}
	}
	for id, pixels := range ofPolygon[:polygons-1] {
		if slices.Max(pixels[:]) != 2*wide*height {
			t.Errorf("polygon %d has %v pixels in the folds", id, pixels)
		}
	}
	for class, held := range ofClass {
		if slices.Contains(held[:], false) {
			t.Errorf("class %d is in the folds %v", class, held)
		}
	}
}
