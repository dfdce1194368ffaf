package pipeline

import (
	"slices"
	"strings"

	"github.com/potts/potts/internal/suggest"
	"github.com/potts/potts/internal/yamlfile"
	"github.com/potts/potts/sdk/protocol"
)

// connect joins the steps to their inputs, and keeps those that the output needs, in order.
func (r *resolver) connect(p *Pipeline) {
	for _, s := range r.steps {
		r.inputs(s)
	}
	r.ordered(r.steps) // a cycle is a mistake even where nothing needs it
	if len(r.findings) > 0 {
		return // what follows would only echo them
	}
	root := r.source.Root
	whole := &Pipeline{Steps: r.steps}
	ends := r.randomField(whole)
	for _, key := range r.source.added {
		if output := root.Get("output"); !output.Absent() && output.Text == key.Text {
			continue
		}
		if s := r.named(key.Text); s != nil && isField(s.Kind) && !r.isRead(s) && (ends != nil || s.Kind != protocol.Kind_KIND_CLASSIFIER) {
			r.fail(key.Place, "this adds %q, which nothing reads; name it in another stage's in", key.Text)
		}
	}
	r.checkOptional(whole)
	switch output := root.Get("output"); {
	case !output.Absent():
		name, _ := read(r, output, r.classifier)
		ends = slices.DeleteFunc(slices.Clone(r.steps), func(s *Step) bool { return s.Name != name })
	case ends == nil:
		ends = r.lastClassifier(whole)
	case p.Score.FalsePositives != nil && ends[len(ends)-1].Optional: // a threshold needs a plain classifier
		ends = []*Step{r.named(ends[len(ends)-1].Start)}
	default:
		p.Learner = r.named("learner")
		if p.Score.FalsePositives != nil {
			r.fail(root.Get("score").Get("false_positives").Place,
				"false_positives moves a plain classifier's threshold, and this pipeline has a solver; set output to a classifier")
		}
	}
	// Fields go first, and otherwise as they were written.
	needed := r.ordered(ends)
	p.Steps = r.ordered(slices.DeleteFunc(slices.Clone(r.steps), func(s *Step) bool { return !slices.Contains(needed, s) }))
}

func (r *resolver) inputs(s *Step) {
	n := r.written[s]
	if s.Kind == protocol.Kind_KIND_SOLVER {
		s.Start, _ = read(r, n.Get("start"), r.classifier)
	}
	if !takesInputs(s.Kind) {
		return
	}
	in := n.Get("in")
	if len(in.List()) == 0 && !s.Info.GetTraits().GetNoInputs() {
		s.In = []string{Image}
		if !in.Absent() {
			r.fail(in.Place, "%s needs an input; leave out in to give it the image", s.Name)
		}
	}
	for _, item := range in.List() {
		if name, err := r.field(item); r.ok(err) {
			s.In = append(s.In, name)
		}
	}
}

func (r *resolver) field(n *yamlfile.Node) (string, error) {
	return r.oneOf(n, "input", append(r.names(isField), Image))
}

func (r *resolver) classifier(n *yamlfile.Node) (string, error) {
	return r.oneOf(n, "classifier", r.names(func(k protocol.Kind) bool { return k == protocol.Kind_KIND_CLASSIFIER }))
}

func (r *resolver) oneOf(n *yamlfile.Node, what string, names []string) (string, error) {
	name, err := n.Scalar()
	switch {
	case err != nil || slices.Contains(names, name):
		return name, err
	case strings.Contains(name, ","):
		return "", n.Errorf("there is no %s %q; a list goes in brackets: [%s]", what, name, name)
	}
	return "", n.Errorf("there is no %s %q; %s", what, name, suggest.Hint(name, names))
}

func (r *resolver) names(wanted func(protocol.Kind) bool) []string {
	var names []string
	for _, s := range r.steps {
		if wanted(s.Kind) {
			names = append(names, s.Name)
		}
	}
	return names
}

func (s *Step) reads() []string {
	if s.Start != "" {
		return []string{s.Start}
	}
	return s.In
}

func (r *resolver) isRead(s *Step) bool {
	return slices.ContainsFunc(r.steps, func(reader *Step) bool { return slices.Contains(reader.reads(), s.Name) })
}

// ordered returns the steps and all that they read, each after its inputs, and reports cycles.
func (r *resolver) ordered(steps []*Step) []*Step {
	var order []*Step
	var trail []string
	var visit func(s *Step)
	visit = func(s *Step) {
		if s == nil || slices.Contains(order, s) {
			return
		}
		if i := slices.Index(trail, s.Name); i >= 0 {
			r.fail(r.written[s].Get("in").Place, "the inputs form a cycle: %s reads %s", strings.Join(trail[i:], " reads "), s.Name)
			return
		}
		trail = append(trail, s.Name)
		for _, name := range s.reads() {
			visit(r.named(name))
		}
		trail, order = trail[:len(trail)-1], append(order, s)
	}
	for _, s := range steps {
		visit(s)
	}
	return order
}

// randomField returns the graph, the potentials and the solver, which come together or not at all.
func (r *resolver) randomField(whole *Pipeline) []*Step {
	var steps []*Step
	var missing []string
	for _, section := range Sections {
		found := whole.OfKind(section.Kind)
		if !isField(section.Kind) {
			steps = append(steps, found...)
			if len(found) == 0 && section.Kind != protocol.Kind_KIND_LEARNER {
				missing = append(missing, section.Key)
			}
		}
	}
	if len(steps) > 0 && len(missing) > 0 && r.source.Root.Get("output").Absent() {
		r.fail(steps[0].Place, "graph, potentials and solver go together, and this pipeline has no %s; add that, or set output to a classifier",
			strings.Join(missing, " and no "))
	}
	return slices.DeleteFunc(steps, func(s *Step) bool { return s.Kind == protocol.Kind_KIND_LEARNER })
}

// checkOptional makes sure that something labels the pixels, whichever optional steps are left out.
func (r *resolver) checkOptional(whole *Pipeline) {
	potentials := whole.OfKind(protocol.Kind_KIND_POTENTIAL)
	if len(potentials) > 0 && !slices.ContainsFunc(potentials, func(s *Step) bool { return !s.Optional }) {
		r.fail(potentials[0].Place, "every potential is optional; at least one, such as the evidence, must stay")
	}
	if solver := r.named("solver"); solver != nil && solver.Optional && solver.Start == "" {
		r.fail(solver.Place, "an optional solver needs a start: the classifier that gives the labels without it")
	}
}

// lastClassifier returns the one classifier that nothing reads.
func (r *resolver) lastClassifier(whole *Pipeline) []*Step {
	classifiers := whole.OfKind(protocol.Kind_KIND_CLASSIFIER)
	var feeding []*Step
	for _, s := range classifiers {
		before := r.ordered([]*Step{s})
		feeding = append(feeding, before[:len(before)-1]...)
	}
	last := slices.DeleteFunc(classifiers, func(s *Step) bool { return slices.Contains(feeding, s) })
	switch {
	case len(last) == 0:
		r.fail(r.source.Root.Place, "nothing here labels pixels; add a classifier, or a graph with potentials and a solver")
	case len(last) > 1:
		r.fail(last[1].Place, "either %s or %s could be the output; choose one with output: %[2]s", last[0].Name, last[1].Name)
	}
	return last
}
