// Package pipeline reads pipeline files and checks them against the installed stages.
//
// [Load] gives a [Source]: the file as written, with the command line's overrides.
// [Source.Resolve] turns that into a [Pipeline], in which nothing is left implicit.
// [Pipeline.CheckFit] then asks whether the stages suit each other. Each step reports
// all that it finds at once, with the place where it was written.
package pipeline

import (
	"slices"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/score"
	"github.com/potts/potts/internal/yamlfile"
	"github.com/potts/potts/sdk/protocol"
)

// Image is the name of the input that every pipeline has.
const Image = "image"

// A Catalog knows the installed stages, learners included.
type Catalog interface {
	// Info's error suggests a stage that exists.
	Info(kind protocol.Kind, name string) (*protocol.StageInfo, error)
	Infos() []*protocol.StageInfo
}

// A Pipeline is a resolved pipeline. Its JSON form, which a model file stores,
// leaves out the plugin folders, so that a model never names a program to run.
type Pipeline struct {
	Name    string        `json:"name"`
	Data    string        `json:"-"` // an absolute path, or empty
	Seed    uint64        `json:"seed"`
	Plugins []string      `json:"-"` // absolute paths
	Score   score.Options `json:"score"`
	Refit   bool          `json:"refit,omitempty"` // train the final model on all labelled images
	// OwnSplitSeed is nil if Seed decides the splits too, as it does in older models.
	OwnSplitSeed *uint64         `json:"split_seed,omitempty"`
	Resplit      dataset.Resplit `json:"resplit,omitzero"`
	// Effort is how much work training does.
	Effort protocol.Effort `json:"effort,omitempty"`
	// Steps come after their inputs: the fields, then the graph, the potentials
	// and the solver. The last is the output, and depends on all the others.
	Steps   []*Step `json:"steps"`
	Learner *Step   `json:"learner,omitempty"`
	// Branches are tried in order. A trained model has none.
	Branches []Branch `json:"-"`
}

// A Step is one use of a stage.
type Step struct {
	Name  string              `json:"name"` // "graph", "solver" and "learner" for those
	Kind  protocol.Kind       `json:"kind"`
	Use   string              `json:"use"`
	Info  *protocol.StageInfo `json:"-"`
	In    []string            `json:"in,omitempty"`    // fields: [Image], features or classifiers
	Start string              `json:"start,omitempty"` // the classifier that a solver starts from
	Folds int                 `json:"folds,omitempty"` // 2 or more asks a classifier for out-of-fold outputs
	// Optional keeps a potential or the solver only if it pays on held-out pixels. In a trained model that is settled.
	Optional bool `json:"-"`
	// Options is a JSON object with every default filled in, and without the options
	// that Fit derives. It holds a file's content in base64, and a folder's absolute path.
	Options string           `json:"options"`
	Params  map[string]Param `json:"params,omitempty"`

	yamlfile.Place `json:"-"`
	files          map[string][]string // the paths behind options that are files
}

// A Param is what a pipeline says of one learnable parameter.
type Param struct {
	// Start replaces the value that the stage declares or fits. One number stands for every element of a list.
	Start []float64 `json:"start,omitempty"`
	Fixed bool      `json:"fixed,omitempty"`
	// Min and Max narrow the declared bounds.
	Min *float64 `json:"min,omitempty"`
	Max *float64 `json:"max,omitempty"`
}

// Output is the step that labels the pixels: the solver, or else a classifier.
func (p *Pipeline) Output() *Step { return p.Steps[len(p.Steps)-1] }

// Step returns the step of that name, or nil.
func (p *Pipeline) Step(name string) *Step {
	if i := slices.IndexFunc(p.Steps, func(s *Step) bool { return s.Name == name }); i >= 0 {
		return p.Steps[i]
	}
	return nil
}

// OfKind returns the steps of one kind, in order. The learner counts as one.
func (p *Pipeline) OfKind(kind protocol.Kind) []*Step {
	return slices.DeleteFunc(p.withLearner(), func(s *Step) bool { return s.Kind != kind })
}

func (p *Pipeline) withLearner() []*Step {
	if p.Learner == nil {
		return slices.Clone(p.Steps)
	}
	return slices.Concat(p.Steps, []*Step{p.Learner})
}

// A Section is a top-level key that holds stages.
type Section struct {
	Key   string
	Kind  protocol.Kind
	Named bool // it maps names to stages, rather than being one
}

// Sections are in the order in which a pipeline is written and run.
var Sections = []Section{
	{"features", protocol.Kind_KIND_FEATURES, true},
	{"classifiers", protocol.Kind_KIND_CLASSIFIER, true},
	{"graph", protocol.Kind_KIND_GRAPH, false},
	{"potentials", protocol.Kind_KIND_POTENTIAL, true},
	{"solver", protocol.Kind_KIND_SOLVER, false},
	{"learner", protocol.Kind_KIND_LEARNER, false},
}

var topKeys = []string{
	"version", "data", "seed", "split_seed", "folds", "fold", "tuning", "plugins", "score", "refit", "effort", "output", "branches",
	"features", "classifiers", "graph", "potentials", "solver", "learner",
}

// Path is where the step stands in a file, as --set spells it.
func (s *Step) Path() string {
	for _, section := range Sections {
		if section.Kind == s.Kind && section.Named {
			return section.Key + "." + s.Name
		}
	}
	return s.Name
}

func isField(kind protocol.Kind) bool {
	return kind == protocol.Kind_KIND_FEATURES || kind == protocol.Kind_KIND_CLASSIFIER
}

func takesInputs(kind protocol.Kind) bool {
	return kind != protocol.Kind_KIND_SOLVER && kind != protocol.Kind_KIND_LEARNER
}
