package score

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/sdk/raster"
)

func mask(width int, labels ...uint8) raster.Mask {
	return raster.Mask{Frame: raster.WholeFrame(width, len(labels)/width), Labels: labels}
}

func TestFiguresWorkedByHand(t *testing.T) {
	const x = raster.Ignored
	image := Compare("a", mask(4, 0, 0, 0, 0, 1, 1, x, x), mask(4, 0, 0, 0, 2, 1, 0, 1, 2), 3, Options{})
	s := Summarise([]Image{image}, []string{"a", "b", "absent"})
	// Class a: 3 of 4 right, 4 claimed. Class b: 1 of 2 right, 1 claimed.
	if s.GlobalAccuracy != 66.67 || s.AverageAccuracy != 62.5 || s.MeanIoU != 55 || s.DetectionRate != nil {
		t.Errorf("%+v", s)
	}
	if wrong, labelled := image.Errors(); wrong != 2 || labelled != 6 {
		t.Errorf("%d of %d are wrong", wrong, labelled)
	}
	if text := strings.Join(strings.Fields(s.Table()), " "); !strings.Contains(text, "b 33.33 50.00 100.00 50.00 absent 0.00 - 0.00 -") {
		t.Error(s.Table())
	}
}

func TestCellsGoToTheCommonestValue(t *testing.T) {
	const x = raster.Ignored
	truth := mask(9,
		0, 1, 1, x, x, x, 1, 1, 0,
		1, 0, 1, x, x, 1, 1, 1, 0)
	predicted := mask(9,
		1, 1, 1, 1, 1, 1, 1, 0, 0,
		1, 0, 1, 1, 1, 1, 0, 1, 0)
	// A tie of classes, a tie with Ignored, an ignored cell, a tied prediction, and a cut cell.
	if got := Compare("a", truth, predicted, 2, Options{Cell: 2}).Cells; !slices.Equal(got, Confusion{1, 1, 1, 1}) {
		t.Errorf("the cells' confusion is %v", got)
	}
}

func TestAThresholdGivesTheFalsePositivesAskedFor(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		frame := raster.WholeFrame(40+random.IntN(30), 40+random.IntN(30))
		cell, allowed := 1+random.IntN(4), int64(random.IntN(20))
		odds := raster.NewField(raster.Lattice{Frame: frame, Cell: 1 + random.IntN(4)}, 1)
		for i, rank := range random.Perm(len(odds.Data)) {
			odds.Data[i] = float32(rank%1000-900) / 7 // spaced wider than the bins
		}
		truth := raster.Mask{Frame: frame, Labels: make([]uint8, frame.Pixels())}
		for i := range truth.Labels {
			truth.Labels[i] = []uint8{0, 0, 1, raster.Ignored}[random.IntN(4)]
		}
		falsePositives := func(threshold float32) int64 {
			predicted := raster.Mask{Frame: frame, Labels: make([]uint8, frame.Pixels())}
			for i := range predicted.Labels {
				if odds.Row(i / frame.Width / odds.Cell)[i%frame.Width/odds.Cell] > threshold {
					predicted.Labels[i] = 1
				}
			}
			return Compare("", truth, predicted, 2, Options{Cell: cell}).Cells[1]
		}
		var d Detection
		d.Add(truth, odds, cell)
		threshold := d.Threshold(float64(allowed))
		if at, below := falsePositives(threshold), falsePositives(threshold-0.1); at > allowed || below <= allowed {
			t.Errorf("asked for %d: %d at %g, and %d just below", allowed, at, threshold, below)
		}
		curve := d.Curve()
		if end := curve[len(curve)-1]; len(curve) > 502 || end != (Point{float64(falsePositives(-1e9)), 100}) {
			t.Errorf("the curve has %d points and ends at %v", len(curve), end)
		}
	}
}
