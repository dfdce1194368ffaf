package train

import (
	"context"
	"fmt"
	"iter"
	"runtime/debug"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/potts/potts/core/cache"
	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/core/plan"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/protocol/wire"
)

// fit fits a step on its split, and again without each fold. pending are the steps not yet fitted, this one included.
func (s *session) fit(ctx context.Context, in exec.Instance, pending []exec.Instance) (exec.Fitted, error) {
	if s.keepsEarlier(in.Step) {
		return s.restore(ctx, in)
	}
	role := s.Plan.Role(in.Step)
	fitted := exec.Fitted{Joint: role.Joint}
	if in.Step.Kind == protocol.Kind_KIND_GRAPH {
		fitted.Truth = s.masks(s.hidden)
	}
	in.Key = s.keys.Own(in.Step)
	shapes := wire.SendShapes(s.program.Sources(in.Step, exec.Variant{}).Shapes())
	in.Remote = in.Remote.WithSetup(shapes, nil)
	if !in.Plugin.Info.Fits {
		ready, err := s.states.Add(ctx, in)
		fitted.Instance = ready
		return fitted, err
	}
	in, err := in.Describe(ctx, in.Remote)
	if err != nil {
		return fitted, err
	}

	if in.Traits.Unsupervised { // it may want labels after all, once it knows how many there are
		counts, err := s.classCounts(role.Split)
		if err != nil {
			return fitted, err
		}
		informed, err := in.Describe(ctx, in.Remote.WithSetup(shapes, &protocol.Data{Train: counts}))
		if err != nil {
			return fitted, err
		}
		in.Traits = informed.Traits
	}
	s.keep.Wanted = s.readLater(in.Step, pending)
	fitted.Instance, err = s.fitOnce(ctx, in, folding{}, plan.NoFold)
	if err != nil || role.Folds == 0 {
		return fitted, err
	}
	dealt, err := deal(examplesOf(s.data, role.Split), role.Folds, len(s.data.Classes), s.masks(s.hidden))
	if err != nil || dealt.folds.Undivided {
		return fitted, err
	}
	fitted.HeldOut = dealt
	// Folds take the options that the whole split gave, so that their outputs have its shape.
	in.Remote = remote.NewStage(in.Plugin.Info, fitted.Remote.Options, in.Remote.Classes, in.Remote.Parameters).WithSetup(shapes, nil)
	for fold := range role.Folds {
		without, err := s.fitOnce(ctx, in, dealt, fold)
		if err != nil {
			return fitted, fmt.Errorf("with fold %d of %d held out: %w", fold+1, role.Folds, err)
		}
		fitted.Folds = append(fitted.Folds, without)
	}
	return fitted, nil
}

// readLater lists the nodes that passes for the pending steps will compute.
func (s *session) readLater(current *pipeline.Step, pending []exec.Instance) map[cache.Key]exec.Interest {
	wanted := map[cache.Key]exec.Interest{}
	for _, in := range pending {
		for _, input := range plan.Inputs(s.Pipeline, in.Step) {
			n := s.program.Output(input, exec.Variant{Truth: current.Kind == protocol.Kind_KIND_POTENTIAL})
			if n == nil {
				continue // it is pending itself
			}
			// Samples of a stage that selects cells are computed afresh from its inputs.
			sampled := exec.Gatherer{Fields: []*exec.Node{n}, On: n.Shape().Field().Lattice}
			for _, read := range append(sampled.Targets(), n) {
				wanted[read.Key()] = exec.Again
			}
		}
	}
	return wanted
}

// fitOnce fits an instance with one fold, or [plan.NoFold], held out.
func (s *session) fitOnce(ctx context.Context, in exec.Instance, dealt folding, fold int) (exec.Instance, error) {
	keys := []cache.Key{s.keys.Fit(in.Step, fold)}
	if in.Traits.Unsupervised {
		keys = append(keys, s.unsupervisedKey(in))
	}
	found, err := s.cached(in.Step.Name, keys, func() (outcome, error) { return s.callFit(ctx, in, dealt, fold) })
	if err != nil {
		return in, err
	}
	if fold == plan.NoFold {
		s.record.Curves = append(s.record.Curves, found.Curves...)
	}
	parameters, err := startingParameters(in, found.Parameters)
	if err != nil {
		return in, err
	}
	if len(found.State) > exec.OrdinaryStates {
		defer debug.FreeOSMemory() // its copies on the way to and from the cache
	}
	in.Remote = in.Remote.With(parameters)
	in.Key = cache.KeyOf(string(in.Key), found.Options, fmt.Sprint(xxh3.Hash128(found.State), found.Parameters))
	return s.states.Load(ctx, in, found.Options, found.State)
}

// unsupervisedKey names a Fit that ignores labels by the content of its inputs. It so
// stays the same when labels change, if the steps before it come out as they did.
func (s *session) unsupervisedKey(in exec.Instance) cache.Key {
	parts := []string{string(in.Key), string(s.imagesKey), s.Plan.Role(in.Step).Split.String(), fmt.Sprint(s.storedView(in.Step))}
	for _, n := range s.program.Sources(in.Step, exec.Variant{Truth: true}).Nodes() {
		if !n.IsFeature() {
			return s.keys.Fit(in.Step, plan.NoFold)
		}
		parts = append(parts, string(n.Key()))
	}
	return cache.KeyOf(parts...)
}

// storedView reports whether something that a step reads would not turn or scale with the image.
func (s *session) storedView(step *pipeline.Step) bool {
	return slices.ContainsFunc(plan.Upstream(s.Pipeline, step), func(read *pipeline.Step) bool { return s.program.Step(read).Traits.StoredView })
}

func (s *session) callFit(ctx context.Context, in exec.Instance, dealt folding, fold int) (found outcome, err error) {
	name := in.Step.Name
	task := "fitting " + name
	if fold != plan.NoFold {
		task += fmt.Sprintf(", fold %d", fold+1)
	}
	feeder := s.newFeeder(s.Plan.Role(in.Step).Split, dealt, fold, s.newSource(in, task))
	feeder.Seed, feeder.StoredView, feeder.Unsupervised = exec.Seed(s.Pipeline, name), s.storedView(in.Step), in.Traits.Unsupervised
	hidden, err := s.hiddenFrom(in.Step)
	if err != nil {
		return found, err
	}
	if hidden.Len() > 0 {
		train := feeder.Train.(source)
		train.mask = withoutClasses(train.mask, hidden)
		feeder.Train, feeder.Counts = train, nil
	}
	profile, err := feeder.Profile()
	if err != nil {
		return found, err
	}
	profile.Effort = s.Pipeline.Effort
	if err := s.holdForFit(ctx, in, profile); err != nil {
		return found, err
	}
	training := remote.Training{
		Data: profile, Threads: s.engine.Threads,
		Pass: func(pull *protocol.Pull) iter.Seq2[remote.Batch, error] { return feeder.Pass(ctx, pull) },
		Progress: func(step *protocol.Progress) {
			if step.Curve != "" {
				found.Curves = addPoint(found.Curves, name, step.Curve, step.Value)
			} else if step.Done < step.Total {
				s.engine.Report(task, int(step.Done), int(step.Total))
			}
		},
	}
	defer s.engine.Report(task, 1, 1)
	err = in.Call(ctx, func(ctx context.Context, conn *remote.Conn) error {
		found.Curves = nil // a restarted plugin records them again
		fitted, timing, err := conn.Fit(ctx, in.Remote, training)
		s.program.Clock.Add(name, timing)
		if err == nil {
			found.Fitted = *fitted
		}
		return err
	})
	return found, err
}
