package run

import (
	"context"
	"slices"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/core/model"
	"github.com/potts/potts/core/report"
	"github.com/potts/potts/core/result"
	"github.com/potts/potts/sdk"
)

// report writes report.html for the model that was scored.
func (r *Run) report(ctx context.Context, scored *model.Model, found *result.Result, kept report.Miniatures) error {
	parses, err := r.parses(ctx, scored, found)
	if err != nil {
		return err
	}
	return report.Run{Result: found, Model: scored, Examples: r.scored, Miniatures: kept, Parses: parses, Threads: r.Env.Threads}.Write()
}

// parses labels a few images again, if the graph's states paint parts of their nodes: which
// are worth showing is known only once all have been scored.
func (r *Run) parses(ctx context.Context, scored *model.Model, found *result.Result) ([]report.Parse, error) {
	graph := scored.Pipeline.Step("graph")
	if graph == nil || !slices.Contains(graph.Info.GetTraits().GetOffers(), string(sdk.PartStates)) {
		return nil, nil
	}
	chosen := report.ToParse(found, r.scored)
	chosen = slices.DeleteFunc(chosen, (*dataset.Example).Streams) // they are cut into tiles, which have no one parse
	drawn := make([]*report.Parse, len(chosen))
	_, err := label(ctx, r.Env.Engine, scored, chosen, infer.Request{Tile: func(t infer.Tile) error {
		if e := t.Example; t.Graph.Painting != nil && t.Frame.Pixels() == e.Width*e.Height {
			drawn[slices.Index(chosen, e)] = new(report.NewParse(e, t.Graph, t.Solution.States, found.Classes))
		}
		return nil
	}})
	var parses []report.Parse
	for _, parse := range drawn {
		if parse != nil {
			parses = append(parses, *parse)
		}
	}
	return parses, err
}
