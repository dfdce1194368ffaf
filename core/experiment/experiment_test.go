package experiment

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/core/pipeline/pipelinetest"
	"github.com/potts/potts/core/result"
	"github.com/potts/potts/core/score"
)

func read(t *testing.T, text string, sets ...string) (*Experiment, error) {
	t.Helper()
	base := pipelinetest.File(t, "base.yaml", pipelinetest.Valid)
	source, err := pipeline.Load(pipelinetest.File(t, "e.yaml", "base: "+base+"\n"+text), sets)
	if err != nil {
		return nil, err
	}
	return Read(source, pipelinetest.Catalog{})
}

func TestRowsAreCrossedWithTheMatrix(t *testing.T) {
	e, err := read(t, `
score: {cell: 8}
rows:
  Alone: {output: site, score: {false_positives: ../Whole}}
  ../Whole:
  whole: {potentials: {smooth: dense}}
matrix:
  seed: [1, 2]
  features.edges.cell: [4, 8]
`, "features.edges.border=zero", "matrix.seed=[3, 4]")
	if err != nil {
		t.Fatal(err)
	}
	trials := e.Trials()
	if len(e.Lines) != 6 || len(trials) != 12 {
		t.Fatalf("%d lines and %d trials", len(e.Lines), len(trials))
	}
	alone, last := trials[3], trials[11]
	if alone.Match.Name != "../Whole, 8, seed 4" || alone.Match.Folder != "whole-8-seed-4" || last.Folder != "whole-8-seed-4-2" {
		t.Errorf("it matches %q in %s, and the last is in %s", alone.Match.Name, alone.Match.Folder, last.Folder)
	}
	if p := alone.Pipeline; p.Seed != 4 || p.Score.Cell != 8 || !strings.Contains(p.Step("edges").Options, `"border":"zero","cell":8`) {
		t.Errorf("%+v with %s", p, p.Step("edges").Options)
	}
	if p := last.Pipeline; p.Step("smooth").Use != "dense" || p.Step("unary") == nil {
		t.Error("a row that names one potential must keep the others")
	}
}

func TestTheMistakesOfAllRowsAreReportedOnce(t *testing.T) {
	_, err := read(t, `seed: -1
rows:
  a: {solver.use: icn}
  b: {potentials.smoth.use: ising}
  c: {output: site, score.false_positives: z}
  d: {output: site, score.false_positives: c}
published:
  a: {detection: 3}
  e: {}
`)
	for _, want := range []string{
		`e.yaml:2:7: this must be at least 0, not -1 (row "a" and 2 more)`,
		`e.yaml:4:19: there is no solver "icn"; did you mean "icm"? (row "a")`,
		`e.yaml:5:7: potentials has no "smoth"`,
		`e.yaml:6:44: there is no row "z"`,
		`e.yaml:7:44: "c" takes its own false positives from a row`,
		`e.yaml:9:7: unknown key "detection"`,
		`e.yaml:10:3: unknown key "e"`,
	} {
		if err == nil || strings.Count(err.Error(), want) != 1 {
			t.Errorf("got: %v\nwant once: %s", err, want)
		}
	}
}

func TestARowsOwnChangesFollowThoseThatItMerges(t *testing.T) {
	e, err := read(t, "rows:\n  a: &a {potentials.smooth.params.k: 1}\n  b: {<<: *a, potentials.smooth: null}")
	if err != nil || e.Trials()[1].Pipeline.Step("smooth") != nil {
		t.Errorf("the potential was not removed: %v", err)
	}
}

func TestBadShapes(t *testing.T) {
	const ten = "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]"
	for text, want := range map[string]string{
		"folds: 1":                     "at least 2",
		"fold: 2":                      "fold needs folds",
		"folds: 3\nfold: 4":            "no fold 4 of 3",
		"folds: 1000000000":            "more than 2000 runs",
		"baseline: z":                  `there is no row "z"`,
		"metric: mean_io":              `did you mean "mean_iou"?`,
		"search: {seed: [1, 2]}":       "seed is no option to choose",
		"search: {solver.us: [icm]}":   `"us"`,
		"rows: [a, b]":                 "expected each row's name",
		"rows: {a: 3}":                 "expected keys with values",
		"row: {a: {}}":                 `did you mean "rows"?`,
		"matrix: {seed: 3}":            "expected a list",
		"matrix: {seed: [1, 1]}":       "1 is in this list twice",
		"rows: {a: {base: drf-table}}": "this must be a pipeline",
		"matrix: {a: " + ten + ", b: " + ten + ", c: " + ten + ", d: [1, 2, 3]}": "more than 2000 runs",
	} {
		if _, err := read(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestSeedsGiveMeanAndDeviation(t *testing.T) {
	e, err := read(t, "rows: {=a: {}, b: {}}\nmatrix: {seed: [1, 2, 3]}\npublished: {=a: {mean_iou: 55}, b: {mean_iou: 1.5}}")
	if err != nil {
		t.Fatal(err)
	}
	for i, trial := range e.Trials() {
		if i < 4 {
			trial.Result = &result.Result{Images: make([]score.Image, i), Metrics: result.Metrics{Summary: score.Summary{MeanIoU: float64(10 * (i + 1))}}}
		} else {
			trial.Err = errors.New("broken")
		}
	}
	text := strings.Join(strings.Fields(e.Text(200)), " ")
	if !strings.Contains(text, "=a 20.00 ± 10.00 55.0 0.00 0.00 0.00 - b 40.00 1.5 0.00 0.00 0.00 2 of 3") {
		t.Error(e.Text(200))
	}
	if csv := e.table(e.programsColumns(), "").CSV(); !strings.HasPrefix(csv, "row,mean_iou,mean_iou_deviation,mean_iou_published,") || !strings.Contains(csv, "failed\n'=a,20.00,10.00,55.0,") {
		t.Error(csv)
	}
	rows, err := json.Marshal(e.Rows())
	if err != nil || !strings.HasPrefix(string(rows), `[{"row":"=a","mean_iou":20,"mean_iou_deviation":10,`) || !strings.Contains(string(rows), `"failed":null},{"row":"b"`) {
		t.Errorf("%s: %v", rows, err)
	}
}
