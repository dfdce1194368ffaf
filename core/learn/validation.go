package learn

import (
	"context"
	"math"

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
	score  float64
	// leftOut has the score with each example left out, which shows how far it rests on chance.
	leftOut []float64
}

func newValidator(m Model, metric string, megapixels float64) validator {
	return validator{m, metric, randomSubset(megapixels, m.Validation(), m.Seed())}
}

func (r validator) try(ctx context.Context, values []float64) (evaluation, error) {
	confusions, err := r.model.Confusion(ctx, values, r.examples)
	if err != nil || len(confusions) == 0 {
		return evaluation{values: values}, err
	}
	total, rest := make([]int64, len(confusions[0])), make([]int64, len(confusions[0]))
	for _, confusion := range confusions {
		for i, pixels := range confusion {
			total[i] += pixels
		}
	}
	v := evaluation{values: values, score: r.score(total)}
	for _, confusion := range confusions {
		for i, pixels := range confusion {
			rest[i] = total[i] - pixels
		}
		v.leftOut = append(v.leftOut, r.score(rest))
	}
	r.model.Record("validation "+r.metric, v.score)
	return v, nil
}

func (r validator) score(confusion score.Confusion) float64 {
	switch r.metric {
	case "global_accuracy":
		return confusion.GlobalAccuracy()
	case "average_accuracy":
		return confusion.AverageAccuracy()
	}
	return confusion.MeanIoU()
}

// beats reports whether v's score exceeds other's by more than so many standard
// errors. The error is the jackknife's, of the difference on the same examples.
func (v evaluation) beats(other evaluation, standardErrors float64) bool {
	n := float64(max(len(v.leftOut), 1))
	var mean, squares float64
	for i, mine := range v.leftOut {
		mean += (mine - other.leftOut[i]) / n
	}
	for i, mine := range v.leftOut {
		deviation := mine - other.leftOut[i] - mean
		squares += deviation * deviation
	}
	return v.score-other.score > standardErrors*math.Sqrt(squares*(n-1)/n)
}
