package vit

import (
	"math"
	"testing"

	"github.com/potts/potts/sdk/kernel"
)

func TestReducingKeepsPlacesAndDropsFineDetail(t *testing.T) {
	src := kernel.NewGrid(100, 1, 1)
	for x := range src.Data {
		src.Data[x] = float32(x) + 0.5 + []float32{20, -10, -10}[x%3]
	}
	dst := Resize(src, Axis{Count: 10, Start: 20, Step: 6, Smooth: true}, Axis{Count: 1, Step: 1})
	for x, got := range dst.Data {
		if want := 23 + 6*float64(x); math.Abs(float64(got)-want) > 0.05 {
			t.Errorf("cell %d is %g, want %g", x, got, want)
		}
	}
}
