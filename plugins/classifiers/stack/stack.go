// Package stack is a second-stage classifier that weighs the opinions of others.
package stack

import (
	"cmp"
	"fmt"

	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the classifier "stack".
var Stage = sdk.Classifier[stack]("stack").Doc(`A weighted sum of other classifiers' log-probabilities, and of votes on them.
The weights are learned on images that those classifiers were not fitted on, and all classes share them, so a few images
suffice. An input that does not help is left out, and is not computed in prediction. Each class then gets a bias that gives it
its true area on those images. If some of them hold only the background, objects whose evidence is weak are dropped, as far as that pays.
Scribbles show neither which input is better nor any area, so with them the classifiers are averaged.`)

// stack treats each run of as many channels as there are classes as one opinion.
type stack struct {
	Samples int     `default:"auto" min:"1" doc:"about how many pixels to train on; auto is fewer with more classes"`
	Balance float64 `default:"0" min:"0" max:"1" doc:"0 gives each class its true area; more leans toward rare classes, and 1 aims at the average recall over classes"`
	Gain    float64 `default:"0.002" min:"0" doc:"the share by which an input must lower the loss to be kept"`

	Weights []float64 `default:"auto" doc:"how much each input counts, in the order of in; a vote has two numbers, 0 leaves an input out, and auto learns them"`

	Peak       sdk.Auto[float64] `min:"0" doc:"the log-odds against the background that an object must reach somewhere, or be dropped; 0 keeps all"`
	Background sdk.Auto[int]     `min:"0" doc:"the class that dropped objects are given to, counted from 0; auto is the commonest"`

	Kept [][]float32 `state:""` // the weights of each input; none if it is left out
	Bias []float32   `state:""` // for each class
}

func (s *stack) Traits(setup sdk.Setup) (traits sdk.Traits) {
	for _, weights := range s.Kept {
		channels := make([]int32, len(weights)*setup.Classes)
		for i := range channels {
			channels[i] = int32(i)
		}
		traits.Reads = append(traits.Reads, channels)
	}
	if s.Peak.Value > 0 {
		traits.Reach = peakReach
	}
	// Samples are held as they come, with room to grow, and again by opinion.
	const copies = 3
	for _, in := range setup.Inputs {
		traits.FitMemory += int64(copies * survey.FloatSize * in.Channels * areaSamples * s.samples(setup.Classes))
	}
	return traits
}

func (s *stack) Fit(c *sdk.Call, data *sdk.Data) error {
	for i, in := range data.Inputs {
		if in.Channels%c.Classes != 0 {
			return fmt.Errorf("input %d has %d channels for %d classes; its inputs must be classifiers or votes", i+1, in.Channels, c.Classes)
		}
	}
	if want := data.Channels() / c.Classes; len(s.Weights) > 0 && len(s.Weights) != want {
		return fmt.Errorf("weights has %d numbers, and its inputs need %d; set it to auto to learn them", len(s.Weights), want)
	}
	s.Samples = s.samples(c.Classes)
	held, err := s.sample(c, data)
	if err != nil {
		return err
	}
	if err := s.learn(c, data, held); err != nil {
		return err
	}
	return s.choosePeak(c, data, held)
}

// samples keeps the number of scores, and so the time to fit, about the same for many classes.
func (s *stack) samples(classes int) int {
	const scores, fewClasses = 400_000, 8
	return cmp.Or(s.Samples, scores/max(classes, fewClasses))
}

// Classify answers on the finest of the inputs' lattices.
func (s *stack) Classify(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	on, _ := raster.Finest(in)
	out := c.NewUnsetField(on, c.Classes)
	s.sum(out, in, c.Threads)
	if s.Peak.Value > 0 {
		dropWeak(out, s.Background.Value, s.Peak.Value)
	}
	parallel.For(c.Threads, on.Rows(), func(_, y int) { kernel.LogSoftmax(out.Row(y), out.Row(y), c.Classes) })
	return out, nil
}

// sum writes the biases plus the weighted inputs.
func (s *stack) sum(out raster.Field, in []raster.Field, threads int) {
	const cellsAtOnce = 4096
	out.Matrix().Fill(s.Bias)
	for i, field := range in {
		if len(s.Kept[i]) == 0 {
			continue
		}
		sum := out
		if field.Cell != out.Cell {
			sum = raster.NewField(field.Lattice, out.Channels)
		}
		parallel.Spans(threads, field.Cells(), cellsAtOnce, func(_, from, to int) {
			addOpinions(sum.Matrix().RowSpan(from, to), field.Matrix().RowSpan(from, to), s.Kept[i])
		})
		if field.Cell != out.Cell {
			out.AddResampled(sum, 0)
		}
	}
}

// addOpinions adds the weighted opinions in each row to that of sums. Neither has gaps between its rows.
func addOpinions(sums, opinions kernel.Matrix, weights []float32) {
	if len(weights) == 1 {
		kernel.Axpy(sums.Data[:sums.Rows*sums.Cols], weights[0], opinions.Data)
		return
	}
	for row := range sums.Rows {
		for i, weight := range weights {
			kernel.Axpy(sums.Row(row), weight, opinions.Row(row)[i*sums.Cols:])
		}
	}
}
