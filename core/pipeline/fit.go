package pipeline

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/protocol"
)

// FormNames say in words what each form of term is.
var FormNames = map[protocol.Form]string{
	protocol.Form_FORM_NODE_TABLE:   "a table per node",
	protocol.Form_FORM_EDGE_WEIGHTS: "a weight per edge",
	protocol.Form_FORM_EDGE_TABLES:  "a table per edge",
	protocol.Form_FORM_KERNEL:       "a Gaussian kernel",
	protocol.Form_FORM_SET_LABELS:   "a cost per label that a set of nodes uses",
	protocol.Form_FORM_SET_POTTS:    "a cost for disagreeing within a set of nodes",
	protocol.Form_FORM_SET_TABLES:   "a table per set of nodes",
}

// CheckFit reports the ways in which the steps do not suit each other or the data.
// traits has, by step name, each one's traits under its options; a step that is left
// out is judged by its defaults. classes is 0 if no data is at hand.
func (p *Pipeline) CheckFit(traits map[string]*protocol.Traits, classes int, c Catalog) error {
	f := fitting{p, map[*Step]*protocol.Traits{}, classes}
	var findings []error
	for _, s := range p.withLearner() {
		f.traits[s] = traits[s.Name]
		if f.traits[s] == nil {
			f.traits[s] = s.Info.GetTraits()
		}
		findings = append(findings, countInputs(s, f.traits[s]))
	}
	misfits := f.misfits()
	for _, m := range misfits {
		findings = append(findings, m.step.Errorf("%s%s", m.text, f.remedy(m, c)))
	}
	if p.Score.FalsePositives != nil && classes > 2 {
		findings = append(findings, fmt.Errorf("score.false_positives needs two classes, and the data has %d", classes))
	}
	return errors.Join(findings...)
}

func countInputs(s *Step, t *protocol.Traits) error {
	switch most := int(t.GetMaxInputs()); {
	case t.GetNoInputs() && len(s.In) > 0:
		return s.Errorf("%s reads no input; remove its in", s.Use)
	case most > 0 && len(s.In) > most:
		return s.Errorf("%s is given %d inputs, and takes at most %d", s.Use, len(s.In), most)
	}
	return nil
}

type fitting struct {
	*Pipeline
	traits  map[*Step]*protocol.Traits
	classes int
}

type misfit struct {
	step *Step
	text string
}

func (f fitting) misfits() []misfit {
	var found []misfit
	for _, s := range f.withLearner() {
		found = append(found, f.unmetNeeds(s)...)
	}
	solver := f.Step("solver")
	for _, s := range f.OfKind(protocol.Kind_KIND_POTENTIAL) {
		if form := f.traits[s].GetForm(); !slices.Contains(f.traits[solver].GetAccepts(), form) {
			found = append(found, misfit{solver, fmt.Sprintf("the solver %s cannot take %s, which %s gives", solver.Use, FormNames[form], s.Name)})
		}
	}
	return found
}

// unmetNeeds gives one misfit for each reason that a step's needs are not met.
func (f fitting) unmetNeeds(s *Step) []misfit {
	var lacks []string
	needs := map[string][]string{}
	for _, need := range f.traits[s].GetNeeds() {
		lack := f.lack(s, sdk.Property(need))
		if lack != "" && needs[lack] == nil {
			lacks = append(lacks, lack)
		}
		needs[lack] = append(needs[lack], sdk.Property(need).Words())
	}
	var found []misfit
	for _, lack := range lacks {
		found = append(found, misfit{s, fmt.Sprintf("the %s %s needs %s, but %s", s.Kind.Word(), s.Use, enumerate(needs[lack], "and"), lack)})
	}
	return found
}

// enumerate writes one or more words as "a, b or c".
func enumerate(words []string, conjunction string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}

// lack says why a property that a step needs does not hold, or nothing if it does. The first
// three come from the data and the potentials, and the others from a stage's offer.
func (f fitting) lack(needy *Step, property sdk.Property) string {
	switch property {
	case sdk.TwoLabels:
		if f.classes > 2 {
			return fmt.Sprintf("the data has %d classes", f.classes)
		}
		return ""
	case sdk.Submodular:
		for _, s := range f.OfKind(protocol.Kind_KIND_POTENTIAL) {
			if advice := f.traits[s].GetRepels(); advice != "" {
				return fmt.Sprintf("%s can favour unequal labels (%s)", s.Name, advice)
			}
		}
		return ""
	case sdk.Differentiable:
		for _, s := range f.OfKind(protocol.Kind_KIND_POTENTIAL) {
			if f.traits[s].GetForm() == protocol.Form_FORM_KERNEL {
				return s.Name + " gives a Gaussian kernel, which has them only for likelihood with the solver meanfield (or set learner: {use: search})"
			}
		}
		return ""
	}
	graph, solver := f.Step("graph"), f.Step("solver")
	switch {
	case graph == nil:
		return "the pipeline has no graph or solver"
	case slices.Contains(f.traits[graph].GetOffers(), string(property)), slices.Contains(f.traits[solver].GetOffers(), string(property)):
		return ""
	case needy == solver:
		return fmt.Sprintf("the graph %s does not offer that", graph.Use)
	case needy == f.Learner:
		return fmt.Sprintf("the solver %s does not offer that", solver.Use)
	}
	return fmt.Sprintf("neither the graph %s nor the solver %s offers that", graph.Use, solver.Use)
}

// remedy names the solvers, or else the graphs, with which the misfit's step would have
// none, and no step that fits now would have one.
func (f fitting) remedy(m misfit, c Catalog) string {
	excused := map[*Step]bool{}
	for _, other := range f.misfits() {
		excused[other.step] = other.step != m.step
	}
	for _, name := range []string{"solver", "graph"} {
		s := f.Step(name)
		if s == nil {
			break
		}
		var fitters []string
		own := f.traits[s]
		for _, info := range c.Infos() {
			if info.Kind != s.Kind || info.Name == s.Use {
				continue
			}
			f.traits[s] = info.Traits
			if !slices.ContainsFunc(f.misfits(), func(left misfit) bool { return !excused[left.step] || left.step == s }) {
				fitters = append(fitters, info.Name)
			}
		}
		f.traits[s] = own
		if len(fitters) > 0 {
			return fmt.Sprintf("; the %s %s would do", name, enumerate(fitters, "or"))
		}
	}
	return ""
}
