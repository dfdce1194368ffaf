package experiment_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/potts/potts/core/result"
	"github.com/potts/potts/internal/testenv"
	"github.com/potts/potts/pipelines"
)

const small = `base: drf
data: synthetic:count=16,width=96,height=64,classes=2
learner.evaluations: 3
rows:
  alone: {output: site, score.false_positives: field}
  field: {}
  ising: {potentials.smooth: ising}
`

// A workspace is a folder with an experiment, e.yaml, and a cache of its own.
type workspace struct {
	*testing.T
	folder string
}

func newWorkspace(t *testing.T, experiment string) workspace {
	w := workspace{t, t.TempDir()}
	if err := os.WriteFile(filepath.Join(w.folder, "e.yaml"), []byte(experiment), 0o600); err != nil {
		t.Fatal(err)
	}
	return w
}

// potts runs the host, and returns all that it printed.
func (w workspace) potts(status int, args string) string {
	w.Helper()
	command := exec.Command(filepath.Join(testenv.Binaries(w), "potts"), strings.Fields(args)...)
	command.Dir, command.Env = w.folder, append(os.Environ(), "POTTS_CACHE_DIR="+filepath.Join(w.folder, "cache"))
	output, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != status {
		w.Fatalf("potts %s: %v\n%s", args, err, output)
	}
	return string(output)
}

func (w workspace) read(path string) []byte {
	w.Helper()
	content, err := os.ReadFile(filepath.Join(w.folder, path))
	if err != nil {
		w.Fatal(err)
	}
	return content
}

func TestCachedAndFreshTablesAgree(t *testing.T) {
	w := newWorkspace(t, small)
	w.potts(0, "run e.yaml --out first")
	if output := w.potts(0, "run e.yaml --out second"); strings.Count(output, "from the cache") != 3 {
		t.Errorf("the second run did work:\n%s", output)
	}
	w.potts(0, "run e.yaml --out fresh --no-cache")
	for _, file := range []string{"table.md", "table.csv", "table.json", "ising/model.potts", "alone/model.potts"} {
		if first := w.read("first/" + file); !bytes.Equal(first, w.read("second/"+file)) || !bytes.Equal(first, w.read("fresh/"+file)) {
			t.Errorf("%s differs between runs", file)
		}
	}
	var alone, field result.Metrics
	if json.Unmarshal(w.read("first/alone/metrics.json"), &alone) != nil || json.Unmarshal(w.read("first/field/metrics.json"), &field) != nil {
		t.Fatal("a row's metrics are not JSON")
	}
	if *alone.FalsePositives != *field.FalsePositives {
		t.Errorf("asked for %g false positives, and got %g", *field.FalsePositives, *alone.FalsePositives)
	}

	// A row is an ordinary run: it compares, and its resolved pipeline runs again.
	w.potts(0, "run first/alone/pipeline.yaml --out again")
	if output := w.potts(0, "compare first/alone again"); strings.Contains(output, "features.") || !strings.Contains(output, "detection %") {
		t.Errorf("a run differs from its own resolved pipeline:\n%s", output)
	}
	if output := w.potts(1, "run e.yaml --out first"); !strings.Contains(output, "never overwrites") {
		t.Error(output)
	}
}

func TestAFailedRowLeavesTheOthersAndCanBeRetried(t *testing.T) {
	// The folder exists, so only running shows that it has no probabilities.
	w := newWorkspace(t, strings.Replace(small, "rows:", "rows:\n  broken: {output: site, classifiers.site: {use: precomputed, folder: .}}", 1))
	if output := w.potts(1, "run e.yaml --out out"); !strings.Contains(output, "1 of 4 runs failed") {
		t.Error(output)
	}
	if table := string(w.read("out/table.csv")); !strings.Contains(table, "broken,,,,,,,,,,1 of 1") || strings.Count(table, " of ") != 1 {
		t.Error(table)
	}
	if output := w.potts(0, "run e.yaml --out out --set rows.broken=null"); strings.Count(output, "from the cache") != 3 {
		t.Error(output)
	}
}

func TestKernelWithGradientLearnerIsRefusedBeforeTheRun(t *testing.T) {
	output := newWorkspace(t, small).potts(1, "check drf --set potentials.smooth=dense --set solver=meanfield")
	if !strings.Contains(output, "the learner pseudolikelihood needs terms with gradients, but smooth gives a Gaussian kernel") {
		t.Error(output)
	}
}

func TestNoRowRunsIfOneDoesNotFit(t *testing.T) {
	w := newWorkspace(t, small+"  misfit: {potentials.smooth: dense}\n")
	if output := w.potts(1, "run e.yaml --out out"); !strings.Contains(output, `meanfield would do (row "misfit")`) {
		t.Error(output)
	}
	if _, err := os.Stat(filepath.Join(w.folder, "out")); err == nil {
		t.Error("it made a folder")
	}
}

func TestTheShippedTablesFitTheirStages(t *testing.T) {
	w := newWorkspace(t, "")
	for _, name := range pipelines.Names() {
		if strings.HasSuffix(name, "-table") {
			w.potts(0, "check "+name+" --data synthetic:count=16,width=96,height=64,classes=2")
		}
	}
}
