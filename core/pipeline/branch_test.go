package pipeline

import (
	"strings"
	"testing"

	"github.com/potts/potts/core/pipeline/pipelinetest"
)

const branched = pipelinetest.Valid + `effort: thorough
branches:
  linear: {classifiers.site.in: edges}
  rough: {potentials.smooth: null, features.edges.cell: 32}
`

func stepNames(p *Pipeline) string {
	var names []string
	for _, s := range p.withLearner() {
		names = append(names, s.Name)
	}
	return strings.Join(names, " ")
}

func branchSteps(t *testing.T, text string, sets ...string) (found []string, p *Pipeline) {
	t.Helper()
	p, err := resolve(t, text, sets...)
	if err != nil {
		t.Fatal(err)
	}
	for _, b := range p.Branches {
		found = append(found, b.Name+": "+stepNames(b.Pipeline))
	}
	return found, p
}

func TestBranchesAreWrittenAndReadAgain(t *testing.T) {
	const want = `["linear: edges site graph unary smooth solver learner","rough: edges kernel site graph unary solver learner"]`
	found, p := branchSteps(t, branched, "solver.optional=true")
	if asJSON(t, found) != want {
		t.Errorf("got %s", asJSON(t, found))
	}
	text, err := p.YAML()
	if err != nil {
		t.Fatal(err)
	}
	_, again := branchSteps(t, string(text))
	if asJSON(t, again) != asJSON(t, p) || asJSON(t, again.Branches) != asJSON(t, p.Branches) || !again.Output().Optional {
		t.Errorf("it changes when read from\n%s", text)
	}
}

func TestABranchGivesWayToTheUser(t *testing.T) {
	for set, want := range map[string]string{
		"features.edges.cell=8": "linear", "features.edges={use: filter}": "linear", "potentials.smooth.params.k=0.3": "linear",
		"classifiers.site.in=kernel": "rough", "branches.linear=null": "rough", "branches.rough={features.edges.cell: 16}": "linear",
	} {
		if _, p := branchSteps(t, branched, set); len(p.Branches) != 1 || p.Branches[0].Name != want {
			t.Errorf("--set %s leaves %d branches, want %s alone", set, len(p.Branches), want)
		}
	}
}

func TestLeavingOutOptionalSteps(t *testing.T) {
	p := valid(t, "features.other=filter", "potentials.second={use: evidence, in: other}")
	for name, want := range map[string]string{"second": "edges kernel site graph unary smooth solver learner", "solver": "edges kernel site"} {
		if got := stepNames(p.Without(p.Step(name))); got != want {
			t.Errorf("without %s: %s", name, got)
		}
	}
}

func TestMistakesInChoices(t *testing.T) {
	for want, sets := range map[string][]string{
		`did you mean "quick"`:        {"effort=quik"},
		"can change only stages":      {"branches.other={seed: 1}"},
		`there is no input "egdes"`:   {"branches.other={classifiers.site.in: egdes}"},
		"every potential is optional": {"potentials.unary.optional=true", "potentials.smooth.optional=true"},
		"needs a start":               {"solver={use: icm, optional: true}"},
	} {
		_, err := resolve(t, pipelinetest.Valid, sets...)
		wantError(t, err, want)
	}
}
