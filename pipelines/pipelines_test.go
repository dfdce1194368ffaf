package pipelines_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"gopkg.in/yaml.v3"

	"github.com/potts/potts/core/catalog"
	"github.com/potts/potts/core/experiment"
	"github.com/potts/potts/core/host"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/core/pipeline/pipelinetest"
	"github.com/potts/potts/core/reference"
	"github.com/potts/potts/internal/testenv"
	"github.com/potts/potts/pipelines"
)

func bundled(t *testing.T) (catalog.Installed, *jsonschema.Resolved) {
	t.Helper()
	t.Setenv("POTTS_CACHE_DIR", t.TempDir())
	h, err := host.Open(t.Context(), host.Config{Folders: []string{testenv.Binaries(t)}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(h.Close)
	installed := catalog.Installed{Host: h}
	var schema jsonschema.Schema
	text, err := json.Marshal(reference.Schema(installed.Infos()))
	if err == nil {
		err = json.Unmarshal(text, &schema)
	}
	if err != nil {
		t.Fatal(err)
	}
	validator, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	return installed, validator
}

var yamlBlock = regexp.MustCompile("(?s)```yaml\n(.*?)```")

func TestShippedAndDocumentedFilesResolveAndFitTheSchema(t *testing.T) {
	var specs []string
	for _, page := range []string{"pipelines.md", "experiments.md"} {
		text, err := os.ReadFile(filepath.Join("..", "docs", page))
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range yamlBlock.FindAllSubmatch(text, -1) {
			specs = append(specs, pipelinetest.File(t, page+".yaml", string(block[1])))
		}
	}
	installed, validator := bundled(t)
	for _, spec := range append(specs, pipelines.Names()...) {
		if err := check(spec, installed, validator); err != nil {
			t.Errorf("%s: %v", filepath.Base(spec), err)
		}
	}
}

func check(spec string, installed catalog.Installed, validator *jsonschema.Resolved) error {
	var sets []string
	if spec == "refine" {
		sets = []string{"classifiers.network.folder=."}
	}
	source, err := pipeline.Load(spec, sets)
	if err != nil {
		return err
	}
	var document any
	if err := yaml.Unmarshal([]byte(source.Root.Flow()), &document); err != nil {
		return err
	}
	if err := validator.Validate(document); err != nil {
		return err
	}
	if source.IsExperiment() {
		_, err = experiment.Read(source, installed)
	} else {
		_, err = source.Resolve(installed)
	}
	return err
}

func TestPretrainedCanFallBackOnEachBranchOfDefault(t *testing.T) {
	installed, _ := bundled(t)
	branches := func(name string) (names []string) {
		source, err := pipeline.Load(name, nil)
		if err != nil {
			t.Fatal(err)
		}
		p, err := source.Resolve(installed)
		if err != nil {
			t.Fatal(err)
		}
		for _, branch := range p.Branches {
			names = append(names, branch.Name)
		}
		return names
	}
	if got, want := branches("pretrained"), branches("default"); !slices.Equal(got, want) {
		t.Errorf("pretrained has the branches %v, and default %v", got, want)
	}
}
