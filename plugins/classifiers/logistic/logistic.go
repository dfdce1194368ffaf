// Package logistic is the linear classifier, which can be learned jointly with an energy.
package logistic

import (
	"errors"
	"math"
	"slices"

	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the classifier "logistic".
var Stage = sdk.Classifier[logistic]("logistic").Doc(`Logistic regression, for two or more classes.
It is first fitted alone, on sampled cells. A learner that uses gradients then trains it jointly with the potentials.
Its weights apply to standardised inputs, which are also decorrelated if there are at most 512 channels.`)

type logistic struct {
	Samples     int     `default:"30000" min:"1" doc:"most cells to fit on"`
	Balance     float64 `default:"0.5" min:"0" max:"2" doc:"0 weighs classes by their frequency, 1 weighs them alike, and more favours the rare ones"`
	Prior       float64 `default:"1" min:"0" doc:"strength (one over the variance) of the Gaussian prior on the weights, when fitted alone"`
	Evaluations int     `default:"40" min:"1" doc:"most passes over the samples"`

	W []float64 `learn:"prior" doc:"for each class, a weight for each channel and then a bias"`

	Basis basis `state:""`
}

// span is how many cells one thread takes at a time.
const span = 4096

func (s *logistic) Traits(setup sdk.Setup) sdk.Traits {
	return sdk.Traits{FitMemory: survey.SampleMemory(setup, s.Samples)}
}

func (s *logistic) Fit(c *sdk.Call, data *sdk.Data) error {
	cells, err := data.Train.Sample(sdk.Sampling{Count: s.Samples, Balance: min(s.Balance, 1)})
	if err != nil {
		return err
	}
	if len(cells.Labels) == 0 {
		return errors.New("the training images have no labelled pixel")
	}
	samples := cells.Matrix()
	s.Basis, err = whiten(samples, c.Threads)
	if err != nil {
		return err
	}
	regression := fit.Logistic{Prior: s.Prior, Evaluations: s.Evaluations}
	for _, pixels := range data.Train.Labelled {
		regression.Shares = append(regression.Shares, math.Pow(float64(max(pixels, 1)), 1-s.Balance))
	}
	s.W, err = regression.Fit(samples, cells.Labels, c.Threads)
	return err
}

func (s *logistic) Classify(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	x := raster.Join(in)
	weights, bias := s.Basis.onInputs(s.W)
	packed, out := kernel.PackT(weights), c.NewField(x.Lattice, c.Classes)
	parallel.Spans(c.Threads, x.Cells(), span, func(_, from, to int) {
		scores := out.Data[from*c.Classes : to*c.Classes]
		packed.Affine(kernel.View(scores, to-from, c.Classes), x.Matrix().RowSpan(from, to), bias)
		kernel.LogSoftmax(scores, scores, c.Classes)
	})
	return out, nil
}

func (s *logistic) Backward(_ *sdk.Call, in []raster.Field, out, grad raster.Field, into sdk.Gradient[logistic]) error {
	x := raster.Join(in)
	forScores, forBias := throughLogSoftmax(out, grad)
	forWeights := kernel.NewMatrix(out.Channels, x.Channels)
	kernel.MulAT(forWeights, forScores, x.Matrix())
	s.Basis.addGradient(into.Parameters.W, forWeights, forBias)

	if slices.ContainsFunc(into.Inputs, func(wanted raster.Field) bool { return wanted.Data != nil }) {
		weights, _ := s.Basis.onInputs(s.W)
		forInputs := raster.NewField(x.Lattice, x.Channels)
		kernel.Mul(forInputs.Matrix(), forScores, weights)
		raster.Split(into.Inputs, forInputs)
	}
	return nil
}

// throughLogSoftmax turns the gradient for log-probabilities into that for the
// scores, and sums it over the cells.
func throughLogSoftmax(out, grad raster.Field) (forScores kernel.Matrix, sums []float32) {
	forScores, sums = kernel.NewMatrix(out.Cells(), out.Channels), make([]float32, out.Channels)
	kernel.Clamp(forScores.Data, out.Data, -30, 0) // smaller probabilities would give slow, denormal products
	kernel.Exp(forScores.Data, forScores.Data)
	for cell := range forScores.Rows {
		given, row := grad.Vector(cell), forScores.Row(cell)
		total := kernel.Sum(given)
		for class, probability := range row {
			row[class] = given[class] - total*probability
			sums[class] += row[class]
		}
	}
	return forScores, sums
}
