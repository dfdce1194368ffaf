package run

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/core/model"
	"github.com/potts/potts/core/predict"
	"github.com/potts/potts/core/result"
	"github.com/potts/potts/core/score"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// Scoring says what to score a model on.
type Scoring struct {
	Data  *dataset.Dataset
	Split string // as in [Job]
	// Predictions is the folder for the label images; if empty, none are written.
	Predictions string
	// SetThreshold first gives the model the threshold at which it has, on these
	// images, the false positives that its pipeline asks for.
	SetThreshold bool
}

// Score labels a split with a model, and compares the labels with the truth.
func Score(ctx context.Context, engine *exec.Engine, m *model.Model, how Scoring) (*result.Result, error) {
	split, examples, err := chooseSplit(how.Data, how.Split)
	if err != nil {
		return nil, err
	}
	s := &scorer{model: m, how: how, images: make([]score.Image, len(examples)), place: map[*dataset.Example]int{}}
	if s.relabel, err = matchClasses(how.Data, m); err != nil {
		return nil, err
	}
	pixels := 0
	for i, e := range examples {
		s.place[e], pixels = i, pixels+e.Width*e.Height
	}
	request := infer.Request{Done: s.compare, Assemble: true}
	if len(m.Classes) == 2 {
		request.Tile, request.Beliefs = s.detect, true
	}
	if wanted := m.Pipeline.Score.FalsePositives; wanted != nil && how.SetThreshold {
		if _, err := label(ctx, engine, m, examples, infer.Request{Tile: s.detect, Beliefs: true}); err != nil {
			return nil, err
		}
		m.Threshold, request.Tile = new(s.detection.Threshold(*wanted*float64(len(examples)))), nil
	}
	if _, err := m.Encode(); err != nil { // for the checksum that stamps the label images
		return nil, err
	}
	start := time.Now()
	times, err := label(ctx, engine, m, examples, request)
	if err != nil {
		return nil, err
	}
	metrics := result.Metrics{
		Pipeline: m.Pipeline.Name, Data: how.Data.Name, Synthetic: how.Data.Synthetic, Split: split,
		Summary: score.Summarise(s.images, dataset.ClassNames(m.Classes)), Megapixels: float64(pixels) / 1e6,
		Threads: engine.Threads, Kernels: kernel.Path(),
		OverheadSeconds: seconds((engine.Host.Startup() + times.Calls).Seconds()), Stages: stageTimes(m, times),
	}
	metrics.PredictSeconds = seconds(time.Since(start).Seconds())
	return &result.Result{Metrics: metrics, Classes: m.Classes, Images: s.images, Detection: s.detection.Curve(len(examples)), Notes: how.Data.Notes()}, nil
}

// chooseSplit returns a split that has labelled pixels. Without a name, it takes the most held out.
func chooseSplit(data *dataset.Dataset, name string) (string, []*dataset.Example, error) {
	switch {
	case name != "":
	case dataset.AnyLabelled(data.Test):
		name = "test"
	case dataset.AnyLabelled(data.Validation):
		name = "validation"
	default:
		name = "train"
	}
	examples, err := data.Split(name)
	if err == nil && len(examples) == 0 {
		err = fmt.Errorf("%s has no images in its %s split; choose another with --split", data.Name, name)
	} else if err == nil && !dataset.AnyLabelled(examples) {
		err = fmt.Errorf("%s has no labelled pixel in its %s split; check its ignore list, or choose another with --split", data.Name, name)
	}
	return name, examples, err
}

func label(ctx context.Context, engine *exec.Engine, m *model.Model, examples []*dataset.Example, request infer.Request) (exec.Times, error) {
	predictor, err := infer.NewPredictor(ctx, engine, m)
	if err != nil {
		return exec.Times{}, err
	}
	defer predictor.Close()
	err = predictor.Predict(ctx, examples, request)
	return predictor.Times(), err
}

func stageTimes(m *model.Model, times exec.Times) []result.StageTime {
	stages := []result.StageTime{{Name: exec.ReadingImages}}
	for _, step := range m.Pipeline.Steps {
		stages = append(stages, result.StageTime{Name: step.Name, Use: step.Use})
	}
	stages = append(stages, result.StageTime{Name: exec.WritingLabels})
	for i := range stages {
		stages[i].PredictSeconds = seconds(times.Stages[stages[i].Name].Seconds())
	}
	return stages
}

// matchClasses maps a data set's labels to the model's by name, or is nil if they are the same.
func matchClasses(data *dataset.Dataset, m *model.Model) (*[256]uint8, error) {
	known, given := dataset.ClassNames(m.Classes), dataset.ClassNames(data.Classes)
	if slices.Equal(known, given) {
		return nil, nil
	}
	relabel := &[256]uint8{raster.Ignored: raster.Ignored}
	for label, name := range given {
		i := slices.Index(known, name)
		if i < 0 {
			return nil, fmt.Errorf("%s has the class %q, and the model only %s; rename the class in the dataset file, or ignore it",
				data.Name, name, strings.Join(known, ", "))
		}
		relabel[label] = uint8(i)
	}
	return relabel, nil
}

type scorer struct {
	model     *model.Model
	how       Scoring
	relabel   *[256]uint8
	place     map[*dataset.Example]int
	images    []score.Image
	detection score.Detection
}

func (s *scorer) inModelsLabels(truth raster.Mask) raster.Mask {
	if s.relabel != nil {
		truth.Labels = slices.Clone(truth.Labels)
		for i, label := range truth.Labels {
			truth.Labels[i] = s.relabel[label]
		}
	}
	return truth
}

func (s *scorer) detect(tile infer.Tile) error {
	truth, err := tile.Truth()
	if err == nil {
		s.detection.Add(s.inModelsLabels(truth), tile.LogOdds(), s.model.Pipeline.Score.Cell)
	}
	return err
}

func (s *scorer) compare(labelled infer.Labelled) error {
	e := labelled.Example
	truth, err := labelled.Truth()
	if err != nil {
		return err
	}
	s.images[s.place[e]] = score.Compare(e.Name, s.inModelsLabels(truth), labelled.Mask, len(s.model.Classes), s.model.Pipeline.Score)
	if s.how.Predictions == "" {
		return nil
	}
	return predict.WriteLabels(s.how.Predictions, s.model, labelled)
}
