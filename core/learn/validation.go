package learn

import (
	"context"
	"math"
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
	record(j.model, "validation "+j.metric, v.score)
	return v, nil
}

// score averages over the classes that occur in the truth.
func (j judge) score(confusion []int64) float64 {
	classes := int(math.Sqrt(float64(len(confusion))))
	var sum, count float64
	for class := range classes {
		var truth, predicted float64
		for other := range classes {
			truth += float64(confusion[class*classes+other])
			predicted += float64(confusion[other*classes+class])
		}
		switch right := float64(confusion[class*classes+class]); {
		case truth == 0:
		case j.metric == "global_accuracy":
			sum, count = sum+right, count+truth
		case j.metric == "average_accuracy":
			sum, count = sum+right/truth, count+1
		default:
			sum, count = sum+right/(truth+predicted-right), count+1
		}
	}
	return 100 * sum / max(count, 1)
}

// beats reports whether v's score exceeds other's by more than so many standard
// errors. The error is the jackknife's, of the difference on the same examples.
func (v verdict) beats(other verdict, errors float64) bool {
	n := float64(max(len(v.without), 1))
	var mean, squares float64
	for i, score := range v.without {
		mean += (score - other.without[i]) / n
	}
	for i, score := range v.without {
		deviation := score - other.without[i] - mean
		squares += deviation * deviation
	}
	return v.score-other.score > errors*math.Sqrt(squares*(n-1)/n)
}
