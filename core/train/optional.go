package train

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/potts/potts/core/cache"
	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/core/score"
	"github.com/potts/potts/sdk/protocol"
)

// A Choice is something that training decided by the mean IoU of held-out pixels.
type Choice struct {
	Kind string `json:"kind"` // "branch", "potential" or "solver"
	Name string `json:"name"`
	// Gain is in points, against doing without it.
	Gain float64 `json:"gain"`
	// StandardError is nil if a single image was held out.
	StandardError *float64 `json:"standard_error"`
	Kept          bool     `json:"kept"`
}

// Title names what was tried, for users.
func (c Choice) Title() string {
	if c.Kind == protocol.Kind_KIND_SOLVER.Word() {
		return "the whole random field"
	}
	return c.Kind + " " + c.Name
}

// Outcome says what became of it.
func (c Choice) Outcome() string {
	if c.Kept {
		return "kept"
	}
	return "left out"
}

// GainText is the gain with its standard error, for users.
func (c Choice) GainText() string {
	if c.StandardError == nil {
		return fmt.Sprintf("%+.2f (one image, so its error is unknown)", c.Gain)
	}
	return fmt.Sprintf("%+.2f ± %.2f", c.Gain, *c.StandardError)
}

func newChoice(kind, name string, with, without score.Estimate, kept bool) Choice {
	gain, standardError := with.Gain(without)
	c := Choice{Kind: kind, Name: name, Gain: math.Round(100*gain) / 100, Kept: kept}
	if len(with.LeftOut) > 1 {
		c.StandardError = new(math.Round(100*standardError) / 100)
	}
	return c
}

// pays judges a step by the held-out images' confusions. The mean of the images' own IoU must surely rise. The IoU of all
// pixels rests on a few large regions, and is too noisy to ask more of than that it does not surely fall. Both can rise
// when a term erases all that is small, the true defects with the false, so it must also leave most classes found.
func pays(with, without []score.Confusion) bool {
	const leastGain, mostLost = 0.1, 7 // in points
	imageGain, standardError := score.ImageIoU(with).Gain(score.ImageIoU(without))
	return imageGain-standardError > leastGain && !meanIoU(without).Beats(meanIoU(with), 1) && score.Found(without)-score.Found(with) < mostLost
}

// learnAndPrune runs the learner, and leaves out each optional step that does not pay on held-out pixels.
func (s *session) learnAndPrune(ctx context.Context) error {
	if !slices.ContainsFunc(s.Pipeline.Steps, func(step *pipeline.Step) bool { return step.Optional }) {
		return s.learn(ctx)
	}
	fair, err := s.canJudge()
	if err != nil {
		return err
	}
	if !fair {
		if err := s.narrowTo(ctx, withoutOptional(s.Pipeline)); err != nil {
			return err
		}
		return s.learn(ctx)
	}
	if err := s.learn(ctx); err != nil {
		return err
	}
	steps := len(s.Pipeline.Steps)
	if err := s.prune(ctx); err != nil || len(s.Pipeline.Steps) == steps {
		return err
	}
	// What is left is learned as if it had been alone, so that the run's pipeline.yaml trains to the same model.
	s.learned = nil
	s.record.Curves = slices.DeleteFunc(s.record.Curves, func(c Curve) bool { return c.Stage == exec.Learning })
	return s.learn(ctx)
}

// prune tries the optional steps in order, so the solver last.
func (s *session) prune(ctx context.Context) error {
	// The same tiles serve for every try, so the fields that the terms read are computed once.
	pixels, err := s.heldOut(heldOutPixels)
	if err != nil {
		return err
	}
	s.keep.Wanted = map[cache.Key]exec.Interest{}
	for _, step := range s.Pipeline.OfKind(protocol.Kind_KIND_POTENTIAL) {
		for _, field := range s.program.Sources(step, exec.Variant{}).Fields {
			s.keep.Wanted[field.Key()] = exec.Often
		}
	}
	with, err := s.confusions(ctx, pixels)
	if err != nil {
		return err
	}
	for _, step := range s.Pipeline.Steps {
		if !step.Optional {
			continue
		}
		trainer, program := s.Trainer, s.program
		if err := s.narrowTo(ctx, s.Pipeline.Without(step)); err != nil {
			return err
		}
		without, err := s.confusions(ctx, pixels)
		if err != nil {
			return err
		}
		kept := pays(with, without)
		s.record.Choices = append(s.record.Choices, newChoice(step.Kind.Word(), step.Name, meanIoU(with), meanIoU(without), kept))
		if kept {
			s.Trainer, s.program = trainer, program
		} else {
			with = without
		}
	}
	s.keys, err = s.Trainer.keys()
	return err
}

// narrowTo goes on with a pipeline that has some of the fitted steps.
func (s *session) narrowTo(ctx context.Context, p *pipeline.Pipeline) (err error) {
	s.Trainer, err = s.with(ctx, p, s.Cache)
	if err != nil {
		return err
	}
	s.program, err = s.program.Narrow(s.Pipeline, s.instances, func(step *pipeline.Step) bool { return s.Plan.Role(step).Joint })
	if err != nil {
		return err
	}
	s.keys, err = s.Trainer.keys()
	return err
}
