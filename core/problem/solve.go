package problem

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/arena"
	"github.com/potts/potts/sdk/protocol/wire"
)

// Settings say how to solve a problem.
type Settings struct {
	Solver    *pipeline.Step // from [pipeline.ResolveSolver]
	Dense     bool           // leave out a grid's edges, and give it the usual kernels if it has none
	Evidence  Evidence
	Marginals bool
	Stages    *Stages // shared by the calls on one engine
}

// temperatureOf is how many units of cost a solver takes for a nat.
func temperatureOf(solver *pipeline.Step) float64 {
	var options struct{ Temperature float64 }
	if solver == nil || json.Unmarshal([]byte(solver.Options), &options) != nil || options.Temperature <= 0 {
		return 1
	}
	return options.Temperature
}

// Solve has a plugin minimise the problem's energy.
func (p *Problem) Solve(ctx context.Context, engine *exec.Engine, settings Settings) (*Solution, error) {
	t, err := p.task(settings)
	if err != nil {
		return nil, err
	}
	plugin, err := engine.Host.Find(protocol.Kind_KIND_SOLVER, settings.Solver.Use)
	if err != nil {
		return nil, err
	}
	stage, traits, err := settings.Stages.describe(ctx, plugin, t)
	if err != nil {
		return nil, err
	}
	if err := t.checkTraits(traits); err != nil {
		return nil, plugin.Blame(err)
	}
	release, err := t.admit(ctx, engine, traits)
	if err != nil {
		return nil, err
	}
	defer release()

	scope := engine.Host.Arena().NewScope()
	defer scope.Release()
	l, err := t.read(func(count int) ([]float32, error) { return arena.Make[float32](scope, count) }, engine.Threads)
	if err != nil {
		return nil, err
	}
	start := time.Now()
	graph := l.Graph
	if l.grid != nil && p.size.edges > 0 && !t.bareGrid(traits) {
		graph, err = l.withEdges(scope)
		if err != nil {
			return nil, err
		}
	}
	if !t.asGrid(traits) {
		graph = &energy.Graph{Nodes: graph.Nodes, Classes: graph.Classes, First: graph.First, Edges: graph.Edges}
	}
	request := remote.Request{Examples: []wire.Example{{Frame: graph.Frame, Graph: graph, Terms: l.terms}}, Threads: engine.Threads}
	if settings.Marginals {
		request.Want = energy.WantNodeMarginals
	}
	var results []wire.Result
	err = plugin.Call(ctx, func(ctx context.Context, conn *remote.Conn) (err error) {
		results, _, err = conn.Forward(ctx, scope, stage, request)
		return err
	})
	if err != nil {
		return nil, err
	}
	return t.answer(l, results[0].Output.Solution, time.Since(start))
}

// withEdges lists a grid's edges, straight into shared memory.
func (m *model) withEdges(scope *arena.Scope) (_ *energy.Graph, err error) {
	graph := *m.Graph
	graph.Edges, err = arena.Make[energy.Edge](scope, m.pair.count)
	if err != nil {
		return nil, err
	}
	listGridEdges(graph.Edges, m.grid)
	return &graph, nil
}

func listGridEdges(edges []energy.Edge, shape []int) {
	for line := range gridLines(shape) {
		for i := range line.count {
			edges[line.edge+i] = energy.Edge{From: int32(line.node + i), To: int32(line.node + i + line.step)}
		}
	}
}

// checkTraits refuses what a solver's traits rule out. The solver itself checks the rest.
func (t task) checkTraits(traits *protocol.Traits) error {
	for _, form := range t.forms() {
		if !slices.Contains(traits.GetAccepts(), protocol.Form(form)) {
			taker := "auto, trws and bp take"
			if form == energy.Kernel {
				taker = "auto and meanfield take"
			}
			return fmt.Errorf("it cannot take %s; %s that", pipeline.FormNames[protocol.Form(form)], taker)
		}
	}
	switch needs := traits.GetNeeds(); {
	case slices.Contains(needs, string(sdk.Grid)) && !t.asGrid(traits):
		return errors.New("it needs a flat grid; auto, trws and expansion take any graph")
	case slices.Contains(needs, string(sdk.TwoLabels)) && t.size.labels > 2:
		return fmt.Errorf("it needs two labels, and this problem has %d; use auto, expansion or trws", t.size.labels)
	case t.Marginals && !slices.Contains(traits.GetOffers(), string(sdk.NodeMarginals)):
		return errors.New("it gives no marginals; auto, bp and meanfield do")
	}
	return nil
}
