package flow

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/potts/potts/core/host"
	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/core/model"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/schema"
)

// A stage is a step of the pipeline, with what training has found for it so far.
type stage struct {
	*pipeline.Step
	plugin *host.Stage
	inputs []*stage // fields (nil is the image), then the graph or the terms that it reads
	start  *stage   // a solver's

	fitted              // on its whole pool, and alone
	folds   []fitted    // on its pool less each fold; only while training
	learned [][]float64 // its parameters after joint learning, if that changes them
	shape   model.Shape

	role // only while training
}

// fitted is a stage as one Fit left it.
type fitted struct {
	remote *remote.Stage
	traits *protocol.Traits
}

func (f *Flow) addStage(step *pipeline.Step) (*stage, error) {
	plugin, err := f.Host.Find(step.Kind, step.Use)
	if err != nil {
		return nil, fmt.Errorf("stage %s: %w", step.Name, err)
	}
	s := &stage{Step: step, plugin: plugin, start: f.named(step.Start)}
	for _, name := range step.In {
		s.inputs = append(s.inputs, f.named(name))
	}
	if step.Kind == protocol.Kind_KIND_POTENTIAL || step.Kind == protocol.Kind_KIND_SOLVER {
		s.inputs = append(s.inputs, f.ofKind(protocol.Kind_KIND_GRAPH)...)
	}
	if step.Kind == protocol.Kind_KIND_SOLVER {
		s.inputs = append(s.inputs, f.ofKind(protocol.Kind_KIND_POTENTIAL)...)
	}
	s.remote = remote.NewStage(plugin.Info, step.Options, f.classes, schema.Start(plugin.Info.Parameters))
	f.stages = append(f.stages, s)
	return s, nil
}

// upstream lists the stages that s reads, directly or not. A solver's start is not among them.
func (s *stage) upstream() []*stage {
	var found []*stage
	var visit func(*stage)
	visit = func(from *stage) {
		for _, input := range from.inputs {
			if input != nil && !slices.Contains(found, input) {
				found = append(found, input)
				visit(input)
			}
		}
	}
	visit(s)
	return found
}

// call runs one call of the protocol on the stage's plugin.
func (s *stage) call(ctx context.Context, call func(context.Context, *remote.Conn) error) error {
	err := s.plugin.Call(ctx, call)
	if data, ok := errors.AsType[remote.DataError](err); ok {
		return data.Unwrap()
	}
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("stage %s: %w", s.Name, err)
	}
	return err
}

// describe returns a configuration of the stage together with its traits.
func (s *stage) describe(ctx context.Context, as *remote.Stage) (fitted, error) {
	described := fitted{remote: as}
	err := s.call(ctx, func(ctx context.Context, conn *remote.Conn) (err error) {
		described.traits, err = conn.Traits(ctx, as)
		return err
	})
	return described, err
}

// parameters applies the pipeline's starts, bounds and fixed values to values
// that the stage chose. A fixed parameter gets bounds that meet.
func (s *stage) parameters(chosen [][]float64) ([]*protocol.Values, error) {
	all := schema.Start(s.plugin.Info.Parameters)
	for i, declared := range s.plugin.Info.Parameters {
		p, given := all[i], s.Params[declared.Name]
		if chosen != nil {
			p.Values = slices.Clone(chosen[i])
		}
		switch {
		case len(given.Start) == 1:
			for j := range p.Values {
				p.Values[j] = given.Start[0]
			}
		case len(given.Start) == len(p.Values) || chosen == nil:
			copy(p.Values, given.Start)
		case given.Start != nil:
			return nil, s.Errorf("%s has %d values on this data, and params gives %d; give one value for all, or %d",
				declared.Name, len(p.Values), len(given.Start), len(p.Values))
		}
		if given.Min != nil {
			p.Min = given.Min
		}
		if given.Max != nil {
			p.Max = given.Max
		}
		if given.Fixed && len(given.Start) > 0 {
			p.Min, p.Max = new(slices.Min(given.Start)), new(slices.Max(given.Start))
		}
		low, high := bounds(p)
		for j, v := range p.Values {
			p.Values[j] = min(max(v, low), high)
		}
	}
	return all, nil
}

func bounds(p *protocol.Values) (low, high float64) {
	low, high = math.Inf(-1), math.Inf(1)
	if p.Min != nil {
		low = *p.Min
	}
	if p.Max != nil {
		high = *p.Max
	}
	return low, high
}

// withValues returns the stage with other values for its parameters, and the same bounds.
func withValues(s *remote.Stage, values [][]float64) *remote.Stage {
	parameters := make([]*protocol.Values, len(values))
	for i, p := range s.Parameters {
		parameters[i] = &protocol.Values{Values: values[i], Min: p.Min, Max: p.Max}
	}
	return s.With(parameters)
}

func valuesOf(s *remote.Stage) [][]float64 {
	values := make([][]float64, len(s.Parameters))
	for i, p := range s.Parameters {
		values[i] = p.Values
	}
	return values
}

// free reports whether the pipeline leaves the stage's i-th parameter to the learner.
func (s *stage) free(i int) bool {
	low, high := bounds(s.remote.Parameters[i])
	return !s.Params[s.plugin.Info.Parameters[i].Name].Fixed && low < high
}
