package experiment_test

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/result"
)

// withFiles is a workspace with a folder, data, whose splits are automatic.
func withFiles(t *testing.T, experiment string) workspace {
	w := newWorkspace(t, "base: drf\ndata: data\nlearner.evaluations: 3\n"+experiment)
	file, err := dataset.WriteSynthetic(filepath.Join(w.folder, "data"), "synthetic:count=25,width=96,height=64,classes=2")
	if err != nil {
		t.Fatal(err)
	}
	automatic, _, _ := strings.Cut(string(w.read("data/dataset.yaml")), "splits:")
	if err := os.WriteFile(file, []byte(automatic), 0o600); err != nil {
		t.Fatal(err)
	}
	return w
}

func (w workspace) tested(folder string) (names []string) {
	w.Helper()
	found, err := result.Read(filepath.Join(w.folder, folder))
	if err != nil {
		w.Fatal(err)
	}
	for _, image := range found.Images {
		names = append(names, image.Name)
	}
	return names
}

func (w workspace) cell(folder string, row int, column string) string {
	w.Helper()
	rows, err := csv.NewReader(strings.NewReader(string(w.read(folder + "/table.csv")))).ReadAll()
	if err != nil || !slices.Contains(rows[0], column) {
		w.Fatalf("no %s in %v: %v", column, rows, err)
	}
	return rows[row][slices.Index(rows[0], column)]
}

func TestSeedsShareASplitAndIdleOnesAreNotRun(t *testing.T) {
	w := withFiles(t, "matrix: {seed: [1, 2, 3]}\nrows:\n  field: {}\n  forest: {output: site, classifiers.site: {use: forest, in: structure, trees: 3}}")
	output := w.potts(0, "run e.yaml --out out")
	if strings.Count(output, "not run") != 1 || !strings.Contains(output, "The seed changes nothing in: field.") || strings.Contains(output, "± 0.00") {
		t.Error(output)
	}
	if _, err := os.Stat(filepath.Join(w.folder, "out", "field-seed-3")); err == nil || w.cell("out", 1, "mean_iou_deviation") != "" {
		t.Error("the third seed has a folder or a deviation")
	}
	if !slices.Equal(w.tested("out/forest-seed-1"), w.tested("out/forest-seed-3")) || w.cell("out", 2, "mean_iou_low") == "" {
		t.Error("the seeds were scored on different images, or gave no interval")
	}
	if output := w.potts(0, "eval out/forest-seed-3/model.potts --data data --json"); !strings.Contains(output, `"mean_iou": `+meanIoU(w, "out/forest-seed-3")) {
		t.Error("eval scored other images than the run:", output)
	}
	compared := w.potts(0, "compare out --baseline forest")
	if !strings.Contains(compared, "Differences are from forest") || strings.Count(compared, "]") < 6 {
		t.Error(compared)
	}
	for line := range strings.Lines(compared + w.potts(0, "compare out/field-seed-1 out/forest-seed-1 out/forest-seed-2 out/forest-seed-3")) {
		if utf8.RuneCountInString(line) > 81 {
			t.Errorf("this does not fit a terminal: %s", line)
		}
	}

	// A pipeline of the first release drew its splits by its seed.
	if err := os.WriteFile(filepath.Join(w.folder, "old.yaml"), []byte("extends: drf\nseed: 3\noutput: site"), 0o600); err != nil {
		t.Fatal(err)
	}
	w.potts(0, "run old.yaml --data data --out old")
	w.potts(0, "run drf --data data --set output=site --set split_seed=3 --out new")
	if !slices.Equal(w.tested("old"), w.tested("new")) || slices.Equal(w.tested("new"), w.tested("out/forest-seed-3")) {
		t.Error("split_seed does not decide the splits as a file's seed does")
	}
}

func meanIoU(w workspace, folder string) string {
	var metrics struct {
		MeanIoU json.Number `json:"mean_iou"`
	}
	if err := json.Unmarshal(w.read(folder+"/metrics.json"), &metrics); err != nil {
		w.Fatal(err)
	}
	return metrics.MeanIoU.String() + ","
}

func TestAPipelineWithFoldsIsCrossValidated(t *testing.T) {
	w := withFiles(t, "")
	output := w.potts(0, "run drf --data data --set output=site --set folds=3 --out out --json")
	var printed struct {
		Folder string
		Rows   []struct{ Runs []struct{ Folder string } }
	}
	if err := json.Unmarshal([]byte(output[strings.Index(output, "{\n"):]), &printed); err != nil || printed.Folder != "out" {
		t.Fatal(err, output)
	}
	var tested []string
	for _, run := range printed.Rows[0].Runs {
		tested = append(tested, w.tested("out/"+run.Folder)...)
	}
	if slices.Sort(tested); len(tested) != 25 || len(slices.Compact(tested)) != 25 {
		t.Errorf("not each image was tested once: %v", tested)
	}
	// A fold is an ordinary run.
	for _, command := range []string{"run out/drf-fold-2/pipeline.yaml --out again --json", "eval out/drf-fold-2/model.potts --data data --json"} {
		if output := w.potts(0, command); !strings.Contains(output, `"mean_iou": `+meanIoU(w, "out/drf-fold-2")) {
			t.Errorf("%s: %s", command, output)
		}
	}
	if output := w.potts(1, "check e.yaml --data synthetic --set matrix.split_seed=[1,2]"); !strings.Contains(output, "split_seed changes nothing") {
		t.Error(output)
	}
}

func TestTheReportSetsRowsAgainstTheBaselineOnAllFolds(t *testing.T) {
	w := withFiles(t, "output: site\nfolds: 2\nbaseline: b\nrows: {a: {classifiers.site.balance: 2}, b: {}}\nmatrix: {seed: [1, 2]}")
	if output := w.potts(0, "run e.yaml --data data --out out"); strings.Contains(output, "give folds") {
		t.Error(output)
	}
	if page := w.read("out/report.html"); !regexp.MustCompile(`: a is higher on \d+ and lower on \d+ of (1[4-9]|2\d) images`).Match(page) {
		t.Errorf("%s", regexp.MustCompile(`.* is higher on .*`).FindAll(page, -1))
	}
}

func TestASearchIsBlindToTheTestImages(t *testing.T) {
	w := withFiles(t, "output: site\nsearch: {features.structure.cell: [96, 8]}")
	w.potts(0, "run e.yaml --out first")
	if chosen := w.cell("first", 1, "chosen"); chosen != "features.structure.cell=8" || !strings.Contains(string(w.read("first/drf/pipeline.yaml")), "cell: 8") {
		t.Errorf("it chose %s", chosen)
	}
	// With other test images, no candidate has anything new to do.
	tested := w.tested("first/drf")
	for i, name := range tested {
		if err := os.WriteFile(filepath.Join(w.folder, "data", name), w.read("data/"+tested[(i+1)%len(tested)]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if output := w.potts(0, "run e.yaml --out second"); strings.Count(output, "from the cache") != 2 || !strings.Contains(output, "drf: done") {
		t.Error(output)
	}
	if output := w.potts(0, "compare second"); !strings.Contains(output, "drf: chose features.structure.cell=8, the best of 2") {
		t.Error(output)
	}
	if output := w.potts(1, "run e.yaml --split validation"); !strings.Contains(output, "would flatter") {
		t.Error(output)
	}
}
