package sdk

import (
	"errors"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

// Features makes a stage that computes a field from others. Each input comes on
// its own lattice; [raster.Join] puts them on one. The output's cell size and
// channels must be the same for every image.
func Features[T any, P interface {
	*T
	Extract(c *Call, in []raster.Field) (raster.Field, error)
}](name string) Stage {
	return fieldStage(protocol.Kind_KIND_FEATURES, name, func(self *T, c *Call, in []raster.Field) (raster.Field, error) {
		return P(self).Extract(c, in)
	})
}

// Classifier makes a stage that computes a field of log-probabilities, with a
// channel for each class.
func Classifier[T any, P interface {
	*T
	Classify(c *Call, in []raster.Field) (raster.Field, error)
}](name string) Stage {
	return fieldStage(protocol.Kind_KIND_CLASSIFIER, name, func(self *T, c *Call, in []raster.Field) (raster.Field, error) {
		return P(self).Classify(c, in)
	})
}

func fieldStage[T any](kind protocol.Kind, name string, compute func(*T, *Call, []raster.Field) (raster.Field, error)) Stage {
	d := &definition[T]{kind: kind, name: name}
	d.forward = func(self *T, c *Call, e *wire.Example) (wire.Value, error) {
		if selector, ok := as[Selector](self); ok && (e.Cells != nil || c.channels != nil) {
			out, err := selector.Select(c, e.Inputs, e.Cells, c.channels)
			return wire.Value{Field: &out}, err
		}
		out, err := compute(self, c, e.Inputs)
		return wire.Value{Field: &out}, err
	}
	if is[FieldBackward[T], T]() {
		d.backward = func(self *T, c *Call, e *wire.Example, into Gradient[T]) error {
			if e.Output.Field == nil || e.Gradient.Field == nil {
				return errNoGradient
			}
			stage, _ := as[FieldBackward[T]](self)
			return stage.Backward(c, e.Inputs, *e.Output.Field, *e.Gradient.Field, into)
		}
	}
	return Stage{definition: d}
}

// Graph makes a stage that lays a graph over c.Frame. In training it is given
// the mask, and must set the graph's Truth and Weights; otherwise truth is nil.
func Graph[T any, P interface {
	*T
	Build(c *Call, in []raster.Field, truth *raster.Mask) (*energy.Graph, error)
}](name string) Stage {
	d := &definition[T]{kind: protocol.Kind_KIND_GRAPH, name: name}
	d.forward = func(self *T, c *Call, e *wire.Example) (wire.Value, error) {
		var truth *raster.Mask
		if e.Mask != nil {
			truth = &raster.Mask{Frame: e.Frame, Labels: e.Mask}
		}
		graph, err := P(self).Build(c, e.Inputs, truth)
		return wire.Value{Graph: graph}, err
	}
	return Stage{definition: d}
}

// Potential makes a stage that computes one term of the energy. Its [Traits]
// must give the term's form. [NodePotential] and [EdgePotential] are simpler.
func Potential[T any, P interface {
	*T
	Describer
	Term(c *Call, g *energy.Graph, in []raster.Field) (energy.Term, error)
}](name string) Stage {
	d := &definition[T]{kind: protocol.Kind_KIND_POTENTIAL, name: name}
	d.forward = func(self *T, c *Call, e *wire.Example) (wire.Value, error) {
		term, err := P(self).Term(c, e.Graph, e.Inputs)
		return wire.Value{Term: &term}, err
	}
	if is[TermBackward[T], T]() {
		d.backward = func(self *T, c *Call, e *wire.Example, into Gradient[T]) error {
			if e.Output.Term == nil || e.Gradient.Term == nil {
				return errNoGradient
			}
			stage, _ := as[TermBackward[T]](self)
			return stage.Backward(c, e.Graph, e.Inputs, *e.Output.Term, *e.Gradient.Term, into)
		}
	}
	return Stage{definition: d}
}

// Solver makes a stage that labels a graph. Its [Traits] say which problems it
// takes; what they cannot settle, Solve must check and refuse.
func Solver[T any, P interface {
	*T
	Describer
	Solve(c *Call, p *energy.Problem) (energy.Solution, error)
}](name string) Stage {
	d := &definition[T]{kind: protocol.Kind_KIND_SOLVER, name: name}
	d.forward = func(self *T, c *Call, e *wire.Example) (wire.Value, error) {
		solution, err := P(self).Solve(c, problemOf(c, e))
		return wire.Value{Solution: &solution}, err
	}
	if is[SolverBackward[T], T]() {
		d.backward = func(self *T, c *Call, e *wire.Example, into Gradient[T]) error {
			if e.Output.Solution == nil || e.Gradient.Solution == nil {
				return errNoGradient
			}
			stage, _ := as[SolverBackward[T]](self)
			return stage.Backward(c, problemOf(c, e), *e.Output.Solution, *e.Gradient.Solution, into)
		}
	}
	return Stage{definition: d}
}

func problemOf(c *Call, e *wire.Example) *energy.Problem {
	return &energy.Problem{Graph: e.Graph, Terms: e.Terms, Start: e.Start, Want: c.want}
}

var errNoGradient = errors.New("the host sent no output or gradient")
