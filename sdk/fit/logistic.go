package fit

import (
	"math"

	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/lbfgs"
	"github.com/potts/potts/sdk/parallel"
)

// Logistic says how to fit a logistic regression of any number of classes.
type Logistic struct {
	// Shares has an entry for each class. Its samples are weighted so that they
	// make up the loss in that proportion, however many there are.
	Shares      []float64
	Prior       float64 // one over the variance of a Gaussian prior on the coefficients
	Evaluations int     // most passes over the samples
}

// Fit returns a row for each class: a weight for each column, and then a bias.
// The softmax of the rows' scores gives the probabilities. It uses L-BFGS, which
// needs few passes if the columns are standardised and fewer if they are whitened.
func (l Logistic) Fit(samples kernel.Matrix, labels []uint8, threads int) ([]float64, error) {
	const tolerance = 1e-3
	loss := crossEntropy{samples, labels, l.classWeights(labels), threads}
	return lbfgs.Minimise(func(coefficients []float64) (float64, []float64, error) {
		value, gradient := loss.at(coefficients)
		for i, c := range coefficients {
			value += l.Prior * c * c / 2
			gradient[i] += l.Prior * c
		}
		return value, gradient, nil
	}, make([]float64, len(l.Shares)*(samples.Cols+1)), lbfgs.Settings{Evaluations: l.Evaluations, Tolerance: tolerance})
}

// classWeights average 1 over the samples.
func (l Logistic) classWeights(labels []uint8) []float32 {
	weights := make([]float32, len(l.Shares))
	counts, total := make([]int, len(l.Shares)), 0.0
	for _, label := range labels {
		counts[label]++
		if counts[label] == 1 {
			total += l.Shares[label]
		}
	}
	for class, count := range counts {
		weights[class] = float32(l.Shares[class] / math.Max(total, 1e-300) * float64(len(labels)) / float64(max(count, 1)))
	}
	return weights
}

type crossEntropy struct {
	samples      kernel.Matrix
	labels       []uint8
	classWeights []float32
	threads      int
}

func (e crossEntropy) at(coefficients []float64) (loss float64, gradient []float64) {
	const pieces = 16 // each is one thread's work and has sums of its own
	classes, cols := len(e.classWeights), e.samples.Cols
	weights, bias := kernel.NewMatrix(classes, cols), make([]float32, classes)
	for class := range classes {
		row := coefficients[class*(cols+1):]
		for j := range cols {
			weights.Row(class)[j] = float32(row[j])
		}
		bias[class] = float32(row[cols])
	}
	packed, size := kernel.PackT(weights), e.samples.Rows/pieces+1
	losses, sums := make([]float64, pieces), make([]kernel.Matrix, pieces)
	parallel.Spans(e.threads, e.samples.Rows, size, func(_, from, to int) {
		losses[from/size], sums[from/size] = e.piece(packed, bias, from, to)
	})
	gradient = make([]float64, len(coefficients))
	for piece, sum := range sums {
		loss += losses[piece]
		for i, v := range sum.Data {
			gradient[i] += float64(v)
		}
	}
	return loss, gradient
}

// piece is the loss and gradient of the samples [from, to).
func (e crossEntropy) piece(weights *kernel.Packed, bias []float32, from, to int) (loss float64, gradient kernel.Matrix) {
	const block = 192 // few enough to be still in the cache for the second product
	classes, cols := len(bias), e.samples.Cols
	gradient = kernel.NewMatrix(classes, cols+1)
	room := make([]float32, 2*block*classes)
	for ; from < to; from += block {
		x := e.samples.RowSpan(from, min(from+block, to))
		logs, residuals := room[:x.Rows*classes], room[block*classes:][:x.Rows*classes]
		weights.Affine(kernel.View(logs, x.Rows, classes), x, bias)
		kernel.LogSoftmax(logs, logs, classes)
		kernel.Clamp(residuals, logs, -30, 0) // smaller probabilities would give slow, denormal products
		kernel.Exp(residuals, residuals)
		for i, label := range e.labels[from:][:x.Rows] {
			weight, row := e.classWeights[label], residuals[i*classes:][:classes]
			loss -= float64(weight * logs[i*classes+int(label)])
			row[label]--
			for class := range row {
				row[class] *= weight
				gradient.Data[class*(cols+1)+cols] += row[class]
			}
		}
		kernel.MulATAdd(gradient.ColSpan(0, cols), kernel.View(residuals, x.Rows, classes), x)
	}
	return loss, gradient
}
