package remote

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tphakala/simd/f32"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

// These checks keep one stage's mistake from becoming a crash in the next, or a wrong answer.

func checkOutput(s *Stage, request *Request, e *wire.Example, r *wire.Result) error {
	switch out, kind := r.Output, s.Info.Kind; {
	case out.Field != nil && (kind == protocol.Kind_KIND_FEATURES || kind == protocol.Kind_KIND_CLASSIFIER):
		return checkField(s, request, e, out.Field)
	case out.Graph != nil && kind == protocol.Kind_KIND_GRAPH:
		return checkGraph(out.Graph, len(s.Classes), e.Mask != nil)
	case out.Term != nil && kind == protocol.Kind_KIND_POTENTIAL:
		return checkTerm(e.Graph, out.Term)
	case out.Solution != nil && kind == protocol.Kind_KIND_SOLVER:
		return checkSolution(&energy.Problem{Graph: e.Graph, Terms: e.Terms, Want: request.Want}, out.Solution)
	default:
		return fmt.Errorf("it gave no output of the type that a %s stage gives", kind.Word())
	}
}

func checkField(s *Stage, request *Request, e *wire.Example, f *raster.Field) error {
	if f.Cell < 1 || f.Cell > raster.WholeImage || f.CellDepth < 0 || f.CellDepth > raster.WholeImage || f.Channels < 0 {
		return fmt.Errorf("its field has the wrong shape: cells of %d pixels, %d slices deep, and %d channels", f.Cell, f.CellDepth, f.Channels)
	}
	cells, channels, infinity := f.Cells(), f.Channels, 0
	if e.Cells != nil {
		cells = len(e.Cells)
	}
	if request.Channels != nil {
		channels = len(request.Channels)
	} else if s.Info.Kind == protocol.Kind_KIND_CLASSIFIER {
		channels, infinity = len(s.Classes), -1
	}
	if f.Channels != channels || len(f.Data) != cells*channels {
		return fmt.Errorf("its field has the wrong shape: %d values in %d channels, for %d cells of %d channels", len(f.Data), f.Channels, cells, channels)
	}
	return checkValues("field", f.Data, infinity)
}

// checkValues refuses NaN, and any infinity that lacks the given sign (0 allows neither).
func checkValues(what string, values []float32, infinity int) error {
	if sum := f32.Sum(values); sum-sum == 0 {
		return nil // a finite sum has only finite terms, and is far quicker to find
	}
	for i, v := range values {
		if v-v != 0 && (infinity == 0 || !math.IsInf(float64(v), infinity)) {
			return fmt.Errorf("its %s holds %v, at index %d", what, v, i)
		}
	}
	return nil
}

func checkLength(what string, got, want int) error {
	if got != want {
		return fmt.Errorf("its %s has the wrong shape: %d values, where %d are needed", what, got, want)
	}
	return nil
}

func checkSolution(p *energy.Problem, s *energy.Solution) error {
	if err := checkStates("labelling", p.Graph, s.States, 0); err != nil {
		return err
	}
	if math.IsNaN(s.Energy) {
		return errors.New("its energy is NaN")
	}
	var err error
	if s.Persistent != nil {
		err = checkLength("list of persistent nodes", len(s.Persistent), p.Nodes)
	}
	if err == nil && p.Want >= energy.WantNodeMarginals {
		err = errors.Join(checkLength("table of marginals", len(s.Marginals), p.Length(energy.NodeTable)), checkValues("table of marginals", s.Marginals, 0))
	}
	if err == nil && p.Want >= energy.WantEdgeMarginals {
		want := len(p.Edges)
		if !p.Potts() {
			want = p.Length(energy.EdgeTables)
		}
		err = errors.Join(checkLength("table of edge marginals", len(s.EdgeMarginals), want), checkValues("table of edge marginals", s.EdgeMarginals, 0))
	}
	return err
}

func checkStates(what string, g *energy.Graph, states []int32, lowest int32) error {
	if err := checkLength(what, len(states), g.Nodes); err != nil {
		return err
	}
	for node, state := range states {
		if state < lowest || int(state) >= g.States(node) {
			return fmt.Errorf("its %s gives node %d the state %d, of %d", what, node, state, g.States(node))
		}
	}
	return nil
}

func checkGradients(s *Stage, request *Request, e *wire.Example, r *wire.Result) error {
	size := 0
	for _, parameter := range s.Parameters {
		size += len(parameter.Values)
	}
	if err := checkLength("gradient", len(r.ParameterGradient), size); err != nil {
		return err
	}
	if i := slices.IndexFunc(r.ParameterGradient, notFinite); i >= 0 {
		return fmt.Errorf("its gradient holds %v, at index %d", r.ParameterGradient[i], i)
	}
	for i, wanted := range request.InputGradients {
		if !wanted {
			continue
		}
		var data []float32
		if i < len(r.InputGradients) {
			data = r.InputGradients[i].Data
		}
		if err := errors.Join(checkLength("input gradient", len(data), len(e.Inputs[i].Data)), checkValues("input gradient", data, 0)); err != nil {
			return err
		}
	}
	return checkTermGradients(e.Terms, r.TermGradients)
}

func notFinite(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }

func checkFitted(s *Stage, fitted *Fitted) error {
	if len(fitted.Parameters) != len(s.Info.Parameters) {
		return fmt.Errorf("its Fit gave %d parameters, and it declares %d", len(fitted.Parameters), len(s.Info.Parameters))
	}
	for i, declared := range s.Info.Parameters {
		if values := fitted.Parameters[i]; slices.ContainsFunc(values, notFinite) || !declared.List && len(values) != 1 {
			return fmt.Errorf("its Fit left parameter %s NaN, infinite or of the wrong length", declared.Name)
		}
	}
	return nil
}
