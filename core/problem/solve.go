package problem

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/potts/potts/core/host"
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

// A Job says how to solve a file.
type Job struct {
	Solver  *pipeline.Step // from [File.Solver]
	Threads int
	Dense   bool // replace a grid's edges by the kernels of [File.kernels]
}

// An Answer is what a solver found, in the file's units.
type Answer struct {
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
// then that is one nat in the file's units unless it is given.
func (f *File) Solver(catalog pipeline.Catalog, written *yamlfile.Node) (*pipeline.Step, error) {
	step, err := pipeline.ResolveSolver(catalog, written)
	if err != nil || !written.Get(temperature).Absent() {
		return step, err
	}
	var options map[string]json.RawMessage
	if err := json.Unmarshal([]byte(step.Options), &options); err != nil || options[temperature] == nil {
		return step, err
	}
	options[temperature] = strconv.AppendFloat(nil, f.perNat, 'g', -1, 64)
	text, err := json.Marshal(options)
	step.Options = string(text)
	return step, err
}

// Solve has a plugin minimise the file's energy.
func (f *File) Solve(ctx context.Context, h *host.Host, job Job) (*Answer, error) {
	plugin, err := h.Find(protocol.Kind_KIND_SOLVER, job.Solver.Use)
	if err != nil {
		return nil, err
	}
	scope := h.Arena().NewScope()
	defer scope.Release()
	terms, err := f.terms(scope, job.Dense)
	if err != nil {
		return nil, err
	}
	classes := make([]string, f.Classes)
	for i := range classes {
		classes[i] = strconv.Itoa(i)
	}
	stage := remote.NewStage(plugin.Info, job.Solver.Options, classes, schema.Start(plugin.Info.Parameters))

	var solution *energy.Solution
	var elapsed time.Duration
	err = plugin.Call(ctx, func(ctx context.Context, conn *remote.Conn) error {
		traits, err := conn.Traits(ctx, stage)
		if err = cmp.Or(err, f.misfit(traits, terms)); err != nil {
			return err
		}
		start := time.Now()
		graph, err := f.graphFor(traits, scope)
		if err != nil {
			return err
		}
		example := wire.Example{Frame: f.Frame, Graph: graph, Terms: terms}
		results, _, err := conn.Forward(ctx, scope, stage, remote.Job{Examples: []wire.Example{example}, Threads: job.Threads})
		if elapsed = time.Since(start); err == nil {
			solution = results[0].Output.Solution
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return f.answer(solution, job, elapsed)
}

// graphFor lists a grid's edges, straight into shared memory, if the solver needs them.
func (f *File) graphFor(traits *protocol.Traits, scope *arena.Scope) (*energy.Graph, error) {
	if f.Cell == 0 || len(f.pair.rounded) == 0 || slices.Contains(traits.GetOffers(), string(sdk.BareGrids)) {
		return f.Graph, nil
	}
	edges, err := arena.Make[energy.Edge](scope, len(f.pair.rounded))
	if err != nil {
		return nil, err
	}
	graph := *f.Graph
	graph.Edges = energy.GridEdges(edges[:0], f.Width, f.Height, f.Neighbours)
	return &graph, nil
}

// terms puts the costs in shared memory. Two-label problems can be solved
// exactly, so they get second terms with whatever float32 rounded off.
func (f *File) terms(scope *arena.Scope, dense bool) ([]energy.Term, error) {
	terms := []energy.Term{{Form: energy.NodeTable, Values: f.unary.rounded}, {Form: f.pairForm, Values: f.pair.rounded}}
	switch {
	case dense && f.image == nil:
		return nil, errors.New("--dense needs an .npz grid with an array named image, of height × width or height × width × 3")
	case dense:
		terms = append(terms[:1], f.kernels()...)
	case f.Classes == 2:
		terms = append(terms,
			energy.Term{Form: energy.NodeTable, Values: f.unary.remainders()}, energy.Term{Form: f.pairForm, Values: f.pair.remainders()})
	}
	terms = slices.DeleteFunc(terms, func(t energy.Term) bool { return len(t.Values) == 0 })
	for i, t := range terms {
		shared, err := arena.Make[float32](scope, len(t.Values))
		if err != nil {
			return nil, err
		}
		copy(shared, t.Values)
		terms[i].Values = shared
	}
	return terms, nil
}

// kernels are the usual two of a dense CRF: one over position, and one over position and colour.
func (f *File) kernels() []energy.Term {
	const (
		nearWidth, nearWeight = 3, 3   // pixels, nats
		farWidth, farWeight   = 80, 10 // the same
		colourWidth           = 13     // of 255
	)
	channels := len(f.image) / f.Nodes
	near := energy.Term{Form: energy.Kernel, Values: []float32{float32(nearWeight * f.perNat)}, Dims: 2}
	far := energy.Term{Form: energy.Kernel, Values: []float32{float32(farWeight * f.perNat)}, Dims: 2 + channels}
	for node := range f.Nodes {
		x, y := float32(node%f.Width), float32(node/f.Width)
		near.Points = append(near.Points, x/nearWidth, y/nearWidth)
		far.Points = append(far.Points, x/farWidth, y/farWidth)
		for _, level := range f.image[node*channels:][:channels] {
			far.Points = append(far.Points, level/colourWidth)
		}
	}
	return []energy.Term{near, far}
}

// misfit refuses what a solver's traits rule out. The solver itself checks the rest.
func (f *File) misfit(traits *protocol.Traits, terms []energy.Term) error {
	for _, t := range terms {
		if !slices.Contains(traits.GetAccepts(), protocol.Form(t.Form)) {
			return fmt.Errorf("it cannot take %s; meanfield takes that", pipeline.FormNames[protocol.Form(t.Form)])
		}
	}
	if slices.Contains(traits.GetNeeds(), string(sdk.Grid)) && f.Cell == 0 {
		return errors.New("it needs a grid; trws and expansion take any graph")
	}
	if slices.Contains(traits.GetNeeds(), string(sdk.TwoLabels)) && f.Classes > 2 {
		return fmt.Errorf("it needs two labels, and this problem has %d; use expansion or trws", f.Classes)
	}
	return nil
}

// answer restates a solution in terms of the file's own costs.
func (f *File) answer(s *energy.Solution, job Job, elapsed time.Duration) (*Answer, error) {
	a := &Answer{Labels: slices.Clone(s.States), Seconds: elapsed.Seconds(), Iterations: s.Iterations, Converged: s.Converged}
	offset := f.constant + f.unary.offset + f.pair.offset
	if a.Energy = s.Energy + offset; !job.Dense {
		a.Energy = f.Energy(a.Labels)
	}
	switch {
	case math.IsInf(a.Energy, 1) && math.IsInf(s.Energy+f.constant, 1):
		return nil, fmt.Errorf("%s found no labelling that the infinite costs (zero factors) allow; there may be none, or another solver may find one", job.Solver.Use)
	case !finite(a.Energy) || math.Abs(s.Energy) >= math.MaxFloat32 && max(f.unary.largest, f.pair.largest) > math.MaxFloat32:
		return nil, fmt.Errorf("the labelling found pays costs beyond ±%.2g, which solvers cannot tell apart; divide all costs by a large number", math.MaxFloat32)
	}
	if s.Bound != nil && finite(*s.Bound) {
		a.Bound = new(min(a.Energy, *s.Bound+offset))
		if *s.Bound >= s.Energy { // proved optimal, whatever rounding says
			a.Bound = &a.Energy
		}
	}
	options := struct{ Temperature float64 }{1}
	if err := json.Unmarshal([]byte(job.Solver.Options), &options); err == nil && s.LogZ != nil {
		if logZ := *s.LogZ - offset/options.Temperature; finite(logZ) {
			a.LogZ = &logZ
		}
	}
	return a, nil
}

func finite(value float64) bool { return math.Abs(value) <= math.MaxFloat64 }
