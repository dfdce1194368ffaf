package stack

import (
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/lbfgs"
)

// learn minimises the penalised cross-entropy, which is convex.
func (s *Stack) learn(c *sdk.Call, samples sdk.Samples, penalties []float64) error {
	classes, n := c.Classes, len(samples.Labels)
	opinions := make([][]float32, samples.Channels/classes)
	start := make([]float64, len(opinions)+classes)
	for k := range opinions {
		opinion := kernel.NewMatrix(n, classes)
		opinion.CopyFrom(kernel.View(samples.Values, n, samples.Channels).ColSpan(k*classes, (k+1)*classes))
		opinions[k], start[k] = opinion.Data, 1/float64(len(opinions))
	}
	scores := kernel.NewMatrix(n, classes)
	best, err := lbfgs.Minimise(func(x []float64) (float64, []float64, error) {
		s.set(x, len(opinions))
		scores.Fill(s.Bias)
		for k, opinion := range opinions {
			kernel.Axpy(scores.Data, s.Weights[k], opinion)
		}
		kernel.LogSoftmax(scores.Data, scores.Data, classes)
		loss, gradient := 0.0, make([]float64, len(x))
		for i, label := range samples.Labels {
			loss -= float64(scores.Row(i)[label]) / float64(n)
		}
		kernel.Exp(scores.Data, scores.Data)
		for i, label := range samples.Labels {
			scores.Row(i)[label]--
			for class, residual := range scores.Row(i) {
				gradient[len(opinions)+class] += float64(residual) / float64(n)
			}
		}
		for k, opinion := range opinions {
			gradient[k] = float64(kernel.Dot(scores.Data, opinion)) / float64(n)
		}
		for i, penalty := range penalties {
			loss += penalty * x[i] * x[i] / 2
			gradient[i] += penalty * x[i]
		}
		return loss, gradient, c.Err()
	}, start, lbfgs.Settings{Evaluations: 80, Tolerance: 1e-5})
	if err == nil {
		s.set(best, len(opinions))
	}
	return err
}

func (s *Stack) set(x []float64, opinions int) {
	values := make([]float32, len(x))
	for i, v := range x {
		values[i] = float32(v)
	}
	s.Weights, s.Bias = values[:opinions:opinions], values[opinions:]
}
