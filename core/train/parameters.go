package train

import (
	"math"
	"slices"

	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/schema"
)

// startingParameters applies the pipeline's starts, bounds and fixed values to the values that
// a Fit chose, or to the declared ones if chosen is nil. A fixed parameter gets bounds that meet.
func startingParameters(in exec.Instance, chosen [][]float64) ([]*protocol.Values, error) {
	all := schema.Start(in.Plugin.Info.Parameters)
	for i, declared := range in.Plugin.Info.Parameters {
		p, given := all[i], in.Step.Params[declared.Name]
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
			return nil, in.Step.Errorf("%s has %d values on this data, and params gives %d; give one value for all, or %d",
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

func valuesOf(in exec.Instance) [][]float64 {
	values := make([][]float64, len(in.Remote.Parameters))
	for i, p := range in.Remote.Parameters {
		values[i] = p.Values
	}
	return values
}

// isFree reports whether the pipeline leaves an instance's i-th parameter to the learner.
func isFree(in exec.Instance, i int) bool {
	low, high := bounds(in.Remote.Parameters[i])
	return !in.Step.Params[in.Plugin.Info.Parameters[i].Name].Fixed && low < high
}
