package exec

import (
	"slices"

	"github.com/potts/potts/core/feed"
	"github.com/potts/potts/sdk/protocol/arena"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

// A features stage or classifier that does not take volumes is run on each
// slice, and its results are stacked up again.

func anyVolume(examples []wire.Example) bool {
	return slices.ContainsFunc(examples, func(e wire.Example) bool { return e.Frame.Slices() > 1 })
}

func slicesOf(volumes []wire.Example) []wire.Example {
	var all []wire.Example
	for _, volume := range volumes {
		for z := range volume.Frame.Slices() {
			all = append(all, feed.SliceOf(volume, z))
		}
	}
	return all
}

// restack makes each volume's result of those for its slices.
func restack(volumes []wire.Example, results []wire.Result, scope *arena.Scope) ([]wire.Result, error) {
	stacked := make([]wire.Result, len(volumes))
	for i, volume := range volumes {
		own := results[:volume.Frame.Slices()]
		results = results[len(own):]
		var err error
		if own[0].Output.Field != nil {
			stacked[i].Output.Field, err = stackOutputs(volume.Frame, own, scope)
		} else {
			stacked[i], err = stackGradients(volume, own, scope)
		}
		if err != nil {
			return nil, err
		}
	}
	return stacked, nil
}

func stackOutputs(over raster.Frame, results []wire.Result, scope *arena.Scope) (*raster.Field, error) {
	first := results[0].Output.Field
	out, err := newField(scope, raster.Lattice{Frame: over, Cell: first.Cell}, first.Channels)
	for z := 0; err == nil && z < len(results); z++ {
		copy(out.Slice(z).Data, results[z].Output.Field.Data)
	}
	return &out, err
}

func stackGradients(volume wire.Example, results []wire.Result, scope *arena.Scope) (wire.Result, error) {
	sum := wire.Result{ParameterGradient: make([]float64, len(results[0].ParameterGradient))}
	for _, result := range results {
		for i, gradient := range result.ParameterGradient {
			sum.ParameterGradient[i] += gradient
		}
	}
	for at, gradient := range results[0].InputGradients {
		if gradient.Data != nil {
			var err error
			gradient, err = zerosLike(scope, volume.Inputs[at])
			if err != nil {
				return sum, err
			}
			for z, result := range results {
				addTo(gradient.Slice(z).Data, result.InputGradients[at].Data)
			}
		}
		sum.InputGradients = append(sum.InputGradients, gradient)
	}
	return sum, nil
}
