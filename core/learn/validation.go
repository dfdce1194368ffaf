package learn

import (
	"context"

	"github.com/potts/potts/core/score"
)

// A validator scores parameter values on validation examples.
type validator struct {
	model    Model
	metric   string
	examples []int
}

// An evaluation is a validator's score for some values, in percent.
type evaluation struct {
	values []float64
	score.Estimate
}

func newValidator(m Model, metric string, megapixels float64) validator {
	return validator{m, metric, randomSubset(megapixels, m.Validation(), m.Seed())}
}

func (r validator) try(ctx context.Context, values []float64) (evaluation, error) {
	confusions, err := r.model.Confusion(ctx, values, r.examples)
	if err != nil || len(confusions) == 0 {
		return evaluation{values: values}, err
	}
	images := make([]score.Confusion, len(confusions))
	for i, confusion := range confusions {
		images[i] = confusion
	}
	v := evaluation{values, r.estimate(images)}
	r.model.Record("validation "+r.metric, v.Score)
	return v, nil
}

func (r validator) estimate(images []score.Confusion) score.Estimate {
	switch r.metric {
	case "global_accuracy":
		return score.NewEstimate(images, score.Confusion.GlobalAccuracy)
	case "average_accuracy":
		return score.NewEstimate(images, score.Confusion.AverageAccuracy)
	case "image_iou":
		return score.ImageIoU(images)
	}
	return score.NewEstimate(images, score.Confusion.MeanIoU)
}
