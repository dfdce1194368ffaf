package learn

import (
	"context"
	"math"

	"github.com/potts/potts/core/score"
)

// A judge scores parameter values on validation examples.
type judge struct {
	model    Model
	metric   string
	examples []int
}

// A verdict is a judge's score for some values, in percent.
type verdict struct {
	values []float64
	score  float64
	// without has the score with each example left out, which shows how far it rests on chance.
	without []float64
}

func newJudge(m Model, metric string, megapixels float64) judge {
	return judge{m, metric, within(megapixels, m.Validation(), m.Seed())}
}

func (j judge) try(ctx context.Context, values []float64) (verdict, error) {
	confusions, err := j.model.Confusion(ctx, values, j.examples)
	if err != nil || len(confusions) == 0 {
		return verdict{values: values}, err
	}
	total, rest := make([]int64, len(confusions[0])), make([]int64, len(confusions[0]))
	for _, confusion := range confusions {
		for i, pixels := range confusion {
			total[i] += pixels
		}
	}
	v := verdict{values: values, score: j.score(total)}
	for _, confusion := range confusions {
		for i, pixels := range confusion {
			rest[i] = total[i] - pixels
		}
		v.without = append(v.without, j.score(rest))
	}
	j.model.Record("validation "+j.metric, v.score)
	return v, nil
}

func (j judge) score(confusion score.Confusion) float64 {
	switch j.metric {
	case "global_accuracy":
		return confusion.GlobalAccuracy()
	case "average_accuracy":
		return confusion.AverageAccuracy()
	}
	return confusion.MeanIoU()
}

// beats reports whether v's score exceeds other's by more than so many standard
// errors. The error is the jackknife's, of the difference on the same examples.
func (v verdict) beats(other verdict, errors float64) bool {
	n := float64(max(len(v.without), 1))
	var mean, squares float64
	for i, mine := range v.without {
		mean += (mine - other.without[i]) / n
	}
	for i, mine := range v.without {
		deviation := mine - other.without[i] - mean
		squares += deviation * deviation
	}
	return v.score-other.score > errors*math.Sqrt(squares*(n-1)/n)
}
