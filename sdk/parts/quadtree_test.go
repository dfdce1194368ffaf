package parts_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/potts/potts/sdk/parts"
	"github.com/potts/potts/sdk/raster"
)

func TestEachLevelCoversEveryPixelOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 50 {
		frame, levels := raster.WholeFrame(1+random.IntN(40), 1+random.IntN(40)), 1+random.IntN(7)
		boxes, edges := parts.Quadtree(frame, levels)
		covered := make([]int, levels*frame.Pixels())
		for _, b := range boxes {
			for y := b.Top; y < b.Bottom; y++ {
				for x := b.Left; x < b.Right; x++ {
					covered[int(b.Level)*frame.Pixels()+int(y)*frame.Width+int(x)]++
				}
			}
		}
		if slices.Min(covered) != 1 || slices.Max(covered) != 1 || len(edges) != len(boxes)-1 {
			t.Fatalf("%d levels over %+v are no tiling", levels, frame)
		}
	}
}
