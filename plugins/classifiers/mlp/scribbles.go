package mlp

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
)

// Corrections are drawn where a model errs, so most strokes lie on odd places, and few on what fills
// the images. A network fitted on them alone may draw its border right through the commonest kind of
// pixel. In self-training it also has to give unlabelled cells, with parts of them hidden, the class that
// it gives them whole (Sohn and others, FixMatch, 2020). That moves the border to where cells are few.

// autoSelfTraining is none for whole masks, which already show every kind of pixel.
func autoSelfTraining(train sdk.Split) float64 {
	if survey.Scribbled(train) {
		return 1 // at several times this, the network's own answers outvote the strokes
	}
	return 0
}

// balanceClasses gives each class the share of the loss that Balance asks for. Drawing cannot
// do that where a class's every cell is drawn, as with a few specks or with scribbles.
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

// unlabelledSamples is how many cells to draw for self-training.
func (m *mlp) unlabelledSamples(train sdk.Split) int {
	const count = 20_000
	if m.SelfTraining.Or(autoSelfTraining(train)) == 0 {
		return 0
	}
	return count
}

// addUnlabelled draws cells from all over the images.
func (m *mlp) addUnlabelled(samples *store, train sdk.Split) error {
	const megapixels = 6
	count := m.unlabelledSamples(train)
	if count == 0 {
		return nil
	}
	pass := sdk.Pass{Images: survey.Images(train, megapixels)}
	return train.Stream(sdk.Sampling{Pass: pass, Count: count, Unlabelled: true}, samples.addUnlabelled)
}

// selfLabel draws that many unlabelled samples, if there are any, and labels each with the network's answer.
func (t *trainer) selfLabel(samples *store, count int, progress float64) []int {
	const forgetting = 0.1 // of the classes' shares, at each step
	unlabelled := len(samples.labels) - samples.labelled
	if unlabelled == 0 {
		return nil
	}
	chosen := make([]int, count)
	for i := range chosen {
		chosen[i] = samples.labelled + t.random.IntN(unlabelled)
	}
	t.pack()
	parallel.Spans(t.call.Threads, count, batchSpan, func(_, from, to int) {
		for i := from; i < to; i++ {
			t.loadWhole(t.layers[0].in.Row(i), samples, chosen[i])
		}
		t.forward(from, to)
	})
	scores := t.layers[len(t.layers)-1].grad
	answered := t.answered[:scores.Cols]
	floats.Scale(1-forgetting, answered)
	for i, sample := range chosen {
		class := kernel.ArgMax(scores.Row(i))
		samples.labels[sample] = uint8(class)
		answered[class] += forgetting / float64(count)
	}
	t.weighAnswers(answered, progress)
	return chosen
}

// weighAnswers sets how much the unlabelled samples of each class count: nothing until the strokes have taught the
// network something, and then more and more. A rare class's count for more, or the commonest class would swallow it.
func (t *trainer) weighAnswers(shares []float64, progress float64) {
	const (
		start, full = 0.15, 0.4 // shares of the training
		balance     = 0.3       // at 1 all classes would count alike
		leastShare  = 0.01      // so that a few stray answers do not count for much
	)
	weights := t.unlabelledWeight[:len(shares)]
	for class, share := range shares {
		weights[class] = math.Pow(share+leastShare, -balance)
	}
	ramp := min(max((progress-start)/(full-start), 0), 1)
	floats.Scale(ramp*t.SelfTraining.Value/floats.Dot(weights, shares), weights)
}

// loadWhole reads a sample with nothing hidden.
func (t *trainer) loadWhole(row []float32, samples *store, sample int) {
	samples.read(row, sample)
	for _, in := range t.inputs {
		kernel.Scale(row[:in.channels], in.gain, row[:in.channels])
		row = row[in.channels:]
	}
}
