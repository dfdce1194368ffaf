package paint

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/potts/potts"
	"github.com/potts/potts/internal/filekind"
	"github.com/potts/potts/sdk/protocol"
)

// A recipe is the pipeline that the user has chosen, with changes as --set takes them. It is copied to be changed.
type recipe struct {
	name string
	sets []string
}

func (r *recipe) title() string { return filepath.Base(r.name) }

// with adds a change, and drops the earlier ones that it replaces.
func (r *recipe) with(path, value string) *recipe {
	next := r.without(path)
	next.sets = append(next.sets, path+"="+value)
	return next
}

func (r *recipe) without(path string) *recipe {
	return &recipe{r.name, slices.DeleteFunc(slices.Clone(r.sets), func(set string) bool {
		return strings.HasPrefix(set, path+"=") || strings.HasPrefix(set, path+".")
	})}
}

// An amendment is a change that the page asks for. The page cannot send
// YAML or a path, so it cannot make the server read a file or run a program of its choice.
type amendment struct {
	// Pipeline chooses one of those on offer, with no changes.
	Pipeline string `json:"pipeline"`
	// Smooth adds a random field to a pipeline that has none.
	Smooth bool `json:"smooth"`
	// Step is a potential. It gets another stage, or else its parameter is fixed at Value, or is freed if there is none.
	Step      string   `json:"step"`
	Use       string   `json:"use"`
	Parameter string   `json:"parameter"`
	Value     *float64 `json:"value"`
}

func (p *Painter) amend(a amendment) (err error) {
	offered := p.pipelines()
	p.board.update(func(s *state) {
		next := &recipe{name: a.Pipeline}
		switch {
		case a.Pipeline == "" && s.setup != nil:
			next, err = s.setup.amended(s.recipe, a)
		case !slices.Contains(offered, a.Pipeline):
			err = refusal("the pipeline %q is not on offer; name it with --pipeline", a.Pipeline)
		}
		if err == nil {
			s.recipe = next
		}
	})
	return err
}

func (s *setup) amended(r *recipe, a amendment) (*recipe, error) {
	if a.Smooth && s.canSmooth() {
		output := s.steps[len(s.steps)-1].Name
		return r.with("graph", "{use: grid, cell: 2}").
			with("potentials", fmt.Sprintf("{evidence: {use: evidence, in: %s}, smooth: {use: contrast}}", output)).
			with("solver", "{use: meanfield}"), nil
	}
	at := slices.IndexFunc(s.steps, func(step *potts.Step) bool { return step.Name == a.Step && step.Kind == protocol.Kind_KIND_POTENTIAL })
	if at < 0 {
		return nil, refusal("the pipeline has no potential %q", a.Step)
	}
	step := s.steps[at]
	// Strokes cannot show that an optional step pays, so it would be dropped, and the change with it.
	for _, needed := range []*potts.Step{step, s.steps[len(s.steps)-1]} {
		if needed.Optional {
			r = r.with(needed.Path()+".optional", "false")
		}
	}
	parameter := step.Path() + ".params." + a.Parameter
	switch known := slices.ContainsFunc(step.Info.Parameters, func(p *protocol.Parameter) bool { return p.Name == a.Parameter }); {
	case known && a.Value == nil:
		return r.without(parameter), nil
	case known:
		return r.with(parameter, fmt.Sprintf("{fixed: %g}", *a.Value)), nil
	}
	for _, stage := range s.potentials {
		switch {
		case stage.Name != a.Use:
		case stage.GetTraits().GetNoInputs() || len(step.In) == 0:
			return r.with(step.Path(), fmt.Sprintf("{use: %s}", stage.Name)), nil
		default:
			return r.with(step.Path(), fmt.Sprintf("{use: %s, in: [%s]}", stage.Name, strings.Join(step.In, ", "))), nil
		}
	}
	return nil, refusal("there is no such potential or parameter")
}

func (s *setup) canSmooth() bool {
	return len(s.steps) > 0 && s.steps[len(s.steps)-1].Kind == protocol.Kind_KIND_CLASSIFIER
}

// pipelines are those on offer: the shipped ones that suit painting, the command line's, and the folder's.
func (p *Painter) pipelines() []string {
	offered := []string{"default", "pretrained", "sketch"}
	if !slices.Contains(offered, p.config.Pipeline) {
		offered = append(offered, p.config.Pipeline)
	}
	entries, _ := os.ReadDir(p.folder.root) // it has been listed before
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(p.folder.root, entry.Name())
		isYAML := slices.Contains([]string{".yaml", ".yml"}, filepath.Ext(name))
		if isYAML && filekind.IsFile(entry.Type()) && !strings.HasPrefix(name, "dataset") && !slices.Contains(offered, path) {
			offered = append(offered, path)
		}
	}
	return offered
}
