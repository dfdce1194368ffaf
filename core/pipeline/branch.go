package pipeline

import (
	"reflect"
	"slices"
	"strings"

	"github.com/potts/potts/internal/yamlfile"
)

// A Branch is a cheaper variant of a pipeline. It is trained in the pipeline's
// place if a short trial shows that it does as well.
type Branch struct {
	Name     string
	Pipeline *Pipeline
}

// ForScribbles names the branch that is not tried, but taken whenever all held-out labels are scribbles.
const ForScribbles = "scribbles"

// ForSpectra names the branch that is tried against that one, on multispectral images and on maps, and must do clearly better.
const ForSpectra = "spectra"

// ForSlices names the branch that looks at each slice alone. It is tried only on volumes, and must do clearly better.
const ForSlices = "slices"

// branches resolves those that change something, and that leave the user's own overrides alone.
func (r *resolver) branches(base *Pipeline) (branches []Branch) {
	pairs, _ := read(r, r.source.Root.Get("branches"), (*yamlfile.Node).Map)
	for _, pair := range pairs {
		if _, ok := read(r, pair.Value, (*yamlfile.Node).Map); !ok {
			continue
		}
		overrides := Overrides(pair.Value)
		if !r.changeStages(overrides) || slices.ContainsFunc(overrides, r.source.overrules) {
			continue
		}
		trunk := *r.source
		trunk.Root, trunk.added = trunk.Root.With(&yamlfile.Node{Kind: yamlfile.Scalar, Text: "branches"}, nil), nil
		changed, err := trunk.With(overrides...)
		if !r.ok(err) {
			continue
		}
		variant, err := changed.Resolve(r.catalog)
		if r.ok(err) && !slices.EqualFunc(variant.withLearner(), base.withLearner(), sameStep) {
			branches = append(branches, Branch{pair.Key.Text, variant})
		}
	}
	return branches
}

func (r *resolver) changeStages(overrides []Override) bool {
	for _, o := range overrides {
		key, _, _ := strings.Cut(o.Path.Text, ".")
		if !slices.ContainsFunc(Sections, func(s Section) bool { return s.Key == key }) {
			r.fail(o.Path.Place, "a branch can change only stages, as in classifiers.final.in, and not %s", o.Path.Text)
			return false
		}
	}
	return true
}

// overrules reports whether the source has been given a value at the override's path, above it or below it.
func (s *Source) overrules(o Override) bool {
	return slices.ContainsFunc(s.overridden, func(path string) bool {
		return strings.HasPrefix(path+".", o.Path.Text+".") || strings.HasPrefix(o.Path.Text+".", path+".")
	})
}

// sameStep reports whether two steps, of which one may be nil, say the same.
func sameStep(a, b *Step) bool {
	if a == nil || b == nil {
		return a == b
	}
	placed := *a
	placed.Place = b.Place
	return reflect.DeepEqual(placed, *b)
}

// Without returns the pipeline less one of its optional steps, and less all that
// only that step read. Without its solver it ends at the classifier that the solver starts from.
func (p *Pipeline) Without(optional *Step) *Pipeline {
	rest := *p
	needed := map[string]bool{}
	if optional == p.Output() {
		rest.Learner, needed[optional.Start] = nil, true
	}
	rest.Steps = nil
	for _, s := range slices.Backward(p.Steps) {
		inRandomField := !isField(s.Kind) && s != optional && optional != p.Output()
		if needed[s.Name] || inRandomField {
			rest.Steps = slices.Insert(rest.Steps, 0, s)
			for _, name := range s.reads() {
				needed[name] = true
			}
		}
	}
	return &rest
}
