package python

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/core/conform"
	"github.com/potts/potts/core/host"
	"github.com/potts/potts/core/model"
	"github.com/potts/potts/core/result"
	"github.com/potts/potts/internal/testenv"
)

const tinyScenes = "synthetic:count=6,classes=2,width=93,height=61"

// useTorch is usePython for a test that needs PyTorch. An interpreter that was named for the tests must have it.
func useTorch(t *testing.T) {
	usePython(t)
	err := exec.Command("python3", "-c", "from importlib.util import find_spec; assert find_spec('torch')").Run()
	if err != nil && os.Getenv("POTTS_TEST_PYTHON") == "" {
		t.Skip("Python lacks torch")
	}
	must(t, err)
}

// A desk is a working folder with one cache for all its commands.
type desk struct {
	*testing.T
	folder string
}

func newDesk(t *testing.T) desk { return desk{t, t.TempDir()} }

func (d desk) write(name, content string) {
	path := filepath.Join(d.folder, name)
	must(d.T, os.MkdirAll(filepath.Dir(path), 0o700))
	must(d.T, os.WriteFile(path, []byte(content), 0o700))
}

func (d desk) potts(args ...string) string {
	d.Helper()
	cmd := exec.Command(filepath.Join(testenv.Binaries(d), "potts"), args...)
	cmd.Dir, cmd.Env = d.folder, append(os.Environ(), "POTTS_CACHE_DIR="+filepath.Join(d.folder, "cache"))
	output, err := cmd.CombinedOutput()
	if err != nil {
		d.Fatalf("potts %v: %v\n%s", args, err, output)
	}
	return string(output)
}

// learned fails unless the learner moved each step's parameters from where its Fit left them.
func (d desk) learned(run string, steps ...string) {
	d.Helper()
	trained, err := model.Load(filepath.Join(d.folder, run, result.ModelFile))
	must(d.T, err)
	for _, name := range steps {
		parameters := trained.Stages[slices.Index(trained.Pipeline.Steps, trained.Pipeline.Step(name))].Parameters
		if !slices.ContainsFunc(parameters, func(p model.Parameter) bool { return !slices.Equal(p.Alone, p.Final()) }) {
			d.Errorf("%s learned nothing: %v", name, parameters)
		}
	}
}

func TestANewPyTorchPotentialTrainsWithAGoClassifier(t *testing.T) {
	useTorch(t)
	t.Setenv("PYTHONPATH", "") // the new folder has all that it needs
	d := newDesk(t)
	d.potts("plugin", "new", "mine", "--kind", "potential", "--language", "python")
	script, err := os.ReadFile(filepath.Join(d.folder, "mine", "potts-plugin-mine"))
	must(t, err)
	page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "plugins.md"))
	must(t, err)
	if strings.Count(string(script), "\n") > 30 || !strings.Contains(string(page), strings.Replace(string(script), `"mine"`, `"soft"`, 1)) {
		t.Error("the potential has over 30 lines, or is not the one in the manual")
	}
	if output := d.potts("plugin", "test", "mine/potts-plugin-mine"); !strings.Contains(output, "ok    gradients") {
		t.Error(output)
	}
	d.potts("run", "drf", "--data", tinyScenes, "--plugins", "mine", "--set", "potentials.smooth={use: mine, in: site}", "--out", "run")
	d.learned("run", "site", "smooth")
}

// keptRunning spares the conformance suite an import of PyTorch for each stage. Stages are still loaded anew
// from their states, and the other tests restart real processes.
type keptRunning struct{ conform.Plugin }

func (keptRunning) Stop() {}

