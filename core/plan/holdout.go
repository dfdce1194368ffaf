package plan

import (
	"cmp"
	"slices"

	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/sdk/protocol"
)

// A classifier is overconfident on the images that it was fitted on. So whatever
// is trained on a frozen classifier's outputs must see held-out ones. The table
// below chooses its split. Each frozen classifier beneath it that was fitted on
// that same split then gets folds.

// A situation is what matters about a step, or the learner, that is about to be trained.
type situation struct {
	frozen        []frozenClassifier // beneath it
	hasValidation bool
	// movesClassifier is set if it is a classifier that the learner changes, or the learner of one.
	movesClassifier bool
}

// A frozenClassifier is one whose output the learner cannot change.
type frozenClassifier struct {
	split            Split
	asksForFolds     bool
	trainedElsewhere bool
}

// holdOutTable is read from the top, and the first row that applies decides.
var holdOutTable = []struct {
	name    string
	applies func(situation) bool
	split   Split
}{
	{"no frozen classifier is beneath it", func(s situation) bool { return len(s.frozen) == 0 }, Train},
	{"there is no validation split", func(s situation) bool { return !s.hasValidation }, Train},
	{"it trains a classifier jointly, which needs the larger split, and all beneath it can be folded", func(s situation) bool {
		return s.movesClassifier && !slices.ContainsFunc(s.frozen, func(c frozenClassifier) bool { return c.trainedElsewhere })
	}, Train},
	{"all beneath it are fitted on the training split and ask for folds", func(s situation) bool {
		return !slices.ContainsFunc(s.frozen, func(c frozenClassifier) bool { return !c.asksForFolds || c.split != Train })
	}, Train},
	{"otherwise", func(situation) bool { return true }, Validation},
}

// row is the place of the table's row that decides.
func (s situation) row() int {
	row := 0
	for !holdOutTable[row].applies(s) {
		row++
	}
	return row
}

// DefaultFolds is the number of folds unless a classifier asks for another.
const DefaultFolds = 3

func (p *Plan) chooseHoldOuts() {
	steps := p.facts.Pipeline.Steps
	for _, step := range steps {
		role, beneath := p.roles[step], p.upstream(step)
		role.Split = p.splitAbove(beneath, p.isJointClassifier(step))
		p.roles[step] = role
		if p.facts.Steps[step].Fits {
			p.giveFolds(beneath, role.Split)
		}
	}
	if p.Learns() {
		beneath := p.upstream(p.facts.Pipeline.Output())
		p.learnerSplit = p.splitAbove(beneath, slices.ContainsFunc(beneath, p.isJointClassifier))
		p.giveFolds(beneath, p.learnerSplit)
	}
	if p.facts.ScoreOnFolds && !p.LearnsClassifier() {
		p.giveFolds(steps, Train)
	}
}

func (p *Plan) splitAbove(beneath []*pipeline.Step, movesClassifier bool) Split {
	s := situation{hasValidation: p.facts.HasValidation, movesClassifier: movesClassifier}
	for _, step := range beneath {
		if p.isFrozenClassifier(step) {
			s.frozen = append(s.frozen, frozenClassifier{p.roles[step].Split, step.Folds > 0, p.facts.Steps[step].TrainedElsewhere})
		}
	}
	return holdOutTable[s.row()].split
}

// giveFolds gives folds to the frozen classifiers among the steps that are fitted on a split.
func (p *Plan) giveFolds(steps []*pipeline.Step, split Split) {
	for _, step := range steps {
		facts, role := p.facts.Steps[step], p.roles[step]
		if p.isFrozenClassifier(step) && facts.Fits && !facts.TrainedElsewhere && role.Split == split {
			role.Folds = cmp.Or(step.Folds, DefaultFolds)
			p.roles[step] = role
		}
	}
}

func (p *Plan) isFrozenClassifier(step *pipeline.Step) bool {
	return step.Kind == protocol.Kind_KIND_CLASSIFIER && !p.varies(step)
}

func (p *Plan) isJointClassifier(step *pipeline.Step) bool {
	return step.Kind == protocol.Kind_KIND_CLASSIFIER && p.roles[step].Joint
}

// HasSeen reports whether some classifier's outputs on a split are not held out.
func (p *Plan) HasSeen(split Split) bool {
	return slices.ContainsFunc(p.facts.Pipeline.OfKind(protocol.Kind_KIND_CLASSIFIER), func(step *pipeline.Step) bool {
		role := p.roles[step]
		return p.facts.Steps[step].Fits && role.Split == split && role.Folds == 0
	})
}

// HasFolds reports whether any classifier has folds.
func (p *Plan) HasFolds() bool {
	return slices.ContainsFunc(p.facts.Pipeline.Steps, func(step *pipeline.Step) bool { return p.roles[step].Folds > 0 })
}
