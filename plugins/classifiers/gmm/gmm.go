// Package gmm is the generative classifier of a classic Markov random field.
package gmm

import (
	"errors"
	"fmt"
	"math"

	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the classifier "gmm".
var Stage = sdk.Classifier[gmm]("gmm").Doc(`A Gaussian mixture for each class, fitted by expectation-maximisation.
By default it compares the classes' likelihoods with no prior, as the MRF baseline of the DRF paper does.
Full covariances suit a few channels, and take at most 128.`)

type gmm struct {
	Components int     `default:"5" min:"1" max:"1024" doc:"Gaussians for each class"`
	Covariance string  `default:"full" choices:"full,diagonal" doc:"the form of each Gaussian's covariance"`
	Rounds     int     `default:"20" min:"0" doc:"rounds of expectation-maximisation"`
	Samples    int     `default:"50000" min:"1" doc:"most cells to fit on, shared evenly between the classes"`
	Balance    float64 `default:"1" min:"0" max:"1" doc:"1 uses no class prior, and 0 the classes' frequencies"`

	Scaler    fit.Scaler    `state:""`
	Mixtures  []fit.Mixture `state:""` // one for each class, empty if it had no samples
	LogPriors []float32     `state:""`
}

const (
	mostFullChannels = 128
	ridge            = 1e-3
	span             = 4096 // cells that one thread takes at a time
	// unseen is the log-probability of a class that had no samples, and the least of any.
	unseen = -1e4
)

func (s *gmm) Traits(setup sdk.Setup) sdk.Traits {
	const copies = 2 // as they come, and by class
	return sdk.Traits{FitMemory: copies * survey.SampleMemory(setup, s.Samples)}
}

func (s *gmm) Fit(c *sdk.Call, data *sdk.Data) error {
	em := fit.EM{Components: s.Components, Rounds: s.Rounds, Full: s.Covariance == "full", Ridge: ridge}
	n := data.Channels()
	if em.Full && n > mostFullChannels {
		return fmt.Errorf("full covariances take at most %d channels, and its inputs have %d; set covariance: diagonal", mostFullChannels, n)
	}
	cells, err := data.Train.Sample(sdk.Sampling{Count: s.Samples, Balance: 1})
	if err != nil {
		return err
	}
	if len(cells.Labels) == 0 {
		return errors.New("the training images have no labelled pixel")
	}
	samples := cells.Matrix()
	s.Scaler = fit.Standardise(samples)
	s.Scaler.Apply(samples, samples)
	byClass := make([][]float32, c.Classes)
	for i, label := range cells.Labels {
		byClass[label] = append(byClass[label], samples.Row(i)...)
	}
	s.Mixtures, s.LogPriors = make([]fit.Mixture, c.Classes), make([]float32, c.Classes)
	random := c.Rand()
	for class, values := range byClass {
		c.Progress(class, c.Classes)
		if values == nil {
			continue
		}
		s.LogPriors[class] = float32((1 - s.Balance) * math.Log(float64(max(data.Train.Labelled[class], 1))))
		s.Mixtures[class], err = em.Fit(kernel.View(values, len(values)/n, n), random, c.Threads)
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *gmm) Classify(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	x := raster.Join(in)
	out := c.NewField(x.Lattice, c.Classes)
	parallel.Spans(c.Threads, x.Cells(), span, func(_, from, to int) {
		s.classify(out.Data[from*c.Classes:to*c.Classes], x.Matrix().RowSpan(from, to))
	})
	return out, nil
}

func (s *gmm) classify(scores []float32, x kernel.Matrix) {
	classes := len(s.Mixtures)
	scaled, joint := kernel.NewMatrix(x.Rows, x.Cols), kernel.NewMatrix(x.Rows, s.Components)
	shares := make([]float32, len(joint.Data))
	s.Scaler.Apply(scaled, x)
	for class := range s.Mixtures {
		if s.Mixtures[class].Weights == nil {
			kernel.View(scores, x.Rows, classes).ColSpan(class, class+1).Fill([]float32{-math.MaxFloat32})
			continue
		}
		s.Mixtures[class].LogJoint(joint, scaled)
		kernel.LogSoftmax(shares, joint.Data, joint.Cols)
		for cell := range x.Rows {
			// p(x) = p(x, k) / p(k | x) for any component k, most precisely for the likeliest.
			k := cell*joint.Cols + kernel.ArgMax(joint.Row(cell))
			scores[cell*classes+class] = joint.Data[k] - shares[k] + s.LogPriors[class]
		}
	}
	kernel.LogSoftmax(scores, scores, classes)
	kernel.Clamp(scores, scores, unseen, 0)
}
