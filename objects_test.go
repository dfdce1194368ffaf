package potts_test

import (
	"math"
	"testing"

	"github.com/potts/potts"
)

func TestTouchingDiscsAreSplitAndMeasuredInRealUnits(t *testing.T) {
	const width, height, radius, step = 80, 40, 10, 0.5
	samples, labels := make([]uint8, width*height), make([]uint8, width*height)
	for pixel := range samples {
		x, y := float64(pixel%width), float64(pixel/width)
		if min(math.Hypot(x-30, y-20), math.Hypot(x-47, y-20)) < radius {
			samples[pixel], labels[pixel] = 200, 1
		}
	}
	image := must(potts.NewImage(potts.Shape{Width: width, Height: height, Spacing: potts.Spacing{X: step, Y: step, Unit: "µm"}}, samples))
	data := potts.Examples{Classes: []string{"background", "cell"}, Train: []potts.Example{{Image: image, Labels: labels}}}
	model := must(start(t, potts.Options{}).Train(t.Context(), quick(t), data))
	if whole := must(model.Predict(t.Context(), image, potts.Query{Objects: true})); len(whole.Objects) != 1 {
		t.Errorf("without splitting there are %+v", whole.Objects)
	}

	query := potts.Query{Box: potts.Rect(10, 5, 70, 35), Probabilities: true, Objects: true, ObjectOptions: potts.ObjectOptions{SplitTouching: true}}
	answer := must(model.Predict(t.Context(), image, query))
	if len(answer.Objects) != 2 {
		t.Fatalf("there are %+v", answer.Objects)
	}
	for i, o := range answer.Objects {
		pixels, confidence := 0.0, 0.0
		for pixel, number := range answer.Numbers {
			if int(number) == o.Number {
				pixels, confidence = pixels+1, confidence+float64(answer.Probabilities.Vector(pixel)[1])
			}
		}
		if o.Class != "cell" || o.Unit != "µm²" || o.Size != pixels*step*step || math.Abs(o.Confidence-confidence/pixels) > 0.002 ||
			math.Hypot(o.X-float64(30+17*i), o.Y-20) > 1 || math.Abs(o.Length-2*radius*step) > step || math.Abs(o.Intensity[0]-200) > 10 {
			t.Errorf("an object of %g pixels is %+v", pixels, o)
		}
	}
}
