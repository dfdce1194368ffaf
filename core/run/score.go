package run

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/core/model"
	"github.com/potts/potts/core/objects"
	"github.com/potts/potts/core/predict"
	"github.com/potts/potts/core/report"
	"github.com/potts/potts/core/result"
	"github.com/potts/potts/sdk/kernel"
)

// Scoring says what to score a model on.
type Scoring struct {
	Data  *dataset.Dataset
	Split string // as in [Spec]
	// Predictions is the folder for the label images; if empty, none are written.
	Predictions string
	// SetThreshold first gives the model the threshold at which it has, on these
	// images, the false positives that its pipeline asks for.
	SetThreshold bool
	// Miniatures, if set, is given the labels for a report.
	Miniatures report.Miniatures
}

// Score labels a split with a model, and compares the labels with the truth.
func Score(ctx context.Context, engine *exec.Engine, m *model.Model, how Scoring) (*result.Result, error) {
	split, examples, err := chooseSplit(how.Data, how.Split)
	if err != nil {
		return nil, err
	}
	counts := newTally(m.Pipeline.Score, len(m.Classes))
	counts.relabel, err = matchClasses(how.Data, m.Classes)
	if err != nil {
		return nil, err
	}
	if m.Pipeline.Score.FalsePositives != nil && how.SetThreshold {
		if err := setThreshold(ctx, engine, m, examples, counts); err != nil {
			return nil, err
		}
	}
	if err := m.Seal(); err != nil { // for the checksum that stamps the label images
		return nil, err
	}
	if m.Objects.Background != nil {
		counts.objects = newObjectTally()
	}
	s := &scorer{tally: counts, rule: m.Objects, miniatures: how.Miniatures, unlike: map[*dataset.Example][]string{}}
	if how.Predictions != "" {
		s.writer = predict.NewWriter(predict.Options{Model: m, Out: how.Predictions})
		defer s.writer.Close()
	}
	start := time.Now()
	times, err := label(ctx, engine, m, examples, infer.Request{Tile: s.add, Done: s.done, Beliefs: counts.detects})
	if err != nil {
		return nil, err
	}
	found := &result.Result{Classes: m.Classes, Notes: slices.Concat(how.Data.Notes(), s.unlikeNotes(examples)), Metrics: result.Metrics{
		Pipeline: m.Pipeline.Name, Data: how.Data.Name, Synthetic: how.Data.Synthetic, Split: split,
		Megapixels: megapixels(examples), Threads: engine.Threads, Kernels: kernel.Path(),
		OverheadSeconds: seconds((engine.Host.Startup() + times.Calls).Seconds()), Stages: stageTimes(m, times),
	}}
	counts.fill(found, examples)
	found.Metrics.PredictSeconds = seconds(time.Since(start).Seconds())
	return found, nil
}

// setThreshold labels the examples once to fill the tally's detection, which then needs no more.
func setThreshold(ctx context.Context, engine *exec.Engine, m *model.Model, examples []*dataset.Example, counts *tally) error {
	_, err := label(ctx, engine, m, examples, infer.Request{Beliefs: true, Tile: func(tile infer.Tile) error {
		_, err := counts.detect(tile)
		return err
	}})
	counts.detects = false
	m.Threshold = new(counts.detection.Threshold(*m.Pipeline.Score.FalsePositives * float64(len(examples))))
	return err
}

func megapixels(examples []*dataset.Example) float64 {
	const megapixel = 1e6
	pixels := 0
	for _, e := range examples {
		pixels += e.Box().Pixels()
	}
	return float64(pixels) / megapixel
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

// A scorer passes each tile's labels to all that want them.
type scorer struct {
	tally      *tally
	rule       objects.Rule
	writer     *predict.Writer // nil if no labels are written
	miniatures report.Miniatures

	mu     sync.Mutex
	unlike map[*dataset.Example][]string
}

func (s *scorer) add(tile infer.Tile) error {
	labels := tile.Labels()
	s.miniatures.Add(tile.Example, labels)
	if err := s.tally.add(tile, labels); err != nil || s.writer == nil {
		return err
	}
	return s.writer.Add(tile, labels)
}

func (s *scorer) done(labelled infer.Labelled) error {
	s.tally.countObjects(labelled.Example, s.rule)
	s.mu.Lock()
	s.unlike[labelled.Example] = labelled.Image.Unlike()
	s.mu.Unlock()
	if s.writer == nil {
		return nil
	}
	_, err := s.writer.Commit(labelled)
	return err
}

// unlikeNotes names the first few examples that lie far outside the training data, and counts the rest.
func (s *scorer) unlikeNotes(examples []*dataset.Example) (notes []string) {
	const mostNamed = 10
	for _, e := range examples {
		if phrases := s.unlike[e]; len(phrases) > 0 {
			notes = append(notes, predict.UnlikeNote(e.Name, strings.Join(phrases, "; ")))
		}
	}
	if more := len(notes) - mostNamed; more > 0 {
		notes = append(notes[:mostNamed], fmt.Sprintf("So are %d more images; `potts predict` names them all.", more))
	}
	return notes
}
