// Package result is what a run found, as its folder keeps it.
package result

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/score"
	"github.com/potts/potts/core/train"
	"github.com/potts/potts/internal/atomicfile"
)

// The contents of a run's folder.
const (
	ModelFile    = "model.potts"
	PipelineFile = "pipeline.yaml"
	MetricsFile  = "metrics.json"
	ResultsFile  = "results.json"
	ReportFile   = "report.html"
	VerdictsFile = "verdicts.csv" // where the truth consists of objects
	Predictions  = "predictions"
)

// Metrics is the content of metrics.json.
type Metrics struct {
	Pipeline  string `json:"pipeline"`
	Data      string `json:"data"`
	Synthetic bool   `json:"synthetic"`
	Split     string `json:"split"`
	// HeldOut says that the training split was scored by cross-validation, and whether over images, blocks, strokes or polygons.
	HeldOut string `json:"held_out,omitempty"`
	// Refit says that the saved model was trained again, on all labelled images,
	// after these figures were taken.
	Refit bool `json:"refit,omitempty"`

	score.Summary
	Megapixels float64 `json:"megapixels"` // of the scored images

	// Choices are what training decided on held-out pixels.
	Choices []train.Choice `json:"choices,omitempty"`

	Threads int    `json:"threads"`
	Kernels string `json:"kernels"` // the tuned path or the portable one
	// OverheadSeconds is the cost of separate processes: starting the plugins, and
	// each call's time in the host less its time in the stage, over all threads.
	OverheadSeconds float64     `json:"overhead_seconds"`
	Stages          []StageTime `json:"stages"`
}

// A StageTime is the time in one stage's own code, or in one of the host's jobs, over all threads.
type StageTime struct {
	Name           string  `json:"name"`
	Use            string  `json:"use,omitempty"`
	TrainSeconds   float64 `json:"train_seconds"`
	PredictSeconds float64 `json:"predict_seconds"`
	Cached         bool    `json:"cached,omitempty"`
}

// A Result is the content of results.json: the metrics, and the detail that reports and comparisons need.
type Result struct {
	Metrics   Metrics         `json:"metrics"`
	Classes   []dataset.Class `json:"classes"`
	Images    []score.Image   `json:"images"` // in the split's order
	Curves    []train.Curve   `json:"curves,omitempty"`
	Detection []score.Point   `json:"detection,omitempty"` // for two classes
	Notes     []string        `json:"notes,omitempty"`

	Folder string `json:"-"`
	// Reused says that the whole run came from the cache.
	Reused bool `json:"-"`
}

// Read returns the result of the run in a folder.
func Read(folder string) (*Result, error) {
	path := filepath.Join(folder, ResultsFile)
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s is not the folder of a finished run: %w", folder, err)
	}
	r := &Result{Folder: folder}
	if err := cmp.Or(json.Unmarshal(content, r), score.Check(r.Images, len(r.Classes))); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	}
	// The counts give every figure, those too that the version which wrote them did not know.
	r.Summarise()
	return r, nil
}

// WriteVerdicts saves a table that says of each image whether any object was found in it.
func (r *Result) WriteVerdicts(path string) error {
	if r.Metrics.Objects == nil {
		return errors.New("there are no verdicts: they need whole masks of objects on a background")
	}
	verdicts := score.Verdicts(r.Images)
	return atomicfile.WriteBytes(path, []byte(verdicts.CSV()))
}

// Summarise works the figures out from the images' counts. It keeps the times.
func (r *Result) Summarise() {
	before := r.Metrics.Summary
	r.Metrics.Summary = score.Summarise(r.Images, dataset.ClassNames(r.Classes))
	r.Metrics.TrainSeconds, r.Metrics.PredictSeconds = before.TrainSeconds, before.PredictSeconds
}
