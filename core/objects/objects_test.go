package objects

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/potts/potts/sdk/raster"
)

// erase removes the region at a pixel, and returns its size.
func erase(rows [][]uint8, x, y int, label uint8) int64 {
	if y < 0 || y >= len(rows) || x < 0 || x >= len(rows[y]) || rows[y][x] != label {
		return 0
	}
	rows[y][x] = raster.Ignored
	pixels := int64(1)
	for i := range 9 {
		pixels += erase(rows, x+i%3-1, y+i/3-1, label)
	}
	return pixels
}

func TestObjectsAreThoseThatFloodingFinds(t *testing.T) {
	random, got := rand.New(rand.NewPCG(1, 2)), map[Object]int{}
	finder := NewFinder(func(o Object) { got[o]++ })
	for range 500 {
		width, height, kinds := 1+random.IntN(24), 1+random.IntN(24), 1+random.IntN(4)
		labels := make([]uint8, width*height)
		for i := range labels {
			labels[i] = []uint8{0, 1, raster.Ignored, 7}[random.IntN(kinds)]
		}
		rows := slices.Collect(slices.Chunk(labels, width))
		clear(got)
		for _, row := range rows {
			finder.Add(row)
		}
		finder.End()
		want := map[Object]int{}
		for i := range labels {
			if label := labels[i]; label != raster.Ignored {
				want[Object{label, erase(rows, i%width, i/width, label)}]++
			}
		}
		if !maps.Equal(got, want) {
			t.Fatalf("%d × %d pixels have the objects %v, want %v", width, height, got, want)
		}
	}
}
