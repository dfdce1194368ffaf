// Package mlp is a small neural network that classifies each cell.
package mlp

import (
	"cmp"
	"errors"
	"math"
	"runtime/debug"
	"slices"

	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the classifier "mlp".
var Stage = sdk.Classifier[MLP]("mlp").Doc(`A small neural network of rectified units, fitted on sampled cells.
It answers on the finest of its inputs' lattices. Its first layer reads each input on that input's own lattice,
so wide, coarse inputs cost little.`)

// MLP is trained by Adam with decoupled weight decay, on standardised inputs.
type MLP struct {
	Hidden       int     `default:"auto" min:"1" max:"4096" doc:"units in the first hidden layer; auto grows with the classes"`
	Layers       int     `default:"1" min:"1" max:"4" doc:"hidden layers, each half as wide as the one before"`
	Samples      int     `default:"auto" min:"1" doc:"the most cells to train on; auto grows with the labelled area, up to about a gigabyte"`
	Orientations int     `default:"auto" choices:"1,2,4,8" doc:"2 adds mirror images, 4 upside-down ones, and 8 quarter turns; auto is 2 if some class keeps to the top or the bottom, else 8"`
	Balance      float64 `default:"0.5" min:"0" max:"1" doc:"0 draws classes as they come, and 1 all alike"`
	Epochs       int     `default:"5" min:"1" doc:"passes over the samples; very small sets get more"`
	Rate         float64 `default:"0.003" min:"0" doc:"the highest learning rate"`
	Decay        float64 `default:"0.05" min:"0" doc:"weight decay"`
	Dropout      float64 `default:"0" min:"0" max:"0.95" doc:"share of the input values hidden from each sample"`
	Blackout     float64 `default:"0" min:"0" max:"0.95" doc:"chance that a sample loses the whole of an input, which keeps the network from leaning on one"`
	Smoothing    float64 `default:"0.02" min:"0" max:"0.5" doc:"share of each label that is spread over all classes"`

	Network []Layer `state:""`
}

// A Layer maps x to x·Weights + Bias.
type Layer struct {
	Weights kernel.Matrix
	Bias    []float32
}

const (
	valuesPerRootMegapixel = 80e6  // sample values for one labelled megapixel; four give twice as many
	mostValues             = 300e6 // 1.2 GB
	passMegapixels         = 50    // of images and their views, read to draw the samples
)

// Traits implements [sdk.Describer].
func (*MLP) Traits(sdk.Setup) sdk.Traits { return sdk.Traits{} }

// Fit implements [sdk.Fitter].
func (m *MLP) Fit(c *sdk.Call, data *sdk.Data) error {
	if err := m.derive(c.Classes, data); err != nil {
		return err
	}
	defer debug.FreeOSMemory() // the samples are the largest thing in a run
	return m.train(c, data)
}

// derive sets the options that were left on auto.
func (m *MLP) derive(classes int, data *sdk.Data) (err error) {
	m.Hidden = cmp.Or(m.Hidden, min(256, 96+32*(classes/4)))
	values := min(valuesPerRootMegapixel*math.Sqrt(float64(survey.Labelled(data.Train))/1e6), mostValues)
	m.Samples = cmp.Or(m.Samples, max(1000, int(values)/max(data.Channels(), 128)))
	if m.Orientations == 0 {
		m.Orientations, err = survey.Orientations(data.Train)
	}
	return err
}

func (m *MLP) train(c *sdk.Call, data *sdk.Data) error {
	pass := sdk.Pass{Images: survey.Images(data.Train, 2*passMegapixels), Orientations: m.Orientations}
	pass.Views = min(max(1, int(passMegapixels*1e6/float64(max(data.Train.Pixels, 1)))), m.Orientations)
	samples, err := data.Train.Sample(sdk.Sampling{Pass: pass, Count: m.Samples, Balance: m.Balance})
	if err != nil {
		return err
	}
	if len(samples.Labels) == 0 {
		return errors.New("the training images have no labelled pixels")
	}
	inputs := kernel.View(samples.Values, len(samples.Labels), samples.Channels)
	scaler := standardise(inputs, data.Inputs)
	parallel.Spans(c.Threads, inputs.Rows, 1024, func(_, from, to int) {
		scaler.Apply(inputs.RowSpan(from, to), inputs.RowSpan(from, to))
	})
	widths := []int{inputs.Cols}
	for layer := range m.Layers {
		widths = append(widths, max(1, m.Hidden>>layer))
	}
	if m.Network, err = newTrainer(m, c, append(widths, c.Classes), data.Inputs).run(inputs, samples.Labels); err != nil {
		return err
	}
	m.Network[0].absorb(scaler)
	return nil
}

// standardise measures a spread of the samples. A channel that hardly varied is
// not raised far above the others of its input: in other images it may vary more.
func standardise(samples kernel.Matrix, inputs []raster.Field) fit.Scaler {
	const measured, mostGain = 20_000, 10
	every := (samples.Rows + measured - 1) / measured
	samples.Rows, samples.Stride = (samples.Rows+every-1)/every, samples.Stride*every
	scaler := fit.Standardise(samples)
	rest := scaler.Scale
	for _, in := range inputs {
		scales := rest[:in.Channels]
		varied := slices.DeleteFunc(slices.Sorted(slices.Values(scales)), func(scale float32) bool { return scale == 0 })
		if len(varied) > 0 {
			kernel.Clamp(scales, scales, 0, mostGain*varied[len(varied)/2])
		}
		rest = rest[in.Channels:]
	}
	return scaler
}

// absorb makes the layer do the scaling of its inputs itself.
func (l Layer) absorb(scaler fit.Scaler) {
	for i, scale := range scaler.Scale {
		weights := l.Weights.Row(i)
		kernel.Scale(weights, scale, weights)
		kernel.Axpy(l.Bias, -scaler.Mean[i], weights)
	}
}

func rectify(values []float32) { kernel.Clamp(values, values, 0, math.MaxFloat32) }
