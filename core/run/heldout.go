package run

import (
	"fmt"
	"sync"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/core/plan"
	"github.com/potts/potts/core/result"
	"github.com/potts/potts/core/score"
)

// A foldScore scores the training images where they were held out, for data that has no other labels.
type foldScore struct {
	options score.Options
	classes int

	mu        sync.Mutex
	images    map[string]score.Image // by name
	detection score.Detection
}

func newFoldScore(job Job) *foldScore {
	return &foldScore{options: job.Pipeline.Score, classes: len(job.Data.Classes), images: map[string]score.Image{}}
}

func (f *foldScore) add(tile infer.Tile) error {
	truth, err := tile.Truth()
	if err != nil {
		return err
	}
	if f.classes == 2 {
		f.detection.Add(truth, tile.LogOdds(), f.options.Cell)
	}
	name := tile.Example.Name
	counts := score.Compare(name, tile.CoreOf(truth), tile.Labels(), f.classes, f.options)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.images[name] = counts.Plus(f.images[name])
	return nil
}

// replace puts the held-out figures in place of those that the model has on its own training pixels.
func (f *foldScore) replace(found *result.Result, heldOut plan.Unit) {
	for i, image := range found.Images {
		found.Images[i] = f.images[image.Name]
		found.Images[i].Name = image.Name
	}
	m := &found.Metrics
	predictSeconds := m.PredictSeconds
	m.Summary = score.Summarise(found.Images, dataset.ClassNames(found.Classes))
	m.PredictSeconds, m.HeldOut = predictSeconds, string(heldOut)
	found.Detection = f.detection.Curve(len(found.Images))
	found.Notes = append(found.Notes, fmt.Sprintf("There are no labelled test images, so each labelled pixel is scored by a model that was "+
		"trained without it: whole %s were held out in turn. Expect less on new images. The predictions are the final model's.", heldOut))
}
