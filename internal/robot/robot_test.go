package robot

import (
	"bytes"
	"image"
	"math/rand/v2"
	"testing"

	"github.com/potts/potts/sdk/raster"
)

const side = 96

// boxes is a mask of class 0, with class 1 in the boxes.
func boxes(all ...image.Rectangle) raster.Mask {
	mask := raster.Mask{Frame: raster.WholeFrame(side, side), Labels: make([]uint8, side*side)}
	for pixel := range mask.Labels {
		for _, box := range all {
			if image.Pt(pixel%side, pixel/side).In(box) {
				mask.Labels[pixel] = 1
			}
		}
	}
	return mask
}

func extent(mask raster.Mask) (box image.Rectangle) {
	for pixel, label := range mask.Labels {
		if label != raster.Ignored {
			box = box.Union(image.Rect(pixel%side, pixel/side, pixel%side+1, pixel/side+1))
		}
	}
	return box
}

func TestACorrectionRunsAlongTheMiddleOfTheLargestError(t *testing.T) {
	small, large := image.Rect(5, 5, 15, 15), image.Rect(10, 50, 90, 59)
	r := New([]raster.Mask{boxes(small), boxes(small, large)})
	r.Correct([]raster.Mask{boxes(), boxes()}, 1)
	if drawn := extent(r.Scribbles[0]); !drawn.Empty() {
		t.Errorf("it drew on the small error, at %v", drawn)
	}
	if drawn := extent(r.Scribbles[1]); !drawn.In(large) || drawn.Dx() < 15 || r.Scribbles[1].Labels[54*side+drawn.Max.X-3] != 1 {
		t.Errorf("the stroke covers %v, and the error %v", drawn, large)
	}
}

func TestNothingIsDrawnOnARightPrediction(t *testing.T) {
	truth := []raster.Mask{boxes(image.Rect(5, 5, 40, 40))}
	r := New(truth)
	r.Correct(truth, 10)
	if drawn := extent(r.Scribbles[0]); !drawn.Empty() {
		t.Errorf("it drew at %v", drawn)
	}
}

func TestStrokesAreTrueAndEveryRoundAddsSome(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	box := func() image.Rectangle {
		return image.Rect(0, 0, 1+random.IntN(40), 1+random.IntN(40)).Add(image.Pt(random.IntN(side), random.IntN(side)))
	}
	for range 10 {
		truth := boxes(box(), box(), box())
		r := New([]raster.Mask{truth})
		r.Start(2)
		labels := r.Scribbles[0].Labels
		if !bytes.Contains(labels, []byte{0}) || !bytes.Contains(labels, []byte{1}) {
			t.Fatal("a class has no stroke")
		}
		before := bytes.Count(labels, []byte{raster.Ignored})
		r.Correct([]raster.Mask{boxes(box())}, 3)
		if added := before - bytes.Count(labels, []byte{raster.Ignored}); added < 1 || added > 3*5*(r.Length+2) {
			t.Fatalf("three strokes added %d pixels", added)
		}
		for pixel, label := range labels {
			if label != raster.Ignored && label != truth.Labels[pixel] {
				t.Fatalf("pixel %d is scribbled as %d, and is %d", pixel, label, truth.Labels[pixel])
			}
		}
	}
}
