package stack

import (
	"math"
	"slices"

	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/lbfgs"
	"github.com/potts/potts/sdk/raster"
)

// Penalties on squared weights. Pixels are many, so opinions of them need next to
// none. An opinion of the whole image has only as many examples as there are
// images, and a class's bias has fewer the more classes there are.
const (
	onPixels  = 0.001
	onImages  = 0.3  // divided by the images
	onClasses = 0.01 // times the other classes
)

// An opinion is a score for each class at each sample.
type opinion struct {
	input, place    int // which input it is from, and where among all opinions
	scores          []float32
	penalty, weight float64
}

// A mixture is a weighting of opinions, and its penalised cross-entropy.
type mixture struct {
	opinions []opinion
	bias     []float64
	loss     float64
}

// A problem is the samples that mixtures are fitted to.
type problem struct {
	call         *sdk.Call
	labels       []uint8
	biasPenalty  float64
	weightsFixed bool          // only the biases move
	scores       kernel.Matrix // scratch space
}

// learn finds the weights unless they are given, and then the biases that suit
// them, so a resolved pipeline trains to the same model as the one it came from.
func (s *stack) learn(c *sdk.Call, data *sdk.Data, samples sdk.Samples) (err error) {
	p := problem{
		call: c, labels: samples.Labels, biasPenalty: onClasses * float64(c.Classes-1),
		scores: kernel.NewMatrix(len(samples.Labels), c.Classes),
	}
	if slices.Contains(data.Train.Labelled, 0) {
		p.biasPenalty = max(p.biasPenalty, 1) // a class that these few images lack must not be voted out
	}
	all := mixture{opinions: opinionsIn(samples, data, c.Classes), bias: make([]float64, c.Classes)}
	if len(s.Weights) == 0 {
		if s.Weights, err = p.weigh(all, data, s.Gain); err != nil {
			return err
		}
	}
	for i := range all.opinions {
		all.opinions[i].weight = s.Weights[i]
	}
	s.Kept = keptWeights(all.opinions, len(data.Inputs))
	p.weightsFixed = true
	all, err = p.fit(all)
	s.Bias = nil
	for _, bias := range all.bias {
		s.Bias = append(s.Bias, float32(bias))
	}
	return err
}

// keptWeights groups the weights by input, with none for an input whose weights
// are all zero. If that is every input the first stays, as the output needs a lattice.
func keptWeights(opinions []opinion, inputs int) [][]float32 {
	kept := make([][]float32, inputs)
	for _, o := range opinions {
		kept[o.input] = append(kept[o.input], float32(o.weight))
	}
	first := kept[0]
	for input, weights := range kept {
		if kernel.Dot(weights, weights) == 0 {
			kept[input] = nil
		}
	}
	if !slices.ContainsFunc(kept, func(weights []float32) bool { return weights != nil }) {
		kept[0] = first
	}
	return kept
}

// weigh fits all inputs together, then leaves out each, from the last, that the
// others can stand in for, and any of the whole image if the images are too few to
// try it on. It returns a weight for each opinion, to three decimals.
func (p *problem) weigh(all mixture, data *sdk.Data, gain float64) ([]float64, error) {
	best, err := p.fit(all)
	for input := len(data.Inputs) - 1; input >= 0 && err == nil; input-- {
		without := best
		without.opinions = slices.DeleteFunc(slices.Clone(best.opinions), func(o opinion) bool { return o.input == input })
		if len(without.opinions) == 0 {
			break
		}
		untried := data.Inputs[input].Cell == raster.WholeImage && !survey.ShowsLayout(data.Train)
		if without, err = p.fit(without); untried || without.loss < best.loss*(1+gain) {
			best = without
		}
	}
	weights := make([]float64, len(all.opinions))
	for _, o := range best.opinions {
		weights[o.place] = math.Round(1000*o.weight) / 1000
	}
	return weights, err
}

func opinionsIn(samples sdk.Samples, data *sdk.Data, classes int) (opinions []opinion) {
	all := samples.Matrix()
	for input, field := range data.Inputs {
		o := opinion{input: input, penalty: onPixels, weight: float64(classes) / float64(all.Cols)}
		if field.Cell == raster.WholeImage {
			o.penalty += onImages / float64(data.Train.Images)
		}
		for range field.Channels / classes {
			scores, first := kernel.NewMatrix(all.Rows, classes), len(opinions)*classes
			scores.CopyFrom(all.ColSpan(first, first+classes))
			o.place, o.scores = len(opinions), scores.Data
			opinions = append(opinions, o)
		}
	}
	return opinions
}

// fit finds the best weights and biases from those of start. The loss is convex.
func (p *problem) fit(start mixture) (mixture, error) {
	var x []float64
	for _, o := range start.opinions {
		x = append(x, o.weight)
	}
	x, err := lbfgs.Minimise(func(x []float64) (float64, []float64, error) {
		loss, gradient := p.loss(start.opinions, x)
		return loss, gradient, p.call.Err()
	}, append(x, start.bias...), lbfgs.Settings{Evaluations: 60, Tolerance: 3e-5})
	if err != nil {
		return start, err
	}
	fitted := mixture{opinions: slices.Clone(start.opinions), bias: x[len(start.opinions):]}
	for i := range fitted.opinions {
		fitted.opinions[i].weight = x[i]
	}
	fitted.loss, _ = p.loss(fitted.opinions, x)
	return fitted, nil
}

// loss takes the opinions' weights followed by the classes' biases.
func (p *problem) loss(opinions []opinion, x []float64) (loss float64, gradient []float64) {
	scores, n, biases := p.scores, float64(len(p.labels)), len(opinions)
	for class, bias := range x[biases:] {
		scores.Row(0)[class] = float32(bias)
	}
	scores.Fill(scores.Row(0))
	for i, o := range opinions {
		kernel.Axpy(scores.Data, float32(x[i]), o.scores)
	}
	kernel.LogSoftmax(scores.Data, scores.Data, scores.Cols)
	for i, label := range p.labels {
		loss -= float64(scores.Row(i)[label]) / n
	}

	residuals := scores
	kernel.Exp(residuals.Data, scores.Data)
	gradient = make([]float64, len(x))
	for i, label := range p.labels {
		residuals.Row(i)[label]--
		for class, residual := range residuals.Row(i) {
			gradient[biases+class] += float64(residual)
		}
	}
	for i, value := range x {
		penalty := p.biasPenalty
		if i < biases {
			penalty, gradient[i] = opinions[i].penalty, float64(kernel.Dot(residuals.Data, opinions[i].scores))
		}
		loss += penalty * value * value / 2
		gradient[i] = gradient[i]/n + penalty*value
	}
	if p.weightsFixed {
		clear(gradient[:biases])
	}
	return loss, gradient
}
