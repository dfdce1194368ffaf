package conform

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/wire"
	"github.com/potts/potts/sdk/raster"
)

// Config says how the suite sets a stage up. The zero value suits most.
type Config struct {
	Options string // a JSON object
	Classes int    // 0 for four, or two if the stage needs that
	// Inputs makes the stage's inputs. If nil, the stage gets the first that it
	// takes of the image, the scores, and both.
	Inputs func(Scene) []raster.Field
	// Files writes whatever the stage reads from disk for the scene of that name.
	Files func(name string, scene Scene)
}

// A Verdict is the outcome of one check.
type Verdict struct {
	Check string
	Err   error // nil for a pass
}

// A suite is one stage under test, and the scenes that it is shown.
type suite struct {
	Config
	depth             int // slices in each scene
	fresh, fitted     *Driver
	train, validation []wire.Example
	unseen            []wire.Example
	outputs           []wire.Result // for unseen, on one thread
}

// Run returns a verdict for each check that applies to the stage. If the stage
// cannot be set up or run at all, that verdict is the last.
func Run(ctx context.Context, plugin Plugin, info *protocol.StageInfo, config Config) []Verdict {
	s := &suite{Config: config, depth: 1}
	verdicts := []Verdict{{"description", s.description(ctx, plugin, info)}}
	if verdicts[0].Err != nil {
		return verdicts
	}
	verdicts = append(verdicts, s.runChecks(ctx)...)
	if s.outputs != nil && s.fresh.Traits.Volumes && ctx.Err() == nil {
		const slices = 3
		volumes := &suite{Config: s.Config, depth: slices, fresh: s.fresh}
		for _, verdict := range volumes.runChecks(ctx) {
			verdicts = append(verdicts, Verdict{"volumes: " + verdict.Check, verdict.Err})
		}
	}
	return verdicts
}

// runChecks fits the stage on scenes of the suite's depth, and checks it on others.
func (s *suite) runChecks(ctx context.Context) []Verdict {
	verdicts := []Verdict{{"shapes and values", s.firstRun(ctx)}}
	if verdicts[0].Err != nil {
		s.outputs = nil
		return verdicts
	}
	info, traits, givesField := s.fitted.Stage.Info, s.fitted.Traits, s.outputs[0].Output.Field != nil
	for _, check := range []struct {
		name    string
		applies bool
		run     func(context.Context) error
	}{
		{"odd sizes", true, s.oddSizes},
		{"determinism", true, s.determinism},
		{"restart", true, s.restart},
		{"reach", givesField && traits.Reach < raster.WholeImage, s.reach},
		{"reach along z", givesField && s.depth > 1 && traits.ReachZ < raster.WholeImage, s.reachZ},
		{"alignment", givesField && s.takesInputs() && traits.Align > 1 && traits.Reach < raster.WholeImage, s.alignment},
		{"selection", info.Selects, s.selection},
		{"gradients", info.Backward && traits.Form != protocol.Form_FORM_KERNEL, s.gradients},
		{"cancellation", s.depth == 1, s.cancellation},
	} {
		if check.applies && ctx.Err() == nil {
			verdicts = append(verdicts, Verdict{check.name, check.run(ctx)})
		}
	}
	return verdicts
}

// firstRun finds inputs that the stage takes, fits it, and runs it.
func (s *suite) firstRun(ctx context.Context) error {
	if s.Inputs != nil {
		return s.fitAndRun(ctx)
	}
	var refusals []error
	for _, choice := range []struct {
		name   string
		inputs func(Scene) []raster.Field
	}{
		{"an image", func(s Scene) []raster.Field { return []raster.Field{s.Image} }},
		{"a classifier's field", func(s Scene) []raster.Field { return []raster.Field{s.Scores} }},
		{"a classifier's field and an image", func(s Scene) []raster.Field { return []raster.Field{s.Scores, s.Image} }},
		{"an image and a classifier's field", func(s Scene) []raster.Field { return []raster.Field{s.Image, s.Scores} }},
	} {
		s.Inputs = choice.inputs
		err := s.fitAndRun(ctx)
		if refusal, ok := errors.AsType[remote.Refusal](err); !ok || strings.HasPrefix(string(refusal), "panic:") || !s.takesInputs() {
			return err
		}
		refusals = append(refusals, fmt.Errorf("given %s: %w", choice.name, err))
		if s.fresh.Traits.MaxInputs == 1 && len(refusals) == 2 {
			break
		}
	}
	return errors.Join(refusals...)
}

