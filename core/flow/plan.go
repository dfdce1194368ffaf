package flow

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/potts/potts/core/cache"
	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/host/remote"
	"github.com/potts/potts/core/learn"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/protocol"
)

// A Plan is a checked pipeline and a data set, with what is to be fitted on
// what. Making one reads no image.
type Plan struct {
	*Flow
	data  *dataset.Dataset
	cache *cache.Cache

	learner     learn.Learner // nil if there is nothing to learn jointly
	learnerPool pool

	specimen *batch // see [Plan.probe]
	keys     keys
	counted  map[censusKey][]int
	record   Record
}

// A pool is the split that something is trained on.
type pool int

const (
	trainPool pool = iota
	validationPool
)

func (p pool) String() string { return [...]string{"train", "validation"}[p] }

func (p *Plan) examples(from pool) []*dataset.Example {
	if from == validationPool {
		return p.data.Validation
	}
	return p.data.Train
}

// role is a stage's part in training.
type role struct {
	joint     bool   // the learner sets some of its parameters
	frozenBy  *stage // why the learner's gradient cannot reach it
	pool      pool
	partition partition // has folds if something is learned on its outputs for its own pool
}

// NewPlan checks that the stages fit together and plans their training. store may be nil.
func NewPlan(ctx context.Context, config Config, p *pipeline.Pipeline, data *dataset.Dataset, store *cache.Cache) (*Plan, error) {
	f, err := bind(ctx, config, p, dataset.ClassNames(data.Classes))
	if err != nil {
		return nil, err
	}
	if !dataset.AnyLabelled(data.Validation) {
		data = new(*data)
		data.Validation = nil // nothing could be learned on it
	}
	plan := &Plan{Flow: f, data: data, cache: store, counted: map[censusKey][]int{}}
	if p.Learner != nil {
		if plan.learner, err = learn.New(p.Learner.Use, p.Learner.Options); err != nil {
			return nil, p.Learner.Errorf("%v", err)
		}
	}
	if err := plan.check(ctx); err != nil {
		return nil, err
	}
	if plan.learner != nil {
		plan.chooseJoint()
	}
	plan.choosePools()
	return plan, nil
}

func (p *Plan) check(ctx context.Context) error {
	traits := map[string]*protocol.Traits{}
	if p.learner != nil {
		needs := p.learner.Needs().Solver
		if p.learner.Needs().Gradients {
			needs = append(needs, string(sdk.Differentiable))
		}
		traits[p.pipeline.Learner.Name] = &protocol.Traits{Needs: needs}
	}
	var findings []error
	for _, s := range p.stages {
		parameters, err := s.parameters(nil)
		if err == nil {
			s.fitted, err = s.describe(ctx, s.remote.With(parameters))
		}
		if refusal, ok := errors.AsType[*remote.Failure](err); ok {
			findings = append(findings, s.Errorf("%s: %v", s.Name, refusal))
		} else if err != nil {
			return err
		}
		traits[s.Name] = s.traits
	}
	if findings != nil {
		return errors.Join(findings...)
	}
	return p.pipeline.CheckFit(traits, len(p.classes), Catalog{p.Host})
}

// chooseJoint marks the stages whose parameters the learner sets. A stage
// without Backward stays as it was fitted, and so does all that it reads.
func (p *Plan) chooseJoint() {
	gradients := p.learner.Needs().Gradients
	for _, s := range p.stages {
		if gradients && !s.plugin.Info.Backward && s.Kind != protocol.Kind_KIND_SOLVER {
			for _, frozen := range append(s.upstream(), s) {
				if frozen.frozenBy == nil {
					frozen.frozenBy = s
				}
			}
		}
	}
	for _, s := range p.output().upstream() {
		reached := s.frozenBy == nil && gradients || s.Kind == protocol.Kind_KIND_POTENTIAL && !gradients
		s.joint = reached && slices.ContainsFunc(upTo(len(s.remote.Parameters)), s.free)
	}
	if !slices.ContainsFunc(p.stages, func(s *stage) bool { return s.joint }) {
		p.learner = nil
	}
}

