// Package mlp is a small neural network that classifies each cell.
package mlp

import (
	"errors"
	"math"

	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
)

// Stage is the classifier "mlp".
var Stage = sdk.Classifier[mlp]("mlp").Doc(`A small neural network of rectified units, fitted on sampled cells.
It answers on the finest of its inputs' lattices. Its first layer reads each input on that input's own lattice,
so wide, coarse inputs cost little.`)

// mlp is trained by Adam with decoupled weight decay, on standardised inputs.
type mlp struct {
	Inputs       int               `default:"auto" min:"1" doc:"how many of its inputs it reads, from the first, so list the most local first; auto is all, unless most classes are labelled at only a few places"`
	LeastInputs  int               `default:"1" min:"1" doc:"the fewest inputs that auto gives, if classes are labelled at twice as many places"`
	Hidden       int               `default:"auto" min:"1" max:"4096" doc:"units in the first hidden layer; auto grows with the classes"`
	PerClass     int               `default:"0" min:"0" max:"16" doc:"raises hidden, if need be, to this many units for each class"`
	Layers       int               `default:"2" min:"1" max:"4" doc:"hidden layers, each half as wide as the one before"`
	Samples      int               `default:"auto" min:"1" doc:"the most cells to train on; auto grows with the labelled area, up to about a gigabyte"`
	Megapixels   float64           `default:"60" min:"0.01" doc:"the most that it reads to draw them from, counting each view of an image; tripled by thorough effort"`
	Views        int               `default:"auto" min:"1" max:"64" doc:"how often each image is shown; auto is 8, or fewer to keep within megapixels"`
	Orientations int               `default:"auto" choices:"1,2,4,8" doc:"2 allows mirrored views, 4 upside-down ones, and 8 quarter turns; auto is 2 if some class keeps to the top or the bottom, else 8"`
	Zoom         float64           `default:"1" min:"1" max:"4" doc:"the most that a view is enlarged or reduced, if there are several"`
	Exposure     float64           `default:"1" min:"1" max:"4" doc:"about the most that a view is brightened or darkened, if there are several"`
	Balance      float64           `default:"0.5" min:"0" max:"1" doc:"0 draws classes as they come, and 1 all alike"`
	Epochs       int               `default:"3" min:"1" doc:"passes over the samples, tripled by thorough effort; very small sets get more"`
	Rate         float64           `default:"0.003" min:"0" doc:"the highest learning rate"`
	Decay        sdk.Auto[float64] `min:"0" doc:"weight decay; auto is 0.1, and up to 1 when labels are scarce"`
	Dropout      sdk.Auto[float64] `min:"0" max:"0.95" doc:"share of the widest input's values hidden from each sample; narrower inputs lose less; auto is 0, and up to 0.5 when labels are scarce"`
	Blackout     sdk.Auto[float64] `min:"0" max:"0.95" doc:"chance that a sample loses the whole of an input, which helps among inputs that are about equally good, and does harm beside one that is far better; auto is 0"`
	Smoothing    float64           `default:"0.02" min:"0" max:"0.5" doc:"share of each label that is spread over all classes"`
	SelfTraining sdk.Auto[float64] `min:"0" doc:"how much the unlabelled cells count, with the network's own answers for labels, if the labelled ones count 1; auto is 2 for scribbles, else 0"`
	Precision    string            `default:"auto" choices:"auto,bfloat16,float32" doc:"of prediction; bfloat16 is twice as fast on some processors, and auto takes it if that changes hardly any sample's label"`
	Margin       sdk.Auto[float64] `min:"0" doc:"prediction runs the network on every second cell of every second row, and interpolates a cell between those in which one class leads by this log-odds; 0 computes every cell, and auto is the lowest that changes hardly anything on the validation images, or else the training ones"`

	Network  []Layer `state:""`
	Channels []int   `state:""` // that it reads of each input; nil if it reads all

	packed *packing
}

// A Layer maps x to x·Weights + Bias.
type Layer struct {
	Weights kernel.Matrix
	Bias    []float32
}

func (m *mlp) Traits(setup sdk.Setup) (traits sdk.Traits) {
	for _, count := range m.Channels {
		channels := make([]int32, count)
		for i := range channels {
			channels[i] = int32(i)
		}
		traits.Reads = append(traits.Reads, channels)
	}
	if cell := m.skippedCell(setup.Inputs); m.Margin.Value > 0 {
		traits.Align, traits.Reach = 2*cell, cell
	}
	if setup.Data != nil {
		traits.FitMemory = m.fitMemory(setup)
	}
	return traits
}

// fitMemory is the size of the samples. Until the inputs are known, it is the most that auto would keep.
func (m *mlp) fitMemory(setup sdk.Setup) int64 {
	train := setup.Data.Train
	views := m.views(setup.Data)
	labelled := int(survey.Labelled(train)) * views
	unlabelled := m.unlabelledSamples(train)
	if len(setup.Data.Inputs) == 0 && m.Samples == 0 {
		return int64(min(valuesToKeep(setup.Data), (labelled+unlabelled)*leastSampleCost))
	}
	return storeSize(survey.Samples(setup, min(m.samples(setup.Data), labelled)+unlabelled, views))
}

func (m *mlp) Fit(c *sdk.Call, data *sdk.Data) error {
	data, err := m.limitInputs(data)
	if err != nil {
		return err
	}
	if err := m.derive(c.Classes, data); err != nil {
		return err
	}
	if err := m.train(c, data); err != nil {
		return err
	}
	if m.Margin.Known {
		return nil
	}
	margin, err := m.chooseMargin(c, data)
	m.Margin.Derive(margin)
	return err
}

func (m *mlp) train(c *sdk.Call, data *sdk.Data) error {
	pass := sdk.Pass{
		Images:       survey.Images(data.Train, m.reading(data)/float64(m.Views)),
		Orientations: m.Orientations, Views: m.Views,
	}
	if m.Views > 1 { // images that are shown once are varied enough, and their own sizes and colours are worth learning
		pass.Zoom, pass.Exposure = m.Zoom, m.Exposure
	}
	samples := newStore(data.Channels())
	if err := data.Train.Stream(sdk.Sampling{Pass: pass, Count: m.Samples, Balance: m.Balance}, samples.add); err != nil {
		return err
	}
	if len(samples.labels) == 0 {
		return errors.New("the training images have no labelled pixel")
	}
	if err := m.addUnlabelled(samples, data.Train); err != nil {
		return err
	}
	scaler, err := samples.standardise(data.Inputs)
	if err != nil {
		return err
	}
	widths := []int{data.Channels()}
	for layer := range m.Layers {
		widths = append(widths, max(1, m.Hidden>>layer))
	}
	t := newTrainer(m, c, append(widths, c.Classes), data.Inputs)
	if samples.unlabelled() > 0 {
		t.sampleWeights = t.importance(samples)
		balanceStrokes(t.sampleWeights, samples.labels, m.Balance)
	} else {
		t.balanceClasses(samples, data.Train.Labelled)
	}
	m.Network, err = t.run(samples, m.Epochs*efforts[data.Effort].epochs)
	if err != nil {
		return err
	}
	scaler.Fold(m.Network[0].Weights, m.Network[0].Bias)
	if m.Precision != half && m.Precision != full {
		m.Precision = m.choosePrecision(samples, scaler)
	}
	return m.Prepare()
}

func rectify(values []float32) { kernel.Clamp(values, values, 0, math.MaxFloat32) }
