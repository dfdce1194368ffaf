package train

import (
	"slices"

	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/core/plan"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/raster"
)

// A classifier is bound to be wrong about a class that it never saw. Held-out pixels of
// such a class would count against it for no fault of its own, so they are hidden from
// the steps that do nothing but weigh classifiers, and from calibration.

// classCounts profiles a split as a whole.
func (s *session) classCounts(split plan.Split) (*protocol.Split, error) {
	profile, err := s.newFeeder(split, folding{}, plan.NoFold, source{}).Profile()
	return profile.GetTrain(), err
}

// unlearned is the classes that some fitted classifier among the steps had not seen when it gave its outputs for a split.
func (s *session) unlearned(steps []*pipeline.Step, split plan.Split) (classes plan.Classes, err error) {
	for _, step := range steps {
		if step.Kind != protocol.Kind_KIND_CLASSIFIER {
			continue
		}
		fitted, role := s.program.Step(step), s.Plan.Role(step)
		if !fitted.Plugin.Info.Fits || fitted.Traits.TrainedElsewhere {
			continue
		}
		counts, err := s.classCounts(role.Split)
		if err != nil {
			return classes, err
		}
		for class, pixels := range counts.Labelled {
			classes[class] = classes[class] || pixels == 0
		}
		if dealt, ok := fitted.HeldOut.(folding); ok && role.Split == split {
			classes.Add(dealt.folds.Stranded)
		}
	}
	return classes, nil
}

// hiddenFrom is the classes whose labels a step's Fit does not see.
func (s *session) hiddenFrom(step *pipeline.Step) (plan.Classes, error) {
	isClassifier := func(other *pipeline.Step) bool { return other.Kind == protocol.Kind_KIND_CLASSIFIER }
	inputs := plan.Inputs(s.Pipeline, step)
	readsFeatures := len(inputs) < len(step.In) || slices.ContainsFunc(inputs, func(input *pipeline.Step) bool {
		return !isClassifier(input) && !slices.ContainsFunc(plan.Upstream(s.Pipeline, input), isClassifier)
	})
	if !isClassifier(step) || readsFeatures {
		return plan.Classes{}, nil
	}
	return s.unlearned(plan.Upstream(s.Pipeline, step), s.Plan.Role(step).Split)
}

// withoutClasses returns a function that reads masks, less the labels of some classes.
func withoutClasses(maskOf func(exec.Piece) (raster.Mask, error), hidden plan.Classes) func(exec.Piece) (raster.Mask, error) {
	if hidden.Len() == 0 {
		return maskOf
	}
	return func(p exec.Piece) (raster.Mask, error) {
		mask, err := maskOf(p)
		mask.Labels = slices.Clone(mask.Labels)
		for pixel, label := range mask.Labels {
			if hidden[label] {
				mask.Labels[pixel] = raster.Ignored
			}
		}
		return mask, err
	}
}
