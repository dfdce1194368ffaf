package score

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"
)

func TestAGainFromOneImageIsNoise(t *testing.T) {
	before := Estimate{50, []float64{50, 50, 50, 50}}
	lucky, steady := Estimate{53, []float64{49, 54, 54, 54}}, Estimate{50.5, []float64{50.4, 50.5, 50.6, 50.5}}
	if lucky.Beats(before, 1) || !lucky.Beats(before, 0) || !steady.Beats(before, 1) {
		t.Error("a large gain on one image should count for less than a small gain on all")
	}
}

func TestImageIoUCountsAStrayClass(t *testing.T) {
	sound, strayBlob, halfFound, unlabelled := Confusion{100, 0, 0, 0}, Confusion{99, 1, 0, 0}, Confusion{98, 0, 1, 1}, Confusion{0, 0, 0, 0}
	want := (100 + (99+0)/2.0 + (100*98/99.0+50)/2) / 3
	if got := ImageIoU([]Confusion{sound, strayBlob, halfFound, unlabelled}); math.Abs(got.Score-want) > 1e-9 || len(got.LeftOut) != 3 {
		t.Errorf("got %v, want %g over three images", got, want)
	}
}

func TestFoundCountsEachClassAlike(t *testing.T) {
	sound, touched, missed := Confusion{100, 0, 0, 0}, Confusion{90, 0, 9, 1}, Confusion{99, 0, 1, 0}
	if got := Found([]Confusion{sound, sound, sound, touched, missed}); got != (100+50)/2.0 {
		t.Errorf("got %g", got)
	}
}

// With images of one size, global accuracy is a mean, whose standard error is known.
func TestTheStandardErrorIsThatOfAMean(t *testing.T) {
	var better, worse []Confusion
	differences := []float64{3, 10, -2, 7, 0, 5}
	for _, difference := range differences {
		worse = append(worse, Confusion{60, 40, 0, 0})
		better = append(better, Confusion{60 + int64(difference), 40 - int64(difference), 0, 0})
	}
	gain, standardError := NewEstimate(better, Confusion.GlobalAccuracy).Gain(NewEstimate(worse, Confusion.GlobalAccuracy))
	mean, deviation := stat.MeanStdDev(differences, nil)
	if want := stat.StdErr(deviation, float64(len(differences))); math.Abs(gain-mean) > 1e-9 || math.Abs(standardError-want) > 1e-9 {
		t.Errorf("the gain is %g ± %g, want %g ± %g", gain, standardError, mean, want)
	}
}
