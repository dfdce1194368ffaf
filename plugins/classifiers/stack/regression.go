package stack

import (
	"math"
	"slices"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/lbfgs"
)

// Penalties on squared weights. Pixels are many, so opinions of them need next to
// none. An opinion of the whole image has only as many examples as there are
// images, and a class's bias has fewer the more classes there are.
const (
	pixelPenalty = 0.001
	imagePenalty = 0.3  // divided by the images
	biasPenalty  = 0.01 // times the other classes
)

// A mixture has a weight for each opinion and a bias for each column, and their penalised cross-entropy.
type mixture struct {
	weights, bias []float64
	loss          float64
}

// A regression is a logistic regression from opinions to labels.
type regression struct {
	evidence
	call       *sdk.Call
	penalties  []float64 // for each weight, and then for each bias
	importance []float32 // of a sample of each column; all samples' add up to 1
	scores     kernel.Matrix
}

// newRegression counts each class by its area to the power 1−balance.
func newRegression(c *sdk.Call, e evidence, opinions []opinion, balance float64) *regression {
	r := &regression{evidence: e, call: c, scores: kernel.NewMatrix(len(e.labels), len(e.classes))}
	for _, o := range opinions {
		penalty := pixelPenalty
		if o.wholeImage {
			penalty += imagePenalty / float64(e.images)
		}
		r.penalties = append(r.penalties, penalty)
	}
	total := 0.0
	for column, share := range e.shares() {
		share = max(share, float64(e.area[column]))
		r.penalties = append(r.penalties, biasPenalty*float64(len(e.classes)-1))
		r.importance = append(r.importance, e.area[column]*float32(math.Pow(share, -balance)))
		total += math.Pow(share, 1-balance)
	}
	kernel.Scale(r.importance, float32(1/total), r.importance)
	return r
}

// fit finds the best biases, and the best of the weights that are not 0 at the start. The loss is convex.
func (r *regression) fit(start mixture) (mixture, error) {
	return r.minimise(start, func(opinion int) bool { return start.weights[opinion] != 0 })
}

// fitBias finds the best biases for given weights.
func (r *regression) fitBias(weights []float64) (mixture, error) {
	return r.minimise(mixture{weights: weights, bias: make([]float64, len(r.classes))}, func(int) bool { return false })
}

func (r *regression) minimise(start mixture, free func(opinion int) bool) (mixture, error) {
	x, err := lbfgs.Minimise(func(x []float64) (float64, []float64, error) {
		loss, gradient := r.loss(x, free)
		return loss, gradient, r.call.Err()
	}, slices.Concat(start.weights, start.bias), lbfgs.Settings{Evaluations: 60, Tolerance: 3e-5})
	if err != nil {
		return start, err
	}
	loss, _ := r.loss(x, free)
	return mixture{x[:len(start.weights)], x[len(start.weights):], loss}, nil
}

// loss takes the weights followed by the biases.
func (r *regression) loss(x []float64, free func(opinion int) bool) (loss float64, gradient []float64) {
	scores, weights := r.scores, x[:len(r.opinions)]
	for column, bias := range x[len(weights):] {
		scores.Row(0)[column] = float32(bias)
	}
	scores.Fill(scores.Row(0))
	for i, weight := range weights {
		if weight != 0 {
			kernel.Axpy(scores.Data, float32(weight), r.opinions[i].Data)
		}
	}
	kernel.LogSoftmax(scores.Data, scores.Data, scores.Cols)
	for i, label := range r.labels {
		loss -= float64(r.importance[label] * scores.Row(i)[label])
	}

	residuals := scores
	kernel.Exp(residuals.Data, scores.Data)
	gradient = make([]float64, len(x))
	for i, label := range r.labels {
		row := residuals.Row(i)
		row[label]--
		for column := range row {
			row[column] *= r.importance[label]
			gradient[len(weights)+column] += float64(row[column])
		}
	}
	for i, value := range x {
		loss += r.penalties[i] * value * value / 2
		switch {
		case i >= len(weights):
			gradient[i] += r.penalties[i] * value
		case free(i):
			gradient[i] = float64(kernel.Dot(residuals.Data, r.opinions[i].Data)) + r.penalties[i]*value
		}
	}
	return loss, gradient
}
