package fit

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/potts/potts/sdk/kernel"
)

func within(got, want, tolerance float32) bool {
	return math.Abs(float64(got-want)) <= float64(tolerance)
}

func TestStandardise(t *testing.T) {
	samples := kernel.View([]float32{1, 0.1, 5, 0.1}, 2, 2)
	Standardise(samples).Apply(samples, samples)
	if !slices.Equal(samples.Data, []float32{-1, 0, 1, 0}) {
		t.Errorf("got %v", samples.Data)
	}
}

func TestPCAFindsTheLongAxis(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	samples := kernel.NewMatrix(5000, 3)
	for i := range samples.Rows {
		long, short := 5*float32(r.NormFloat64()), float32(r.NormFloat64())
		copy(samples.Row(i), []float32{100 + 0.6*long, short, 0.8 * long})
	}
	p, err := PCA(samples, 2)
	if err != nil {
		t.Fatal(err)
	}
	out := kernel.NewMatrix(samples.Rows, 2)
	p.Apply(out, samples)
	mean, deviation := Moments(out)
	if !within(mean[0], 0, 1e-3) || !within(deviation[0], 5, 0.15) || !within(deviation[1], 1, 0.05) || !within(p.Variance[0], 25, 1.5) {
		t.Errorf("mean %v, deviation %v, variance %v", mean, deviation, p.Variance)
	}
	samples.Data[4] = float32(math.NaN())
	if _, err := PCA(samples, 2); err == nil {
		t.Error("a NaN was accepted")
	}
}

func TestKMeansFindsClustersAtAnyThreadCount(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	const clusters = 12
	samples := kernel.NewMatrix(6000, clusters)
	for i := range samples.Data {
		samples.Data[i] = float32(r.NormFloat64())
	}
	for i := range samples.Rows {
		samples.Row(i)[i%clusters] += 200
	}
	centres := KMeans(samples, clusters, 10, rand.New(rand.NewPCG(3, 4)), 1)
	if again := KMeans(samples, clusters, 10, rand.New(rand.NewPCG(3, 4)), 3); !slices.Equal(again.Data, centres.Data) {
		t.Error("the centres depend on the thread count")
	}
	words := make([]int32, samples.Rows)
	NewQuantiser(centres).Nearest(words, samples)
	for i, word := range words {
		if centre := centres.Row(int(word)); !within(centre[i%clusters], 200, 0.3) {
			t.Fatalf("sample %d went to %v", i, centre)
		}
	}
}

func TestKMeansWithFewerSamplesThanCentres(t *testing.T) {
	samples, words := kernel.View([]float32{1, 7}, 2, 1), make([]int32, 2)
	centres := KMeans(samples, 5, 3, rand.New(rand.NewPCG(1, 2)), 1)
	NewQuantiser(centres).Nearest(words, samples)
	if centres.Data[words[0]] != 1 || centres.Data[words[1]] != 7 {
		t.Errorf("words %v of %v", words, centres.Data)
	}
}

func TestLogisticFindsTheTrueOdds(t *testing.T) {
	// Unit Gaussians at 0 and 2 have log-odds 2x − 2, plus the log of their shares' ratio.
	random, samples, labels := rand.New(rand.NewPCG(5, 6)), kernel.NewMatrix(40_000, 1), make([]uint8, 40_000)
	for i := range labels {
		labels[i] = uint8(i % 5 / 4)
		samples.Data[i] = float32(random.NormFloat64() + 2*float64(labels[i]))
	}
	for _, ratio := range []float64{1, 0.25} {
		regression := Logistic{Shares: []float64{1, ratio}, Evaluations: 40}
		rows, err := regression.Fit(samples, labels, 1)
		if err != nil {
			t.Fatal(err)
		}
		if slope, bias := rows[2]-rows[0], rows[3]-rows[1]; math.Abs(slope-2) > 0.06 || math.Abs(bias+2-math.Log(ratio)) > 0.08 {
			t.Errorf("shares 1:%g give log-odds %gx + %g", ratio, slope, bias)
		}
		if again, _ := regression.Fit(samples, labels, 3); !reflect.DeepEqual(rows, again) {
			t.Error("the coefficients depend on the number of threads")
		}
	}
}
