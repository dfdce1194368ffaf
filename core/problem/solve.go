package problem

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/internal/yamlfile"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/arena"
	"github.com/potts/potts/sdk/protocol/schema"
	"github.com/potts/potts/sdk/protocol/wire"
)

// Settings say how to solve a problem.
type Settings struct {
	Solver *pipeline.Step // from [Problem.Solver]
	Dense  bool           // replace a grid's edges by Gaussian kernels over its image
}

// A Solution is what a solver found, in the problem's units.
type Solution struct {
	Energy float64  `json:"energy"`
	Bound  *float64 `json:"bound,omitempty"`
	LogZ   *float64 `json:"log_z,omitempty"` // natural, at the solver's temperature
	// Seconds runs from the costs being in shared memory, and the plugin running, to the labels being back.
	Seconds    float64 `json:"seconds"`
	Iterations int     `json:"iterations"`
	Converged  bool    `json:"converged"`
	Labels     []int32 `json:"-"`
}

const temperature = "temperature"

// Solver resolves a solver, written as in a pipeline. If it has a temperature,
// then that is one nat in the problem's units unless it is given.
func (p *Problem) Solver(catalog pipeline.Catalog, written *yamlfile.Node) (*pipeline.Step, error) {
	step, err := pipeline.ResolveSolver(catalog, written)
	if err != nil || !written.Get(temperature).Absent() {
		return step, err
	}
	var options map[string]json.RawMessage
	if err := json.Unmarshal([]byte(step.Options), &options); err != nil || options[temperature] == nil {
		return step, err
	}
	options[temperature] = strconv.AppendFloat(nil, p.perNat, 'g', -1, 64)
	text, err := json.Marshal(options)
	step.Options = string(text)
	return step, err
}

// Solve has a plugin minimise the problem's energy.
func (p *Problem) Solve(ctx context.Context, engine *exec.Engine, settings Settings) (*Solution, error) {
	if settings.Dense && p.image == nil {
		return nil, errors.New("--dense needs an .npz grid with an array named image, of height × width or height × width × 3")
	}
	plugin, err := engine.Host.Find(protocol.Kind_KIND_SOLVER, settings.Solver.Use)
	if err != nil {
		return nil, err
	}
	classes := make([]string, p.size.labels)
	for i := range classes {
		classes[i] = strconv.Itoa(i)
	}
	stage := remote.NewStage(plugin.Info, settings.Solver.Options, classes, schema.Start(plugin.Info.Parameters))
	var traits *protocol.Traits
	err = plugin.Call(ctx, func(ctx context.Context, conn *remote.Conn) (err error) {
		traits, err = conn.Traits(ctx, stage)
		if err != nil {
			return err
		}
		return p.checkTraits(traits, settings)
	})
	if err != nil {
		return nil, err
	}
	release, err := p.admit(ctx, engine, traits, settings)
	if err != nil {
		return nil, err
	}
	defer release()

	scope := engine.Host.Arena().NewScope()
	defer scope.Release()
	l, err := p.read(func(count int) ([]float32, error) { return arena.Make[float32](scope, count) }, settings)
	if err != nil {
		return nil, err
	}
	start := time.Now()
	graph, err := l.graphFor(traits, scope)
	if err != nil {
		return nil, err
	}
	var results []wire.Result
	err = plugin.Call(ctx, func(ctx context.Context, conn *remote.Conn) (err error) {
		example := wire.Example{Frame: graph.Frame, Graph: graph, Terms: l.terms}
		results, _, err = conn.Forward(ctx, scope, stage, remote.Request{Examples: []wire.Example{example}, Threads: engine.Threads})
		return err
	})
	if err != nil {
		return nil, err
	}
	return l.answer(results[0].Output.Solution, settings, time.Since(start))
}

// graphFor lists a grid's edges, straight into shared memory, if the solver needs them.
func (l *loaded) graphFor(traits *protocol.Traits, scope *arena.Scope) (*energy.Graph, error) {
	if l.Cell == 0 || l.pair.count == 0 || slices.Contains(traits.GetOffers(), string(sdk.BareGrids)) {
		return l.Graph, nil
	}
	edges, err := arena.Make[energy.Edge](scope, l.pair.count)
	if err != nil {
		return nil, err
	}
	graph := *l.Graph
	graph.Edges = energy.GridEdges(edges[:0], l.Width, l.Height, l.Neighbours)
	return &graph, nil
}

// checkTraits refuses what a solver's traits rule out. The solver itself checks the rest.
func (p *Problem) checkTraits(traits *protocol.Traits, settings Settings) error {
	forms := []energy.Form{energy.NodeTable}
	if settings.Dense {
		forms = append(forms, energy.Kernel)
	} else if p.size.edges > 0 {
		forms = append(forms, p.pairForm)
	}
	for _, form := range forms {
		if !slices.Contains(traits.GetAccepts(), protocol.Form(form)) {
			return fmt.Errorf("it cannot take %s; meanfield takes that", pipeline.FormNames[protocol.Form(form)])
		}
	}
	if slices.Contains(traits.GetNeeds(), string(sdk.Grid)) && p.pairForm != energy.EdgeWeights {
		return errors.New("it needs a grid; trws and expansion take any graph")
	}
	if slices.Contains(traits.GetNeeds(), string(sdk.TwoLabels)) && p.size.labels > 2 {
		return fmt.Errorf("it needs two labels, and this problem has %d; use expansion or trws", p.size.labels)
	}
	return nil
}

// answer restates a solution in terms of the costs as they were given.
func (l *loaded) answer(s *energy.Solution, settings Settings, elapsed time.Duration) (_ *Solution, err error) {
	offset := l.offset()
	a := &Solution{Energy: s.Energy + offset, Labels: slices.Clone(s.States), Seconds: elapsed.Seconds(), Iterations: s.Iterations, Converged: s.Converged}
	if !settings.Dense {
		a.Energy, err = l.energy(a.Labels)
		if err != nil {
			return nil, err
		}
	}
	switch {
	case math.IsInf(a.Energy, 1) && math.IsInf(s.Energy+l.constant, 1):
		return nil, fmt.Errorf("%s found no labelling that the infinite costs (zero factors) allow; there may be none, or another solver may find one", settings.Solver.Use)
	case !finite(a.Energy) || math.Abs(s.Energy) >= math.MaxFloat32 && l.largest() > math.MaxFloat32:
		return nil, fmt.Errorf("the labelling found pays costs beyond ±%.2g, which solvers cannot tell apart; divide all costs by a large number", math.MaxFloat32)
	}
	if s.Bound != nil && finite(*s.Bound) {
		a.Bound = new(min(a.Energy, *s.Bound+offset))
		if *s.Bound >= s.Energy { // proved optimal, whatever rounding says
			a.Bound = &a.Energy
		}
	}
	options := struct{ Temperature float64 }{1}
	if err := json.Unmarshal([]byte(settings.Solver.Options), &options); err == nil && s.LogZ != nil {
		if logZ := *s.LogZ - offset/options.Temperature; finite(logZ) {
			a.LogZ = &logZ
		}
	}
	return a, nil
}

func finite(value float64) bool { return math.Abs(value) <= math.MaxFloat64 }
