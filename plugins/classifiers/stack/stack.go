// Package stack is a second-stage classifier that weighs the opinions of others.
package stack

import (
	"errors"
	"fmt"
	"slices"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the classifier "stack".
var Stage = sdk.Classifier[Stack]("stack").Doc(`A weighted sum of other classifiers' log-probabilities, and of votes on them.
The weights are learned on images that those classifiers were not fitted on, so an input that does not help gets none.
All classes share them, which lets a few images suffice.`)

// Stack treats each run of as many channels as there are classes as one opinion.
type Stack struct {
	Samples int     `default:"auto" min:"1" doc:"about how many pixels to train on; auto is fewer with more classes"`
	Balance float64 `default:"0.25" min:"0" max:"1" doc:"0 aims at global accuracy, and 1 at the average over classes"`

	Weights []float32 `state:""` // for each opinion
	Bias    []float32 `state:""` // for each class
}

// Traits implements [sdk.Describer].
func (*Stack) Traits(sdk.Setup) sdk.Traits { return sdk.Traits{} }

// Fit implements [sdk.Fitter].
func (s *Stack) Fit(c *sdk.Call, data *sdk.Data) error {
	for i, in := range data.Inputs {
		if in.Channels%c.Classes != 0 {
			return fmt.Errorf("input %d has %d channels for %d classes; its inputs must be classifiers or votes", i+1, in.Channels, c.Classes)
		}
	}
	if s.Samples == 0 {
		s.Samples = 400_000 / max(c.Classes, 8)
	}
	samples, err := s.sample(c, data)
	if err != nil {
		return err
	}
	if len(samples.Labels) == 0 {
		return errors.New("the images that it trains on have no labelled pixels")
	}
	return s.learn(c, samples, penalties(data, c.Classes))
}

// penalties has the ridge on each weight and then each bias. Cells are many, so
// their opinions need next to none. An opinion of the whole image has only as
// many examples as there are images, and a class's bias fewer still.
func penalties(data *sdk.Data, classes int) []float64 {
	const onCells, onImages, onClasses = 0.001, 0.3, 0.01
	var all []float64
	for _, in := range data.Inputs {
		penalty := onCells
		if in.Cell == raster.WholeImage {
			penalty += onImages / float64(data.Train.Images)
		}
		all = append(all, slices.Repeat([]float64{penalty}, in.Channels/classes)...)
	}
	return append(all, slices.Repeat([]float64{onClasses * float64(classes-1)}, classes)...)
}

// Classify answers on the finest of the inputs' lattices.
func (s *Stack) Classify(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	on, _ := raster.Finest(in)
	out, weights := c.NewField(on, c.Classes), s.Weights
	out.Matrix().Fill(s.Bias)
	for _, field := range in {
		sum, opinions := out, field.Channels/c.Classes
		if field.Cell != on.Cell {
			sum = raster.NewField(field.Lattice, c.Classes)
		}
		mix := mixer(weights[:opinions], c.Classes)
		parallel.Spans(c.Threads, field.Cells(), 4096, func(_, from, to int) {
			mix.MulAdd(sum.Matrix().RowSpan(from, to), field.Matrix().RowSpan(from, to))
		})
		if weights = weights[opinions:]; field.Cell != on.Cell {
			out.AddResampled(sum, 0)
		}
	}
	parallel.For(c.Threads, on.Rows(), func(_, y int) { kernel.LogSoftmax(out.Row(y), out.Row(y), c.Classes) })
	return out, nil
}

// mixer is the matrix that takes a row of opinions to their weighted sum.
func mixer(weights []float32, classes int) *kernel.Packed {
	m := kernel.NewMatrix(len(weights)*classes, classes)
	for i := range m.Rows {
		m.Row(i)[i%classes] = weights[i/classes]
	}
	return kernel.Pack(m)
}
