package mlp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// Strokes are a biased sample of the images. Importance weights (Shimodaira, 2000) let each labelled cell count for
// the unlabelled cells that it stands for, so that many strokes on one odd kind of place count little more than one.

const clusters = 48 // kinds of place: enough to tell odd ones, and few enough that most hold a stroke

// importance is the ratio of unlabelled to labelled samples in each labelled sample's cluster, tempered.
func (t *trainer) importance(samples *store) []float64 {
	const (
		tempering  = 0.7             // the whole ratio would rest too much on a few cells
		leastShare = 0.05 / clusters // keeps the ratio of a nearly empty cluster in bounds
	)
	weights, clusterOf := make([]float64, samples.labelled), t.cluster(samples)
	var labelled, unlabelled [clusters]float64
	for _, cluster := range clusterOf[:samples.labelled] {
		labelled[cluster] += 1 / float64(samples.labelled)
	}
	for _, cluster := range clusterOf[samples.labelled:] {
		unlabelled[cluster] += 1 / float64(samples.unlabelled())
	}
	for i, cluster := range clusterOf[:samples.labelled] {
		weights[i] = math.Pow((unlabelled[cluster]+leastShare)/(labelled[cluster]+leastShare), tempering)
	}
	return weights
}

// cluster returns each sample's cluster. The clusters are fitted on as many labelled
// samples as unlabelled ones, so that a rare class has some of its own.
func (t *trainer) cluster(samples *store) []int32 {
	const rounds = 5
	some := kernel.NewMatrix(blockRows, samples.channels)
	for i := 0; i < some.Rows; i += 2 {
		t.loadWhole(some.Row(i), samples, t.random.IntN(samples.labelled))
		t.loadWhole(some.Row(i+1), samples, samples.anyUnlabelled(t.random))
	}
	quantiser := fit.NewQuantiser(fit.KMeans(some, clusters, rounds, t.random, t.call.Threads))
	clusterOf := make([]int32, len(samples.labels))
	for from := 0; from < len(clusterOf); from += some.Rows {
		count := min(some.Rows, len(clusterOf)-from)
		for i := range count {
			t.loadWhole(some.Row(i), samples, from+i)
		}
		quantiser.Nearest(clusterOf[from:from+count], some.RowSpan(0, count))
	}
	return clusterOf
}

// balanceClasses gives each class the share of the loss that Balance asks for. Drawing cannot
// do that where a class's every cell is drawn, as with a few specks.
func (t *trainer) balanceClasses(samples *store, labelled []int64) {
	drawn := make([]float64, len(t.labelledWeight))
	for _, label := range samples.labels[:samples.labelled] {
		drawn[label]++
	}
	for class, pixels := range labelled {
		t.labelledWeight[class] = math.Pow(float64(max(pixels, 1)), 1-t.Balance) / max(drawn[class], 1)
	}
	floats.Scale(float64(samples.labelled)/floats.Dot(t.labelledWeight, drawn), t.labelledWeight)
}

// balanceStrokes scales the weights so that each class's sum goes with the power 1−balance of what it was.
// Else a round of corrections that goes to one class would raise that class everywhere.
func balanceStrokes(weights []float64, labels []uint8, balance float64) {
	var sums [raster.Ignored]float64
	for i, weight := range weights {
		sums[labels[i]] += weight
	}
	for i := range weights {
		weights[i] *= math.Pow(sums[labels[i]], -balance)
	}
}

// epoch is that many labelled samples in a random order: each once or, if they have weights, as often as those say.
func (t *trainer) epoch(count int) []int {
	order := t.random.Perm(count)
	if t.sampleWeights == nil {
		return order
	}
	cumulative := floats.CumSum(make([]float64, count), t.sampleWeights)
	spacing, offset := cumulative[count-1]/float64(count), t.random.Float64()
	for i, place := range order {
		order[i], _ = slices.BinarySearch(cumulative[:count-1], (float64(place)+offset)*spacing)
	}
	return order
}
