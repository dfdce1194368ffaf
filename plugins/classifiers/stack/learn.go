package stack

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// tolerance is the most mean IoU that the result may lose against its best input, on the held-out pixels.
const tolerance = 0.01

// flawless is a mean IoU of 1, but for rounding.
const flawless = 1 - 1e-9

// An opinion is a run of an input's channels, with a score for each class.
type opinion struct {
	input      int
	classifier bool // and not one of a vote's summaries
	wholeImage bool
	usable     bool // an opinion of the whole image needs enough masks to be tried on
}

func opinionsIn(data *sdk.Data, classes int) (opinions []opinion) {
	for input, field := range data.Inputs {
		o := opinion{input: input, classifier: field.Channels == classes, wholeImage: field.Cell == raster.WholeImage}
		o.usable = !o.wholeImage || survey.MasksShowLayout(data.Train)
		opinions = append(opinions, slices.Repeat([]opinion{o}, field.Channels/classes)...)
	}
	return opinions
}

// A learner finds a stack's weights and biases.
type learner struct {
	*stack
	opinions   []opinion
	held       evidence
	regression *regression
	best       int     // the opinion that alone has the highest mean IoU
	bestIoU    float64 // which is this
}

// learn finds the weights unless they are given, and then the biases that suit
// them, so a resolved pipeline trains to the same model as the one it came from.
func (s *stack) learn(c *sdk.Call, data *sdk.Data, held evidence) (err error) {
	l := learner{stack: s, opinions: opinionsIn(data, c.Classes), held: held}
	l.findBest()
	// Strokes are drawn where the last model erred, and say nothing of the classes' areas. Fitted
	// to them, weights would turn against the better input, and biases would follow the user's hand.
	representative := len(held.classes) > 1 && !survey.Scribbled(data.Train)
	if representative {
		l.regression = newRegression(c, held.every(max(1, len(held.labels)/s.Samples)), l.opinions, s.Balance)
	}
	switch {
	case len(s.Weights) > 0:
	case l.bestIoU > flawless: // any weights would do as well, so the held-out pixels cannot choose among them
		s.Weights = l.bestAlone()
	case representative:
		s.Weights, err = l.weigh()
	default:
		s.Weights = l.average()
	}
	s.Kept, s.Bias = l.keptWeights(len(data.Inputs)), make([]float32, c.Classes)
	if err != nil || !representative {
		return err
	}
	bias, _, err := l.decide(s.Weights)
	for column, value := range bias {
		s.Bias[held.classes[column]] = float32(value)
	}
	return err
}

func (l *learner) findBest() {
	for i, o := range l.opinions {
		if iou := l.meanIoU(l.held.opinions[i]); o.classifier && o.usable && iou > l.bestIoU {
			l.best, l.bestIoU = i, iou
		}
	}
}

func (l *learner) meanIoU(scores kernel.Matrix) float64 {
	iou, _ := l.held.label(scores, make([]float64, scores.Cols))
	return iou
}

func (l *learner) bestAlone() []float64 {
	weights := make([]float64, len(l.opinions))
	weights[l.best] = 1
	return weights
}

// average gives the same weight to each classifier of pixels that has something to
// say. Only an input that makes under half of the average's errors takes its place.
func (l *learner) average() []float64 {
	weights, count := make([]float64, len(l.opinions)), 0.0
	for i, o := range l.opinions {
		scores := l.held.opinions[i].Data
		silent := len(scores) > 0 && slices.Min(scores) > slices.Max(scores)-1e-4
		if o.classifier && !o.wholeImage && !silent {
			weights[i] = 1
			count++
		}
	}
	for i := range weights {
		weights[i] = round(weights[i] / max(count, 1))
	}
	if count == 0 || 1-l.bestIoU < (1-l.meanIoU(l.held.mix(weights)))/2 {
		return l.bestAlone()
	}
	return weights
}

// weigh fits all inputs together, then leaves out each, from the last, that the
// others can stand in for.
func (l *learner) weigh() ([]float64, error) {
	start := mixture{weights: make([]float64, len(l.opinions)), bias: make([]float64, len(l.held.classes))}
	for i, o := range l.opinions {
		if o.usable {
			start.weights[i] = 1 / float64(len(l.opinions))
		}
	}
	best, err := l.fitTrusting(start)
	for input := l.opinions[len(l.opinions)-1].input; input >= 0 && err == nil; input-- {
		without := mixture{weights: slices.Clone(best.weights), bias: best.bias}
		for i, o := range l.opinions {
			if o.input == input {
				without.weights[i] = 0
			}
		}
		if slices.Equal(without.weights, best.weights) {
			continue
		}
		without, err = l.fitTrusting(without)
		if without.loss < best.loss*(1+l.Gain) {
			best = without
		}
	}
	if err != nil {
		return nil, err
	}
	for i, weight := range best.weights {
		best.weights[i] = round(weight)
	}
	_, adequate, err := l.decide(best.weights)
	if !adequate || !slices.ContainsFunc(best.weights, func(weight float64) bool { return weight != 0 }) {
		return l.bestAlone(), err
	}
	return best.weights, err
}

// fitTrusting leaves out any classifier that would get a negative weight. One that is
// worse than chance on the held-out pixels shows a fault of those, not a rule for other images.
func (l *learner) fitTrusting(start mixture) (mixture, error) {
	fitted, err := l.regression.fit(start)
	for i, o := range l.opinions {
		if err == nil && o.classifier && fitted.weights[i] < 0 {
			fitted.weights[i] = 0
			return l.fitTrusting(fitted)
		}
	}
	return fitted, err
}

// decide finds the biases for some weights, and reports whether they come within
// the tolerance of the best input. It gives up as little of the biases as that takes.
func (l *learner) decide(weights []float64) (bias []float64, adequate bool, err error) {
	fitted, err := l.regression.fitBias(weights)
	scores, bias := l.held.mix(weights), fitted.bias
	if l.Balance == 0 {
		bias = l.held.matchAreas(scores, bias)
	}
	for _, share := range []float64{1, 0.75, 0.5, 0.25, 0} {
		part := floats.ScaleTo(make([]float64, len(bias)), share, bias)
		if iou, _ := l.held.label(scores, part); iou >= l.bestIoU-tolerance {
			return part, true, err
		}
	}
	return bias, false, err
}

// keptWeights groups the weights by input, with none for an input whose weights
// are all zero. If that is every input the first stays, as the output needs a lattice.
func (l *learner) keptWeights(inputs int) [][]float32 {
	kept := make([][]float32, inputs)
	for i, weight := range l.Weights {
		input := l.opinions[i].input
		kept[input] = append(kept[input], float32(weight))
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

// round keeps the three decimals that the resolved pipeline shows.
func round(weight float64) float64 { return math.Round(1000*weight) / 1000 }
