package conform

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/wire"
)

// A probe compares Backward with differences of Forward, for a loss that is a
// random weighted sum of the output.
type probe struct {
	driver  *Driver
	values  [][]float64 // of the parameters
	example wire.Example
	want    energy.Want
	random  *rand.Rand
}

// arrays are the parts of an output that have a gradient.
func arrays(v wire.Value) [][]float32 {
	switch {
	case v.Field != nil:
		return [][]float32{v.Field.Data}
	case v.Term != nil:
		return [][]float32{v.Term.Values, v.Term.Matrix, v.Term.Points}
	default:
		return [][]float32{v.Solution.Marginals}
	}
}

func (s *suite) gradients(ctx context.Context) (err error) {
	if s.kind() == protocol.Kind_KIND_GRAPH {
		return fmt.Errorf("a %s cannot have a Backward", s.kind().Word())
	}
	p := &probe{example: s.example(15, 24, 18), want: min(s.want(), energy.WantNodeMarginals), random: rand.New(rand.NewPCG(15, 0))}
	p.example.Inputs, err = s.fitted.narrow(p.example.Inputs)
	if err != nil {
		return err
	}
	for _, parameter := range s.fitted.Stage.Parameters {
		p.values = append(p.values, p.inside(parameter))
	}
	p.driver = s.fitted.withValues(p.values)
	gradient, err := p.backward(ctx)
	if err != nil {
		return err
	}
	rest := gradient.ParameterGradient
	for i, values := range p.values {
		if err := compare(ctx, p, values, rest[:len(values)], s.fitted.Stage.Parameters[i]); err != nil {
			return fmt.Errorf("parameter %s: %w", s.fitted.Stage.Info.Parameters[i].Name, err)
		}
		rest = rest[len(values):]
	}
	for i, in := range p.example.Inputs {
		if err := compare(ctx, p, in.Data, gradient.InputGradients[i].Data, &protocol.Values{}); err != nil {
			return fmt.Errorf("input %d: %w", i, err)
		}
	}
	for i, term := range p.example.Terms {
		err := cmp.Or(
			compare(ctx, p, term.Values, gradient.TermGradients[i].Values, &protocol.Values{}),
			compare(ctx, p, term.Matrix, gradient.TermGradients[i].Matrix, &protocol.Values{}),
			compare(ctx, p, term.Points, gradient.TermGradients[i].Points, &protocol.Values{}),
		)
		if err != nil {
			return fmt.Errorf("term %d (%v): %w", i, term.Form, err)
		}
	}
	return nil
}

// inside moves a parameter off its starting values and its bounds, where a wrong gradient is often zero.
func (p *probe) inside(parameter *protocol.Values) []float64 {
	values := slices.Clone(parameter.Values)
	for i, v := range values {
		up, down := 0.1+0.1*math.Abs(v), 0.1+0.1*math.Abs(v)
		if parameter.Max != nil {
			up = min(up, (*parameter.Max-v)/2)
		}
		if parameter.Min != nil {
			down = min(down, (v-*parameter.Min)/2)
		}
		values[i] += (up+down)*(0.1+0.8*p.random.Float64()) - down
	}
	return values
}

func (p *probe) forward(ctx context.Context) (wire.Result, error) {
	results, err := p.driver.run(ctx, (*remote.Conn).Forward, remote.Request{Examples: []wire.Example{p.example}, Want: p.want})
	if err != nil {
		return wire.Result{}, err
	}
	return results[0], nil
}

// backward chooses the loss, which it keeps as the example's Gradient.
func (p *probe) backward(ctx context.Context) (wire.Result, error) {
	result, err := p.forward(ctx)
	if err != nil {
		return result, err
	}
	p.example.Output, p.example.Gradient = result.Output, packResult(result).result(p.example.Frame).Output
	for _, weights := range arrays(p.example.Gradient) {
		for i, out := range weights {
			weights[i] = float32(p.random.NormFloat64())
			if math.IsInf(float64(out), 0) {
				weights[i] = 0
			}
		}
	}
	request := remote.Request{Examples: []wire.Example{p.example}, Want: p.want, InputGradients: slices.Repeat([]bool{true}, len(p.example.Inputs))}
	results, err := p.driver.run(ctx, (*remote.Conn).Backward, request)
	if err != nil {
		return result, err
	}
	return results[0], nil
}

// loss also returns how far rounding to float32 may have moved it.
func (p *probe) loss(ctx context.Context) (loss, rounding float64, err error) {
	result, err := p.forward(ctx)
	if err != nil {
		return 0, 0, err
	}
	var squares float64
	for i, out := range arrays(result.Output) {
		weights := arrays(p.example.Gradient)[i]
		for j := range min(len(out), len(weights)) {
			if weights[j] != 0 {
				term := float64(weights[j]) * float64(out[j])
				loss, squares = loss+term, squares+term*term
			}
		}
	}
	return loss, 3e-7 * math.Sqrt(squares), nil
}

// compare checks the slope along a random direction of values, which the probe's
// stage reads. No one step suits both kinks and rounding, so any of several may agree.
func compare[T float32 | float64](ctx context.Context, p *probe, values, gradient []T, bounds *protocol.Values) error {
	origin, direction := slices.Clone(values), make([]float64, len(values))
	defer copy(values, origin)
	var claimed, size, measured float64
	for i, v := range origin {
		reach := max(math.Abs(float64(v)), 0.5)
		if bounds.Min != nil {
			reach = min(reach, 50*(float64(v)-*bounds.Min))
		}
		if bounds.Max != nil {
			reach = min(reach, 50*(*bounds.Max-float64(v)))
		}
		direction[i] = reach
		if len(values) > 1 {
			direction[i] *= 2*p.random.Float64() - 1
		}
		claimed += direction[i] * float64(gradient[i])
		size = math.Hypot(size, direction[i]*float64(gradient[i]))
	}
	for _, step := range []float64{1e-2, 1e-4, 1e-3} {
		var change, noise float64
		for _, sign := range []float64{1, -1} {
			for i := range values {
				values[i] = origin[i] + T(sign*step*direction[i])
			}
			loss, rounding, err := p.loss(ctx)
			if err != nil {
				return err
			}
			change, noise = change+sign*loss, noise+rounding
		}
		measured = change / (2 * step)
		if math.Abs(measured-claimed) <= 0.02*size+noise/(2*step) {
			return nil
		}
	}
	return fmt.Errorf("its Backward gives a slope of %.5g where differences of its output give %.5g", claimed, measured)
}
