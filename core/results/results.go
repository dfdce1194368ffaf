// Package results is the record of a run, results.json, from which reports,
// experiments and comparisons are made.
package results

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/score"
	"github.com/potts/potts/internal/atomicfile"
)

// The files of a run's folder.
const (
	File              = "results.json"
	MetricsFile       = "metrics.json"
	ModelFile         = "model.potts"
	PipelineFile      = "pipeline.yaml"
	ReportFile        = "report.html"
	PredictionsFolder = "predictions"
)

// A Run is what training and scoring one pipeline found.
type Run struct {
	Data      string          `json:"data"` // the data set's name
	Synthetic bool            `json:"synthetic,omitempty"`
	Split     string          `json:"split"`
	Classes   []dataset.Class `json:"classes"`

	Summary score.Summary `json:"summary"`
	Images  []score.Image `json:"images"` // in the split's order
	// Detection is a two-class pipeline's curve, if it gives log-odds.
	Detection []score.Point `json:"detection,omitempty"`

	Curves     []Curve     `json:"curves,omitempty"`
	Parameters []Parameter `json:"parameters,omitempty"`
	// These have the seconds of each step by name, summed over the threads.
	// Other keys are the host's own work.
	TrainSeconds   map[string]float64 `json:"train_seconds"`
	PredictSeconds map[string]float64 `json:"predict_seconds"`
}

// A Curve is a learning curve.
type Curve struct {
	Step   string    `json:"step"`
	Name   string    `json:"name"`
	Values []float64 `json:"values"`
}

// A Parameter has its values as its stage was fitted alone and, if the learner moved them, as learned.
type Parameter struct {
	Step    string    `json:"step"`
	Name    string    `json:"name"`
	Alone   []float64 `json:"alone"`
	Learned []float64 `json:"learned,omitempty"`
}

// Write saves the record in a run's folder.
func (r *Run) Write(folder string) error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(filepath.Join(folder, File), text)
}

// Read loads the record of a run's folder.
func Read(folder string) (*Run, error) {
	path := filepath.Join(folder, File)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is not the folder of a finished run: it has no %s", folder, File)
	} else if err != nil {
		return nil, err
	}
	r := &Run{}
	if err = json.Unmarshal(text, r); err == nil {
		err = r.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged (%w); run the pipeline again", path, err)
	}
	return r, nil
}

func (r *Run) check() error {
	classes := len(r.Classes)
	if classes > dataset.MaxClasses || len(r.Images) == 0 {
		return fmt.Errorf("it has %d classes and %d images", classes, len(r.Images))
	}
	for _, image := range r.Images {
		for _, e := range image.Pixels {
			if min(e.Truth, e.Predicted) < 0 || max(e.Truth, e.Predicted) >= classes {
				return fmt.Errorf("%s has a label that is no class", image.Name)
			}
		}
		if len(image.Cells) != 0 && len(image.Cells) != 4 {
			return fmt.Errorf("%s has %d cell counts", image.Name, len(image.Cells))
		}
	}
	return nil
}