func (s *suite) fitAndRun(ctx context.Context) (err error) {
	s.train = []wire.Example{s.labelled(1, 48, 40), s.labelled(2, 40, 48), s.labelled(3, 48, 40), s.labelled(4, 45, 35)}
	s.validation = []wire.Example{s.labelled(5, 48, 40)}
	s.unseen = []wire.Example{s.example(6, 48, 40), s.example(7, 24, 32)}
	if s.kind() == protocol.Kind_KIND_GRAPH {
		s.unseen[1] = s.labelled(7, 24, 32)
	}
	s.fitted, err = s.fresh.Fit(ctx, s.train, s.validation)
	if err != nil {
		return err
	}
	s.outputs, err = s.forward(ctx, s.fitted, s.unseen...)
	if err != nil {
		return err
	}
	return s.checkMeaning(s.unseen, s.outputs)
}

func (s *suite) kind() protocol.Kind { return s.fresh.Stage.Info.Kind }

func (s *suite) takesInputs() bool {
	return !s.fresh.Traits.NoInputs && s.kind() != protocol.Kind_KIND_SOLVER
}

func (s *suite) needs(property sdk.Property) bool {
	return slices.Contains(s.fresh.Traits.Needs, string(property))
}

func (s *suite) forward(ctx context.Context, d *Driver, examples ...wire.Example) ([]wire.Result, error) {
	return d.Forward(ctx, remote.Request{Examples: examples, Want: s.want()})
}

// want is all that a solver offers.
func (s *suite) want() energy.Want {
	switch offers := s.fresh.Traits.Offers; {
	case slices.Contains(offers, string(sdk.EdgeMarginals)):
		return energy.WantEdgeMarginals
	case slices.Contains(offers, string(sdk.NodeMarginals)):
		return energy.WantNodeMarginals
	}
	return energy.WantLabels
}

// labelled is a scene as the stage would get it in training.
func (s *suite) labelled(seed uint64, width, height int) wire.Example {
	return s.labelledVolume(seed, width, height, s.depth)
}

func (s *suite) labelledVolume(seed uint64, width, height, depth int) wire.Example {
	scene := NewVolume(seed, width, height, depth, s.Classes)
	e := wire.Example{Name: fmt.Sprintf("synthetic-%d-%dx%d.png", seed, width, height), Seed: seed, Frame: scene.Mask.Frame, Mask: scene.Mask.Labels}
	if s.Files != nil {
		s.Files(e.Name, scene)
	}
	if s.takesInputs() {
		e.Inputs = s.Inputs(scene)
	}
	switch {
	case s.kind() < protocol.Kind_KIND_POTENTIAL:
	case s.needs(sdk.PartStates):
		e.Graph = scene.hierarchy(8)
	case s.needs(sdk.Forest):
		e.Graph = scene.tree(2)
	default:
		e.Graph = scene.Grid(2)
	}
	for _, accepted := range s.fresh.Traits.Accepts {
		if form := energy.Form(accepted); e.Graph != nil && form.Known() && (e.Graph.First == nil || !form.NeedsLabels()) {
			e.Terms = append(e.Terms, scene.term(e.Graph, form, rand.New(rand.NewPCG(seed, uint64(form)))))
		}
	}
	return e
}

// example is a scene as the stage would get it in prediction.
func (s *suite) example(seed uint64, width, height int) wire.Example {
	return unlabelled(s.labelled(seed, width, height))
}

func unlabelled(e wire.Example) wire.Example {
	e.Mask = nil
	if e.Graph != nil {
		e.Graph.Truth, e.Graph.Weights = nil, nil
	}
	return e
}
