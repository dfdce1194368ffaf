package mlp

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/potts/potts/plugins/internal/crew"
	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
)

// Corrections are drawn where a model errs, so most strokes lie on odd places, and few on what fills
// the images. A network fitted on them alone may draw its border right through the commonest kind of
// pixel. In self-training it also has to give unlabelled cells, with parts of them hidden, the class that
// it gives them whole (Sohn and others, FixMatch, 2020). That moves the border to where cells are few.

// autoSelfTraining is none for whole masks, which already show every kind of pixel.
func autoSelfTraining(train sdk.Split) float64 {
	if survey.Scribbled(train) {
		return 2 // at several times this, the network's own answers outvote the strokes
	}
	return 0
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

// selfLabel draws that many unlabelled samples, if there are any, and keeps the network's answers as their targets.
// The answers are sharpened and not rounded, so that a cell on the border does not push the border on.
func (t *trainer) selfLabel(samples *store, count int, progress float64) []int {
	const inverseTemperature = 2
	if samples.unlabelled() == 0 {
		return nil
	}
	chosen := make([]int, count)
	for i := range chosen {
		chosen[i] = samples.anyUnlabelled(t.random)
	}
	t.pack()
	crew.Spans(t.call.Threads, count, batchSpan, func(_, from, to int) {
		for i := from; i < to; i++ {
			t.loadWhole(t.layers[0].in.Row(i), samples, chosen[i])
		}
		t.forward(from, to)
	})
	kernel.Scale(t.answers.Data, inverseTemperature, rows(t.layers[len(t.layers)-1].grad, 0, count).Data)
	kernel.Softmax(t.answers.Data, t.answers.Data, t.answers.Cols)
	t.weighAnswers(progress)
	return chosen
}

// weighAnswers sets how much the unlabelled samples of each class count: nothing until the strokes have taught the
// network something, and then more and more. A rare class's count for more, or the commonest class would swallow it.
func (t *trainer) weighAnswers(progress float64) {
	const (
		forgetting  = 0.1       // of the classes' shares, at each step
		start, full = 0.15, 0.4 // shares of the training
		balance     = 0.2       // at 1 all classes would count alike
		leastShare  = 0.01      // so that a few stray answers do not count for much
	)
	shares, weights := t.answered[:t.answers.Cols], t.unlabelledWeight[:t.answers.Cols]
	floats.Scale(1-forgetting, shares)
	for i := range t.answers.Rows {
		shares[kernel.ArgMax(t.answers.Row(i))] += forgetting / float64(t.answers.Rows)
	}
	for class, share := range shares {
		weights[class] = math.Pow(share+leastShare, -balance)
	}
	ramp := min(max((progress-start)/(full-start), 0), 1)
	floats.Scale(ramp*t.SelfTraining.Value/floats.Dot(weights, shares), weights)
}

// jitter moves a sample by a part of the difference between two unlabelled ones. Dropout hides
// little of what many channels repeat, and this varies a sample in the ways that the images do.
func jitter(row, scratch []float32, samples *store, random *rand.Rand) {
	const part = 0.3
	for _, factor := range [...]float32{part, -part} {
		samples.read(scratch, samples.anyUnlabelled(random))
		kernel.Axpy(row, factor, scratch)
	}
}

// loadWhole reads a sample with nothing hidden.
func (t *trainer) loadWhole(row []float32, samples *store, sample int) {
	samples.read(row, sample)
	for _, in := range t.inputs {
		kernel.Scale(row[:in.channels], in.gain, row[:in.channels])
		row = row[in.channels:]
	}
}
