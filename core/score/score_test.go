package score

import (
	"math"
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
	text := strings.Join(strings.Fields(s.Text()), " ")
	for _, want := range []string{
		"mean IoU 55.00%, mean Dice 70.83%", `"a", the commonest class, would score mean IoU 33.33% and global accuracy 66.67%`,
		"b 50.00 66.67 50.00 100.00 33.33 16.67 absent - - - 0.00 0.00 16.67",
	} {
		if !strings.Contains(text, want) || strings.Contains(text, "WARNING") {
			t.Errorf("want %q and no warning in\n%s", want, s.Text())
		}
	}
}

func TestAModelNoBetterThanTheCommonestClassIsCalledSo(t *testing.T) {
	for want, pixels := range map[string][]Entry{
		`no better than always answering "sound"`: {{0, 0, 99000}, {1, 0, 995}, {1, 1, 5}},
		`only the class "sound"`:                  {{0, 0, 1000}},
	} {
		s := Summarise([]Image{{Pixels: pixels}}, []string{"sound", "crack"})
		if text := strings.Join(strings.Fields(s.Text()), " "); !strings.Contains(text, "WARNING") || !strings.Contains(text, want) {
			t.Errorf("want a warning with %q in\n%s", want, s.Text())
		}
	}
}

func TestFalsePositivesSayWhatTheyCount(t *testing.T) {
	truth, predicted := mask(4, 0, 0, 1, 1), mask(4, 1, 1, 1, 1)
	for cell, want := range map[int]string{1: "2.00 false-positive pixels per image", 2: "1.00 false-positive cells per image"} {
		if text := Summarise([]Image{Compare("a", truth, predicted, 2, Options{Cell: cell})}, []string{"a", "b"}).Text(); !strings.Contains(text, want) {
			t.Errorf("want %q in\n%s", want, text)
		}
	}
}

func TestPixelsWithNoDataCountForNothing(t *testing.T) {
	const x = raster.Ignored
	truth, predicted := mask(4, 0, 0, 1, 1), mask(4, x, x, 1, 1)
	odds := raster.NewField(raster.Lattice{Frame: truth.Frame, Cell: 1}, 1)
	copy(odds.Data, []float32{float32(math.NaN()), float32(math.NaN()), 1, 1})
	for cell := 1; cell <= 2; cell++ {
		image := Compare("a", truth, predicted, 2, Options{Cell: cell})
		if !slices.Equal(image.Pixels, []Entry{{1, 1, 2}}) || image.Cells.total() != int64(2/cell) {
			t.Errorf("in cells of %d: %+v", cell, image)
		}
		var d Detection
		d.Add(truth, odds, cell)
		if threshold := d.Threshold(0); threshold >= 1 {
			t.Errorf("in cells of %d, no-data raised the threshold to %v", cell, threshold)
		}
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
		curve := d.Curve(1)
		if end := curve[len(curve)-1]; len(curve) > 502 || end != (Point{float64(falsePositives(-1e9)), 100}) {
			t.Errorf("the curve has %d points and ends at %v", len(curve), end)
		}
	}
}
