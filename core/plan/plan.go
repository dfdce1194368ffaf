// Package plan decides how a pipeline is trained and how images are cut: what is
// fitted on which split, what is held out, the cache's keys, and the tiles.
//
// It reads no file and calls no plugin, and nothing that it returns changes afterwards.
package plan

import (
	"fmt"
	"slices"

	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/sdk/protocol"
)

// Facts are all that a plan is made from.
type Facts struct {
	Pipeline *pipeline.Pipeline
	Steps    map[*pipeline.Step]StepFacts
	// Gradients is set if the pipeline's learner needs them.
	Gradients bool
	// HasValidation is set if the validation split has labels.
	HasValidation bool
	// ScoreOnFolds asks for held-out outputs of the whole pipeline on the training split.
	ScoreOnFolds bool
}

// StepFacts are what a step's plugin says of it.
type StepFacts struct {
	Fits, Backward   bool
	HasParameters    bool
	FreeParameters   bool // the pipeline leaves some to the learner
	TrainedElsewhere bool
}

// A Split is the images that something is trained on.
type Split int

// The test split trains nothing.
const (
	Train Split = iota
	Validation
)

func (s Split) String() string { return [...]string{"train", "validation"}[s] }

// A Role is a step's part in training.
type Role struct {
	Split Split
	// Folds is how often it is fitted again with a part of its split held out.
	Folds int
	// Joint is set if the learner sets some of its parameters.
	Joint bool
	// FrozenBy is the step without Backward that keeps the learner's gradient from it, if any.
	FrozenBy *pipeline.Step
}

// A Plan says what is fitted on what.
type Plan struct {
	facts        Facts
	roles        map[*pipeline.Step]Role
	learnerSplit Split
}

// New plans the training of a pipeline.
func New(facts Facts) *Plan {
	p := &Plan{facts: facts, roles: map[*pipeline.Step]Role{}}
	if facts.Pipeline.Learner != nil {
		p.chooseJoint()
	}
	p.chooseHoldOuts()
	return p
}

// Role returns a step's part in training.
func (p *Plan) Role(step *pipeline.Step) Role { return p.roles[step] }

// Learns reports whether the learner has any parameter to set.
func (p *Plan) Learns() bool { return p.varies(p.facts.Pipeline.Output()) }

// LearnerSplit is the split that the learner trains on.
func (p *Plan) LearnerSplit() Split { return p.learnerSplit }

// LearnsClassifier reports whether the learner changes the output of some classifier.
func (p *Plan) LearnsClassifier() bool {
	return slices.ContainsFunc(p.facts.Pipeline.OfKind(protocol.Kind_KIND_CLASSIFIER), p.varies)
}

func (p *Plan) upstream(step *pipeline.Step) []*pipeline.Step {
	return Upstream(p.facts.Pipeline, step)
}

// varies reports whether the learner sets the parameters of the step, or of one that it reads.
func (p *Plan) varies(step *pipeline.Step) bool {
	return slices.ContainsFunc(append(p.upstream(step), step), func(s *pipeline.Step) bool { return p.roles[s].Joint })
}

// chooseJoint marks the steps whose parameters the learner sets. A step without
// Backward stays as it was fitted, and so does all that it reads.
func (p *Plan) chooseJoint() {
	for _, step := range p.facts.Pipeline.Steps {
		if !p.facts.Gradients || p.facts.Steps[step].Backward || step.Kind == protocol.Kind_KIND_SOLVER {
			continue
		}
		for _, frozen := range append(p.upstream(step), step) {
			if p.roles[frozen].FrozenBy == nil {
				p.roles[frozen] = Role{FrozenBy: step}
			}
		}
	}
	for _, step := range p.upstream(p.facts.Pipeline.Output()) {
		role := p.roles[step]
		reached := step.Kind == protocol.Kind_KIND_POTENTIAL
		if p.facts.Gradients {
			reached = role.FrozenBy == nil
		}
		role.Joint = reached && p.facts.Steps[step].FreeParameters
		p.roles[step] = role
	}
}

// TrainedOnValidation names the steps, and the learner, that the validation split trains.
func (p *Plan) TrainedOnValidation() (names []string) {
	for _, step := range p.facts.Pipeline.Steps {
		if p.facts.Steps[step].Fits && p.roles[step].Split == Validation {
			names = append(names, step.Name)
		}
	}
	if p.Learns() && p.learnerSplit == Validation {
		names = append(names, p.facts.Pipeline.Learner.Name)
	}
	return names
}

// Work says in words what training does for a step, whose split has so many images.
func (p *Plan) Work(step *pipeline.Step, images int) string {
	facts, role := p.facts.Steps[step], p.roles[step]
	work := "nothing to fit"
	if facts.Fits {
		work = "fit on " + role.Split.String()
	}
	if role.Folds > 0 {
		unit := "parts of images"
		if FoldsByImage(images, role.Folds) {
			unit = "images"
		}
		work += fmt.Sprintf(", and on %d folds of %s", role.Folds, unit)
	}
	switch {
	case role.Joint && facts.Fits:
		work += ", then learned jointly"
	case role.Joint:
		work = "learned jointly"
	case role.FrozenBy == step && facts.HasParameters:
		work += "; frozen, as it has no Backward"
	case role.FrozenBy != nil && facts.HasParameters:
		work += fmt.Sprintf("; frozen, as %s has no Backward", role.FrozenBy.Name)
	}
	return work
}
