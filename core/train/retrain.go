package train

import (
	"context"
	"fmt"
	"slices"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/core/intensity"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/core/plan"
	"github.com/potts/potts/sdk/protocol"
)

// This file has what a training takes from [Spec].Earlier.

func (s *session) measureLevels() (intensity.Levels, error) {
	switch {
	case s.Earlier == nil:
		return intensity.Measure(s.data.Train, len(s.data.Classes))
	case s.Earlier.Bands != s.data.Bands:
		return intensity.Levels{}, fmt.Errorf("the images have %s, but the model takes %s; train a new one", imageio.DescribeBands(s.data.Bands), imageio.DescribeBands(s.Earlier.Bands))
	case !slices.Equal(dataset.ClassNames(s.Earlier.Classes), dataset.ClassNames(s.data.Classes)):
		return intensity.Levels{}, fmt.Errorf("the data has other classes than the model's, which are %q; train a new one", dataset.ClassNames(s.Earlier.Classes))
	}
	return s.Earlier.Levels, nil
}

// keepsEarlier reports whether a step stays as it was: it is made from the image by features alone, and the learner leaves those alone.
func (s *session) keepsEarlier(step *pipeline.Step) bool {
	changes := func(step *pipeline.Step) bool {
		return step.Kind != protocol.Kind_KIND_FEATURES || s.Plan.Role(step).Joint
	}
	return s.Earlier != nil && !changes(step) && !slices.ContainsFunc(plan.Upstream(s.Pipeline, step), changes)
}

func (s *session) restore(ctx context.Context, in exec.Instance) (exec.Fitted, error) {
	i := slices.Index(s.Earlier.Pipeline.Steps, s.Earlier.Pipeline.Step(in.Step.Name))
	in, err := in.Restore(ctx, s.states, s.Earlier, i)
	return exec.Fitted{Instance: in, Shape: s.Earlier.Stages[i].Shape}, err
}
