package reference

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"gopkg.in/yaml.v3"

	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/core/pipeline/pipelinetest"
)

var catalog pipelinetest.Catalog

func TestTextAndMarkdownShowOptions(t *testing.T) {
	filter := catalog.Infos()[0]
	if got := Summary(filter); got != "Filters, e.g. by 2.5 pixels." {
		t.Errorf("the summary is %q", got)
	}
	if text := Text(filter, "x"); !strings.Contains(text, "  cell (integer ≥ 1; default: 4)\n      side of a cell\n") {
		t.Error(text)
	}
	page := oneLine(Markdown(catalog.Infos()))
	for _, want := range []string{"[filter](#filter)", "| words | auto | integer |", "| k | 0.5 | number, 0 to 1 |", "Needs two labels"} {
		if !strings.Contains(page, want) {
			t.Errorf("no %q in %s", want, page)
		}
	}
}

func TestTheSchemaAgreesWithResolve(t *testing.T) {
	text, err := json.Marshal(Schema(catalog.Infos()))
	if err != nil {
		t.Fatal(err)
	}
	var read jsonschema.Schema
	if err := json.Unmarshal(text, &read); err != nil {
		t.Fatal(err)
	}
	validator, err := read.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	good := []string{
		"seed=3", "solver=cut", "features.edges.scales=2", "features.edges.words=auto", "features.edges.border=zero",
		"potentials.smooth.params.k={fixed: true, min: 0.5}", "classifiers.site.params.weights=[1, 2]", "classifiers.site.folds=3",
	}
	bad := []string{
		"seed=-1", "solver=cutt", "features.edges.cell=2.7", "features.edges.cell=0", "features.edges.cel=1", "features.kernel.cell=1",
		"features.edges.border=wrap", "potentials.smooth.params.k=2", "potentials.smooth.params.j=1", "graph.folds=3", "score.cells=1",
	}
	path := pipelinetest.File(t, "p.yaml", pipelinetest.Valid)
	for i, set := range append(good, bad...) {
		source, err := pipeline.Load(path, []string{set})
		if err != nil {
			t.Fatal(err)
		}
		var document any
		if err := yaml.Unmarshal([]byte(source.Root.Flow()), &document); err != nil {
			t.Fatal(err)
		}
		_, resolved := source.Resolve(catalog)
		if validated, want := validator.Validate(document), i < len(good); (resolved == nil) != want || (validated == nil) != want {
			t.Errorf("%s: Resolve says %v, and the schema %v", set, resolved, validated)
		}
	}
}

func TestCompletionGoesOnePartAtATime(t *testing.T) {
	source, err := pipeline.Load(pipelinetest.File(t, "p.yaml", pipelinetest.Valid), nil)
	if err != nil {
		t.Fatal(err)
	}
	for typed, want := range map[string]string{
		"s":                         "score. seed= solver. split_seed=",
		"features.edges.b":          "features.edges.bank= features.edges.border=",
		"features.edges.border=":    "features.edges.border=mirror features.edges.border=zero",
		"solver.use=c":              "solver.use=cut",
		"potentials.smooth.params.": "potentials.smooth.params.k=",
	} {
		if got := strings.Join(Complete(source, catalog.Infos(), typed), " "); got != want {
			t.Errorf("%s: got %s, want %s", typed, got, want)
		}
	}
}
