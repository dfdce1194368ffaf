package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

func squaredDistance(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]-b[i]) * float64(a[i]-b[i])
	}
	return sum
}

func TestRoundedCentresAreAsNearAsTheNearest(t *testing.T) {
	if !VNNI() {
		t.Skip("this processor finds centres by a plain product")
	}
	r := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		cols, offset := 1+r.IntN(60), float32(r.IntN(2)*1000)
		centres, samples := randomMatrix(r, 6+r.IntN(200), cols), randomMatrix(r, 1+r.IntN(100), cols)
		copy(centres.Row(5), centres.Row(2))
		copy(samples.Row(0), centres.Row(2))
		Mix(centres.Data, 1, centres.Data, 0, centres.Data, offset)
		Mix(samples.Data, 1, samples.Data, 0, samples.Data, offset)
		places := make([]int32, samples.Rows)
		RoundCentres(centres).Nearest(places, samples)
		for i, place := range places {
			least := math.Inf(1)
			for j := range centres.Rows {
				least = min(least, squaredDistance(samples.Row(i), centres.Row(j)))
			}
			if got := squaredDistance(samples.Row(i), centres.Row(int(place))); place == 5 || got > least+2e-4*float64(cols) {
				t.Fatalf("in %d dimensions, sample %d went to centre %d at %g, and the nearest is at %g", cols, i, place, got, least)
			}
		}
		s := searches.Get().(*search)
		if s.pairs > 0 {
			twin := *s
			searchLevelsPortable(&twin)
			searchLevels(s)
			if s.places != twin.places {
				t.Fatalf("got %v, and the twin %v", s.places, twin.places)
			}
		}
	}
}

func TestCentresWithAFarOneAreNotRounded(t *testing.T) {
	centres := randomMatrix(rand.New(rand.NewPCG(1, 2)), 100, 3)
	centres.Data[0] = 50
	if RoundCentres(centres) != nil {
		t.Error("the others would be told apart by a few levels")
	}
}
