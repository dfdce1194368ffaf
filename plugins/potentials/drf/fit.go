package drf

import (
	"slices"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/kernel"
)

// The start need only be rough, as the learner goes on from it.
const (
	startImages      = 128
	startEdges       = 8192 // of each kind: those whose labels agree, and the others
	startEvaluations = 20
	startPrior       = 10
)

// Fit starts β from 0, K from ½, and v from a logistic regression with balanced
// classes on whether an edge's labels agree, as section 5.2 of the paper does.
func (s *drf) Fit(c *sdk.Call, data *sdk.Data) error {
	sample := edgeSample{quota: startEdges/max(1, min(startImages, data.Train.Images)) + 1}
	directions := 1
	err := data.Train.Examples(sdk.Pass{Images: startImages}, func(batch []sdk.Example) error {
		for _, example := range batch {
			directions = len(s.runs(example.Graph))
			sample.draw(example.Graph, poolAll(example.Graph, example.Inputs))
		}
		return nil
	})
	if err != nil {
		return err
	}
	v, err := s.regress(sample, data.Channels(), c.Threads)
	s.Beta, s.K, s.V = make([]float64, directions), slices.Repeat([]float64{0.5}, directions), slices.Repeat(v, directions)
	return err
}

// An edgeSample holds edges between labelled nodes.
type edgeSample struct {
	quota    int       // of each kind, from one image
	features []float32 // of each edge's From node, then its To node
	agree    []uint8   // 1 if the labels do
}

func (s *edgeSample) draw(g *energy.Graph, nodes kernel.Matrix) {
	var kinds [2][]energy.Edge
	for _, e := range g.Edges {
		switch from, to := g.Truth[e.From], g.Truth[e.To]; {
		case from == energy.Unknown || to == energy.Unknown:
		case from == to:
			kinds[1] = append(kinds[1], e)
		default:
			kinds[0] = append(kinds[0], e)
		}
	}
	for kind, edges := range kinds {
		count := min(s.quota, len(edges))
		for i := range count {
			e := edges[i*len(edges)/count]
			s.features = append(append(s.features, nodes.Row(int(e.From))...), nodes.Row(int(e.To))...)
			s.agree = append(s.agree, uint8(kind))
		}
	}
}

// regress fits the scaler, and returns a starting v.
func (s *drf) regress(sample edgeSample, channels, threads int) ([]float64, error) {
	edges, size := len(sample.agree), 2*channels
	p := pairs{nodes: kernel.View(sample.features, 2*edges, channels), difference: s.Pair == "difference"}
	s.Scaler = fit.Standardise(p.nodes)
	p.scaler = s.Scaler
	if p.difference {
		size = channels
	}
	vectors, pairings := kernel.NewMatrix(edges, size), make([]energy.Edge, edges)
	for i := range int32(edges) {
		pairings[i] = energy.Edge{From: 2 * i, To: 2*i + 1}
	}
	p.vectors(vectors, pairings)
	regression := fit.Logistic{Shares: []float64{1, 1}, Prior: startPrior, Evaluations: startEvaluations}
	rows, err := regression.Fit(vectors, sample.agree, threads)
	if err != nil {
		return nil, err
	}
	differ, agree := rows[:size+1], rows[size+1:]
	for i := range agree {
		agree[i] -= differ[i]
	}
	return agree, nil
}