// choosePools keeps everything from being trained on a frozen classifier's
// outputs for the images that the classifier was fitted on, where it is
// overconfident. It uses the validation split if it can, and otherwise folds.
func (p *Plan) choosePools() {
	for _, s := range p.stages {
		s.pool = p.poolAbove(s.upstream())
		if s.joint && s.Kind == protocol.Kind_KIND_CLASSIFIER && !slices.ContainsFunc(s.upstream(), heldOutElsewhere) {
			s.pool = trainPool
		}
		if s.plugin.Info.Fits {
			p.holdOut(s.upstream(), s.pool)
		}
	}
	if p.learner == nil {
		return
	}
	beneath := p.output().upstream()
	p.learnerPool = p.poolAbove(beneath)
	for _, s := range beneath {
		if s.joint && s.Kind == protocol.Kind_KIND_CLASSIFIER && !slices.ContainsFunc(beneath, heldOutElsewhere) {
			p.learnerPool = trainPool
		}
	}
	p.holdOut(beneath, p.learnerPool)
}

// frozenClassifier is true of a classifier whose output the learner cannot change.
func frozenClassifier(s *stage) bool { return s.Kind == protocol.Kind_KIND_CLASSIFIER && !s.varies() }

// varies reports whether the learner sets the parameters of the stage, or of one that it reads.
func (s *stage) varies() bool {
	return s.joint || slices.ContainsFunc(s.upstream(), func(u *stage) bool { return u.joint })
}

// heldOutElsewhere is true of a classifier that was trained outside potts, and
// so cannot be folded: only its validation outputs can be trusted.
func heldOutElsewhere(s *stage) bool { return frozenClassifier(s) && s.traits.TrainedElsewhere }

func (p *Plan) poolAbove(beneath []*stage) pool {
	for _, s := range beneath {
		if frozenClassifier(s) && len(p.data.Validation) > 0 && (s.Folds == 0 || s.pool == validationPool) {
			return validationPool
		}
	}
	return trainPool
}

// holdOut gives folds to the frozen classifiers that are fitted on the pool.
func (p *Plan) holdOut(beneath []*stage, used pool) {
	for _, s := range beneath {
		if frozenClassifier(s) && s.plugin.Info.Fits && !heldOutElsewhere(s) && s.pool == used && s.partition.folds == 0 {
			s.partition = newPartition(p.examples(used), s.Folds)
		}
	}
}

// TrainedOnValidation names the stages, and the learner, that the validation split trains.
func (p *Plan) TrainedOnValidation() (names []string) {
	for _, s := range p.stages {
		if s.plugin.Info.Fits && s.pool == validationPool {
			names = append(names, s.Name)
		}
	}
	if p.learner != nil && p.learnerPool == validationPool {
		names = append(names, learning)
	}
	return names
}

// A Task is one line of a plan, for users.
type Task struct {
	Name, Kind, Use string
	Plugin          string // its path
	Work            string // what training does for it
	Cached          bool
}

// Tasks describes the plan, and says which of its results the cache already has.
func (p *Plan) Tasks() ([]Task, error) {
	if err := p.makeKeys(); err != nil {
		return nil, err
	}
	var tasks []Task
	for _, s := range p.stages {
		task := Task{Name: s.Name, Kind: s.Kind.Word(), Use: s.Use, Plugin: s.plugin.Plugin.Path, Work: p.work(s), Cached: s.plugin.Info.Fits}
		for fold := wholePool; task.Cached && fold < s.partition.folds; fold++ {
			_, task.Cached = p.cache.Get(p.keys.fit(s, fold))
		}
		tasks = append(tasks, task)
	}
	if step := p.pipeline.Learner; step != nil {
		task := Task{Name: "learner", Kind: "learner", Use: step.Use, Work: "has no free parameter to learn"}
		if p.learner != nil {
			task.Work = "learns on " + p.learnerPool.String()
			_, task.Cached = p.cache.Get(p.keys.learner)
		}
		tasks = append(tasks, task)
	}
	return tasks, nil
}

func (p *Plan) work(s *stage) string {
	work := "nothing to fit"
	if s.plugin.Info.Fits {
		work = "fit on " + s.pool.String()
	}
	if s.partition.folds > 0 {
		work += ", and on " + s.partition.String()
	}
	switch {
	case s.joint && s.plugin.Info.Fits:
		work += ", then learned jointly"
	case s.joint:
		work = "learned jointly"
	case s.frozenBy == s && len(s.remote.Parameters) > 0:
		work += "; frozen, as it has no Backward"
	case s.frozenBy != nil && len(s.remote.Parameters) > 0:
		work += fmt.Sprintf("; frozen, as %s has no Backward", s.frozenBy.Name)
	}
	return work
}
