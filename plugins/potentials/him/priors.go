package him

import (
	"errors"
	"math"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// TemplatePrior is the potential "template-prior".
var TemplatePrior = sdk.Potential[templatePrior]("template-prior").Doc(`E5 of the Hierarchical Image Model: favours common templates.
The score is log p(template), counted at each level over the true states of the training images.`)

// TemplateClass is the potential "template-class".
var TemplateClass = sdk.Potential[templateClass]("template-class").Doc(`E6 of the Hierarchical Image Model: favours the templates that each class is seen in.
The score is the sum over a state's classes of log p(template, class), counted at each level over the true states of the training images.`)

// templatePrior is ψ₅(a) = log p(sₐ).
type templatePrior struct {
	PerLevel bool      `default:"true" doc:"whether each level has its own weight"`
	Weights  []float64 `learn:"init=0.001" doc:"how much the prior counts, from the root down"`
	Logs     logCounts `state:""`
}

func templateEvent(state energy.State, _ int, visit func(int)) { visit(int(state.Template)) }

func (s *templatePrior) Traits(sdk.Setup) sdk.Traits {
	return sdk.Traits{NoInputs: true, Form: energy.NodeTable, Needs: needs}
}

func (s *templatePrior) Fit(_ *sdk.Call, data *sdk.Data) (err error) {
	s.Logs, err = count(data, 1, templateEvent)
	s.Weights = startWeights(len(s.Logs), s.PerLevel, 0.001)
	return err
}

func (s *templatePrior) Term(c *sdk.Call, g *energy.Graph, _ []raster.Field) (energy.Term, error) {
	return s.Logs.linear(g, s.Weights, templateEvent).term(c), nil
}

func (s *templatePrior) Backward(c *sdk.Call, g *energy.Graph, _ []raster.Field, _, grad energy.Term, into sdk.Gradient[templatePrior]) error {
	s.Logs.linear(g, s.Weights, templateEvent).backward(c, grad, into.Parameters.Weights)
	return nil
}

// templateClass is ψ₆(a) = Σ_{j ∈ cₐ} log p(sₐ, j).
type templateClass struct {
	PerLevel bool      `default:"true" doc:"whether each level has its own weight"`
	Weights  []float64 `learn:"init=0.001" doc:"how much the prior counts, from the root down"`
	Logs     logCounts `state:""`
}

func templateClassEvents(state energy.State, classes int, visit func(int)) {
	present, n := state.Present()
	for _, class := range present[:n] {
		visit(int(state.Template)*classes + int(class))
	}
}

func (s *templateClass) Traits(sdk.Setup) sdk.Traits {
	return sdk.Traits{NoInputs: true, Form: energy.NodeTable, Needs: needs}
}

func (s *templateClass) Fit(c *sdk.Call, data *sdk.Data) (err error) {
	s.Logs, err = count(data, c.Classes, templateClassEvents)
	s.Weights = startWeights(len(s.Logs), s.PerLevel, 0.001)
	return err
}

func (s *templateClass) Term(c *sdk.Call, g *energy.Graph, _ []raster.Field) (energy.Term, error) {
	return s.Logs.linear(g, s.Weights, templateClassEvents).term(c), nil
}

func (s *templateClass) Backward(c *sdk.Call, g *energy.Graph, _ []raster.Field, _, grad energy.Term, into sdk.Gradient[templateClass]) error {
	s.Logs.linear(g, s.Weights, templateClassEvents).backward(c, grad, into.Parameters.Weights)
	return nil
}

// events visits the numbers of the things that a state counts towards.
type events func(state energy.State, classes int, visit func(event int))

// logCounts has the log-probability of each event at each level.
type logCounts [][]float32

// count tallies the true states' events, of which there are perTemplate for
// each template. Each starts at one, so that none is impossible.
func count(data *sdk.Data, perTemplate int, eventsOf events) (logCounts, error) {
	var counts logCounts
	err := data.Train.Examples(sdk.Pass{}, func(batch []sdk.Example) error {
		for _, e := range batch {
			g := e.Graph
			for len(counts) < g.Parts.Levels() {
				counts = append(counts, make([]float32, g.Parts.Count()*perTemplate))
			}
			for node, truth := range g.Truth {
				if truth != energy.Unknown {
					level := counts[g.Parts.Boxes[node].Level]
					eventsOf(g.StatesOf(node)[truth], g.Classes, func(event int) { level[event]++ })
				}
			}
		}
		return nil
	})
	if err == nil && counts == nil {
		err = errors.New("there are no training images")
	}
	for _, level := range counts {
		total := float64(kernel.Sum(level)) + float64(len(level))
		for event, n := range level {
			level[event] = float32(math.Log(float64(n+1) / total))
		}
	}
	return counts, err
}

func (l logCounts) linear(g *energy.Graph, alpha []float64, eventsOf events) linear {
	return linear{g, energy.NodeTable, alpha, func() scorer {
		return func(node int, scores []float32) {
			logs := l[min(int(g.Parts.Boxes[node].Level), len(l)-1)]
			var sum float32
			add := func(event int) { sum += logs[event] }
			for i, state := range g.StatesOf(node) {
				sum = 0
				eventsOf(state, g.Classes, add)
				scores[i] = sum
			}
		}
	}}
}
