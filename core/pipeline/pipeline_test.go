package pipeline

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/core/pipeline/pipelinetest"
	"github.com/potts/potts/internal/yamlfile"
	"github.com/potts/potts/sdk/protocol"
)

var catalog pipelinetest.Catalog

func resolve(t *testing.T, text string, sets ...string) (*Pipeline, error) {
	t.Helper()
	source, err := Load(pipelinetest.File(t, "p.yaml", text), sets)
	if err != nil {
		return nil, err
	}
	return source.Resolve(catalog)
}

func valid(t *testing.T, sets ...string) *Pipeline {
	t.Helper()
	p, err := resolve(t, pipelinetest.Valid, sets...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got: %v\nwant: %s", err, part)
		}
	}
}

func TestStepsAreOrderedAndPruned(t *testing.T) {
	for want, sets := range map[string][]string{
		"edges kernel site graph unary smooth solver learner": nil,
		"edges site":                                   {"solver.optional=true", "score.false_positives=3", "classifiers.site.in=edges"},
		"edges kernel site":                            {"output=site"},
		"edges site graph unary solver":                {"classifiers.site.in=edges", "potentials.smooth=null", "learner=null"},
		"edges kernel site again":                      {"classifiers.again={use: linear, in: site}", "graph=null", "potentials=null", "solver=null", "learner=null"},
		"edges kernel site graph unary smooth2 solver": {"potentials.smooth2=ising", "potentials.smooth=null", "learner=null"},
	} {
		var names []string
		for _, s := range valid(t, sets...).withLearner() {
			names = append(names, s.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%q: got %s, want %s", sets, got, want)
		}
	}
}

func TestOptionsAndInputsAreFilledIn(t *testing.T) {
	p := valid(t, "features.edges.words=auto", "features.edges.signed=yes", "solver=icm", "solver.start=site")
	if got, want := p.Step("edges").Options, `{"border":"mirror","cell":16,"scales":[1,2.5],"signed":true}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if !slices.Equal(p.Step("edges").In, []string{Image}) || p.Step("smooth").In != nil || p.Output().Start != "site" {
		t.Errorf("inputs are wrong: %s", asJSON(t, p))
	}
}

func TestParams(t *testing.T) {
	for text, want := range map[string]string{
		"0.3":                      `{"start":[0.3]}`,
		"{fixed: 0}":               `{"start":[0],"fixed":true}`,
		"{fixed: true}":            `{"fixed":true}`,
		"{fixed: false, min: 0.5}": `{"min":0.5}`,
		"{init: 0.6, max: 0.7}":    `{"start":[0.6],"max":0.7}`,
	} {
		if got := asJSON(t, valid(t, "potentials.smooth.params.k="+text).Step("smooth").Params["k"]); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestAllMistakesAreReportedWithTheirPlaces(t *testing.T) {
	_, err := resolve(t, `version: 1
sed: 3
features:
  a: {use: filter, cell: 2.7, scale: 2, border: miror}
  b: {use: sqare, in: c}
  c: {use: square, in: b}
classifiers:
  site: {use: linear, in: [a, imge]}
  a: {use: linear}
solver: {use: icm, start: sight}
`)
	wantError(t, err,
		`p.yaml:2:1: unknown key "sed"; did you mean "seed"?`,
		`p.yaml:4:26: expected a whole number, found "2.7"`,
		`p.yaml:4:31: unknown key "scale"; did you mean "scales"?`,
		`p.yaml:4:49: border cannot be "miror"; did you mean "mirror"?`,
		`p.yaml:5:12: there is no features "sqare"; did you mean "square"?`,
		`p.yaml:5:23: the inputs form a cycle: b reads c reads b`,
		`p.yaml:8:31: there is no input "imge"; did you mean "image"?`,
		`p.yaml:9:3: the name "a" is already taken`,
		`p.yaml:10:27: there is no classifier "sight"`)
}

func TestMistakenOverridesFail(t *testing.T) {
	for set, want := range map[string]string{
		"solver":                                           "write PATH=VALUE",
		"solvr.use=icm":                                    `--set solvr.use: unknown key "solvr"; did you mean "solver"?`,
		"potentials.smoth.use=ising":                       `did you mean "smooth"?`,
		"potentials.smoth={use: ising}":                    `did you mean "smooth"?`,
		"potentials.other=null":                            `has no "other" to remove`,
		"features.texture={use: filter}":                   "which nothing reads",
		"features.edges.cel=3":                             `--set features.edges.cel: unknown key "cel"; did you mean "cell"?`,
		"features.edges.cell=0":                            "cell must be at least 1",
		"features.edges.cell.x=0":                          "which has no keys",
		"features.edges.cell=#3":                           "has no value",
		"features.edges.bank=absent":                       "there is no file",
		"features.edges={use:filter}":                      "needs a use key",
		"classifiers.site.in=edges,kernel":                 "a list goes in brackets",
		"potentials.smooth.params.k={min: -1}":             "k's min must be at least 0",
		"potentials.smooth.params.k={min: 0.5, max: 0.4}":  "k's max must be at least 0.5",
		"potentials.smooth.params.k={min: 0.5, fixed: .1}": "k must be at least 0.5",
		"potentials.smooth.params.k=[1, 0]":                "expected a number, found a list",
		"graph=null":                                       "this pipeline has no graph",
		"score.false_positives=2":                          "set output to a classifier",
		"output=edges":                                     `there is no classifier "edges"`,
		"version=2":                                        "reads version 1",
		"plugins=absent":                                   "there is no folder",
	} {
		_, err := resolve(t, pipelinetest.Valid, set)
		wantError(t, err, want)
	}
}

func TestMisfitsNameARemedy(t *testing.T) {
	repelling := map[string]*protocol.Traits{"smooth": {Form: protocol.Form_FORM_EDGE_WEIGHTS, Repels: "bound k"}}
	for _, c := range []struct {
		set     string
		traits  map[string]*protocol.Traits
		classes int
		want    string
	}{
		{"solver=cut", nil, 3, "--set solver: the solver cut needs two labels, but the data has 3 classes; the solver icm or field would do"},
		{"solver=cut", repelling, 2, "but smooth can favour unequal labels (bound k); the solver icm or field would do"},
		{"potentials.smooth=dense", nil, 2, "p.yaml:11:9: the solver icm cannot take a Gaussian kernel, which smooth gives; the solver field would do"},
		{"learner=likelihood", nil, 2, "needs node marginals, but the solver icm does not offer that; the solver field would do"},
		{"solver=cut", map[string]*protocol.Traits{"solver": {Needs: []string{"a", "b", "c"}}}, 2, "needs a, b and c, but the graph grid does not offer that"},
		{"solver=field", map[string]*protocol.Traits{ // icm would suit the potentials, but not the learner
			"solver": {Offers: []string{"node-marginals"}}, "learner": {Needs: []string{"node-marginals"}},
		}, 2, "cannot take a table per node, which unary gives\n"},
		{"potentials.smooth=dense", map[string]*protocol.Traits{"learner": {Needs: []string{"differentiable"}}}, 2, "set learner: {use: search})"},
		{"features.kernel.in=[edges, image]", nil, 2, "square is given 2 inputs, and takes at most 1"},
		{"potentials.smooth.in=edges", nil, 2, "ising reads no input"},
	} {
		wantError(t, valid(t, c.set).CheckFit(c.traits, c.classes, catalog), c.want)
	}
	if err := valid(t, "solver=cut").CheckFit(nil, 2, catalog); err != nil {
		t.Error(err)
	}
}

func TestAResolvedPipelineResolvesToItself(t *testing.T) {
	bank := pipelinetest.File(t, "bank, 1.txt", "hello")
	p := valid(t, "features.edges.bank="+bank, "features.edges.scales=[0.00000001]", "features.edges.words=2000000",
		"classifiers.site.params.weights={fixed: [1, 2]}", "classifiers.site.folds=3", "potentials.smooth.params.k={min: 0.5}",
		"features.1=filter", "classifiers.site.in=[kernel, 1]", "seed=7", "refit=true", "data=.", "plugins=.")
	text, err := p.YAML()
	if err != nil {
		t.Fatal(err)
	}
	again, err := resolve(t, string(text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	var stored Pipeline
	if err := json.Unmarshal([]byte(asJSON(t, p)), &stored); err != nil {
		t.Fatal(err)
	}
	if want := asJSON(t, p); asJSON(t, again) != want || asJSON(t, &stored) != want || !strings.Contains(want, "aGVsbG8=") {
		t.Errorf("was %s\nnow %s\n%s", want, asJSON(t, again), text)
	}
	if len(again.Plugins) != 1 || stored.Plugins != nil {
		t.Errorf("plugin folders: %q in YAML, %q in JSON", again.Plugins, stored.Plugins)
	}
}

func TestPathsAreRelativeToWhereTheyWereWritten(t *testing.T) {
	path := pipelinetest.File(t, "p.yaml", pipelinetest.Valid+"data: d.yaml\nplugins: .\n")
	source, err := Load(path, []string{"data=e.yaml"})
	if err != nil {
		t.Fatal(err)
	}
	p, err := source.Resolve(catalog)
	if err != nil {
		t.Fatal(err)
	}
	here, _ := os.Getwd()
	if p.Data != filepath.Join(here, "e.yaml") || !slices.Equal(source.PluginFolders(), []string{filepath.Dir(path)}) {
		t.Errorf("data is %s, and plugins %q", p.Data, source.PluginFolders())
	}
}

func TestUnknownPipeline(t *testing.T) {
	_, err := Load("drf-tabel", nil)
	wantError(t, err, `did you mean "drf-table"?`)
}

func FuzzResolve(f *testing.F) {
	f.Add(pipelinetest.Valid, "potentials.smooth.params.k={fixed: 0}")
	f.Add(pipelinetest.Valid, "output=site")
	f.Fuzz(func(t *testing.T, text, set string) {
		root, err := yamlfile.Parse("f", []byte(text))
		if err != nil || strings.Contains(text+set, "bank") { // that option reads a file
			return
		}
		source := &Source{Root: root}
		if o, err := parseSet(set); err == nil {
			source, err = source.With(o)
			if err != nil {
				return
			}
		}
		if p, err := source.Resolve(catalog); err == nil {
			_ = p.CheckFit(nil, 2, catalog)
			if _, err := p.YAML(); err != nil || p.Output() == nil {
				t.Error(err)
			}
		}
	})
}