func TestAutogradServesEveryKindAndPoolsAsGoDoes(t *testing.T) {
	useTorch(t)
	d, plugin := newDesk(t), filepath.Join(testenv.Root(), "python", "testdata", "autograd")
	t.Setenv("POTTS_CACHE_DIR", filepath.Join(d.folder, "cache"))
	h, err := host.OpenPlugin(t.Context(), filepath.Join(plugin, "potts-plugin-autograd"), 2)
	must(t, err)
	defer h.Close()
	differentiated := 0
	for _, stage := range h.Stages() {
		for _, verdict := range conform.Run(t.Context(), keptRunning{stage.Plugin}, stage.Info, conform.Config{}) {
			if verdict.Err != nil {
				t.Errorf("%s, %s: %v", stage.Info.Name, verdict.Check, verdict.Err)
			} else if verdict.Check == "gradients" {
				differentiated++
			}
		}
	}
	if differentiated != 5 {
		t.Errorf("%d stages have gradients", differentiated)
	}
	d.write("e.yaml", `base: drf
potentials.smooth: ising
learner.evaluations: 3
rows: {go: {}, python: {potentials.association.use: own-evidence}}
matrix: {graph: [{use: grid, cell: 6}, {use: grid, cell: 24}, {use: superpixels}]}`)
	d.potts("run", "e.yaml", "--data", tinyScenes, "--plugins", plugin, "--out", "out")
	folders, err := filepath.Glob(filepath.Join(d.folder, "out", "go-*"))
	if err != nil || len(folders) != 3 {
		t.Fatal(folders, err)
	}
	for _, folder := range folders {
		inGo, err := result.Read(folder)
		must(t, err)
		inPython, err := result.Read(filepath.Join(d.folder, "out", "python"+strings.TrimPrefix(filepath.Base(folder), "go")))
		must(t, err)
		// The first loss is that of the same starting parameters.
		if a, b := firstLoss(inGo), firstLoss(inPython); !(math.Abs(a-b) <= 1e-4*a) {
			t.Errorf("%s: the loss is %g in Go and %g in Python", folder, a, b)
		}
	}
}

func firstLoss(r *result.Result) float64 { return r.Curves[len(r.Curves)-1].Values[0] }

func TestTheNumPyExamplesConformAndWorkTogether(t *testing.T) {
	usePython(t)
	d := newDesk(t)
	d.write("potts-plugin-all", fmt.Sprintf(`#!/usr/bin/env python3
import runpy, potts_plugin
examples = dict(chroma="Shares", centroid="Nearest", bricks="Wall", greedy="Sweeps")
potts_plugin.serve(*(runpy.run_path(f"%s/examples/potts-plugin-{name}/main.py")[stage] for name, stage in examples.items()))
`, testenv.Root()))
	if output := d.potts("plugin", "test", "potts-plugin-all"); strings.Count(output, "ok    restart") != 4 || !strings.Contains(output, "ok    gradients") {
		t.Error(output)
	}
	d.write("p.yaml", `plugins: [.]
features: {colour: chroma}
classifiers: {site: {use: centroid, in: colour}}
graph: bricks
potentials: {association: {use: evidence, in: site}, smooth: ising}
solver: greedy
learner: {use: pseudolikelihood, evaluations: 5}`)
	d.potts("run", "p.yaml", "--data", tinyScenes, "--out", "run")
	d.learned("run", "site", "smooth")
}

func TestEditingAnImportedModuleLeavesNothingStale(t *testing.T) {
	usePython(t)
	d := newDesk(t)
	d.write("potts-plugin-split", "#!/usr/bin/env python3\nimport potts_plugin, stage\npotts_plugin.serve(stage.Scaled)")
	const stage = `from dataclasses import dataclass
from potts_plugin import Features, Field, option
@dataclass
class Scaled(Features):
    name = "scaled"
    gain: int = option(%d, "")
    def compute(self, call, inputs):
        from helpers.late import factor
        return Field(1, inputs[0].data * self.gain * factor)
`
	d.write("p.yaml", "plugins: [.]\nfeatures: {own: scaled}\nclassifiers: {site: {use: logistic, in: own}}")
	d.write("stage.py", fmt.Sprintf(stage, 1))
	d.write("helpers/late.py", "factor = 1")
	for _, step := range []struct {
		file, content string
		cached, blind bool
	}{
		{file: "notes.py", content: "unused = 1"},
		{file: "notes.py", content: "unused = 2", cached: true},
		{file: "helpers/late.py", content: "factor = 0", blind: true},
		{file: "helpers/late.py", content: "factor = 1", cached: true},
		{file: "stage.py", content: fmt.Sprintf(stage, 0), blind: true}, // the host remembers defaults too
	} {
		d.write(step.file, step.content)
		output := d.potts("run", "p.yaml", "--data", tinyScenes)
		if strings.Contains(output, "came from the cache") != step.cached || strings.Contains(output, "no better than always") != step.blind {
			t.Fatalf("after writing %q to %s:\n%s", step.content, step.file, output)
		}
	}
}
