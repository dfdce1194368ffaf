// Package train fits a pipeline's stages in turn, learns their parameters
// together, and calibrates the result.
package train

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/potts/potts/core/cache"
	"github.com/potts/potts/core/catalog"
	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/core/learn"
	"github.com/potts/potts/core/model"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/core/plan"
	"github.com/potts/potts/sdk/protocol"
)

// A Cache keeps the results of fits and of the learner.
type Cache interface {
	Get(cache.Key) ([]byte, bool)
	Put(cache.Key, []byte)
}

// A Spec says what to train.
type Spec struct {
	Pipeline *pipeline.Pipeline
	Data     *dataset.Dataset
	Cache    Cache // nil to compute everything
	// Earlier, if set, is the model that Pipeline comes from. Its levels and features stay as they are.
	Earlier *model.Model
	// ScoreOnFolds, if set, is given tiles of the training images whose labels are from a
	// model that never saw the pixels of their Truth. Each labelled pixel is in one Truth.
	// It is called from several goroutines at once.
	ScoreOnFolds func(infer.Tile) error
}

// A Trainer is a pipeline that has been checked against its plugins and a data
// set, and planned. Making one reads no image. It does not change, but an engine
// should train for one trainer at a time.
type Trainer struct {
	Spec
	Plan *plan.Plan

	engine    *exec.Engine
	instances []exec.Instance // not yet fitted
	learner   learn.Learner   // nil if the pipeline has none
	branches  []*Trainer
	keys      func() (plan.Keys, error)
}

// New checks that the stages fit together, and plans their training.
func New(ctx context.Context, engine *exec.Engine, spec Spec) (*Trainer, error) {
	if !dataset.AnyLabelled(spec.Data.Validation) {
		spec.Data = new(*spec.Data)
		spec.Data.Validation = nil // nothing could be learned on it
	}
	t := &Trainer{Spec: spec, engine: engine}
	var err error
	t.instances, err = engine.Bind(ctx, spec.Pipeline, dataset.ClassNames(spec.Data.Classes))
	if err != nil {
		return nil, err
	}
	if step := spec.Pipeline.Learner; step != nil {
		t.learner, err = learn.New(step.Use, step.Options)
		if err != nil {
			return nil, step.Errorf("%v", err)
		}
	}
	if err := t.check(ctx); err != nil {
		return nil, err
	}
	t.Plan = plan.New(t.facts())
	t.keys = sync.OnceValues(t.makeKeys)
	for _, branch := range spec.Pipeline.Branches {
		trainer, err := t.with(ctx, branch.Pipeline, t.Cache)
		if err != nil {
			return nil, err
		}
		t.branches = append(t.branches, trainer)
	}
	return t, nil
}

// with returns a trainer of another pipeline, without its branches, on the same data.
func (t *Trainer) with(ctx context.Context, p *pipeline.Pipeline, fits Cache) (*Trainer, error) {
	spec := t.Spec
	spec.Pipeline, spec.Cache = new(*p), fits
	spec.Pipeline.Branches = nil
	return New(ctx, t.engine, spec)
}

// check has each stage accept its options, and then sees that their traits suit each other.
func (t *Trainer) check(ctx context.Context) error {
	traits := map[string]*protocol.Traits{}
	if t.learner != nil {
		traits[t.Pipeline.Learner.Name] = &protocol.Traits{Needs: t.learner.Needs().Properties(t.throughSolver())}
	}
	var findings []error
	for i, in := range t.instances {
		parameters, err := startingParameters(in, nil)
		if err == nil {
			t.instances[i], err = in.Describe(ctx, in.Remote.With(parameters))
		}
		if refusal, ok := errors.AsType[*remote.Failure](err); ok {
			findings = append(findings, in.Step.Errorf("%s: %v", in.Step.Name, refusal))
		} else if err != nil {
			return err
		}
		traits[in.Step.Name] = t.instances[i].Traits
	}
	if findings != nil {
		return errors.Join(findings...)
	}
	return t.Pipeline.CheckFit(traits, len(t.Data.Classes), catalog.Installed{Host: t.engine.Host})
}

// throughSolver reports whether the learner's gradients pass through the solver's own steps.
func (t *Trainer) throughSolver() bool {
	return t.learner.Needs().ThroughSolver && slices.ContainsFunc(t.instances, func(in exec.Instance) bool {
		return in.Step.Kind == protocol.Kind_KIND_SOLVER && in.Plugin.Info.Backward
	})
}

func (t *Trainer) facts() plan.Facts {
	facts := plan.Facts{
		Pipeline: t.Pipeline, Steps: map[*pipeline.Step]plan.StepFacts{},
		Gradients:     t.learner != nil && t.learner.Needs().Gradients,
		HasValidation: len(t.Data.Validation) > 0, ScoreOnFolds: t.ScoreOnFolds != nil,
	}
	for _, in := range t.instances {
		step := plan.StepFacts{
			Fits: in.Plugin.Info.Fits, Backward: in.Plugin.Info.Backward,
			HasParameters: len(in.Remote.Parameters) > 0, TrainedElsewhere: in.Traits.TrainedElsewhere,
		}
		for i := range in.Remote.Parameters {
			step.FreeParameters = step.FreeParameters || isFree(in, i)
		}
		facts.Steps[in.Step] = step
	}
	return facts
}

func examplesOf(data *dataset.Dataset, split plan.Split) []*dataset.Example {
	if split == plan.Validation {
		return data.Validation
	}
	return data.Train
}

// A Task is one line of a plan, for users.
type Task struct {
	Name, Kind, Use string
	Plugin          string // its path
	Work            string // what training does for it
	Cached          bool
}

// Tasks describes the plan, and says which of its results the cache already has.
func (t *Trainer) Tasks() ([]Task, error) {
	keys, err := t.keys()
	if err != nil {
		return nil, err
	}
	tasks := t.branchTasks()
	for _, in := range t.instances {
		step, role := in.Step, t.Plan.Role(in.Step)
		task := Task{
			Name: step.Name, Kind: step.Kind.Word(), Use: step.Use, Plugin: in.Plugin.Plugin.Path,
			Work: t.Plan.Work(step, len(examplesOf(t.Data, role.Split))), Cached: in.Plugin.Info.Fits,
		}
		if step.Optional {
			task.Work += "; kept if it pays"
		}
		for fold := plan.NoFold; task.Cached && fold < role.Folds; fold++ {
			_, task.Cached = t.recall(keys.Fit(step, fold))
		}
		tasks = append(tasks, task)
	}
	if step := t.Pipeline.Learner; step != nil {
		task := Task{Name: exec.Learning, Kind: step.Kind.Word(), Use: step.Use, Work: "has no free parameter to learn"}
		if t.Plan.Learns() {
			task.Work = "learns on " + t.Plan.LearnerSplit().String()
			_, task.Cached = t.recall(keys.Learner)
		}
		tasks = append(tasks, task)
	}
	return tasks, nil
}

func (t *Trainer) branchTasks() (tasks []Task) {
	add := func(name, work string) { tasks = append(tasks, Task{Name: name, Kind: "branch", Work: work}) }
	for _, r := range t.trialOnMasks().rivals {
		outcome := "as well"
		if r.start < 0 {
			outcome = "better"
		}
		add(r.name, "taken if a short trial shows that it does "+outcome)
	}
	scribbled := t.trialOnScribbles()
	if scribbled.usual != t {
		add(pipeline.ForScribbles, "taken if the labels are scribbles")
	}
	for _, r := range scribbled.rivals {
		add(r.name, "taken instead if a short trial shows that it does better")
	}
	return tasks
}
