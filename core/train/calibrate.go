package train

import (
	"context"
	"math"
	"slices"

	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/core/objects"
	"github.com/potts/potts/core/plan"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/lbfgs"
	"github.com/potts/potts/sdk/raster"
)

// A calibration turns beliefs into probabilities: it multiplies them, and adds a bias for each class.
type calibration struct {
	inverseTemperature float64
	bias               []float32 // nil for none
}

const leastInverseTemperature, mostInverseTemperature = 1.0 / 64, 8.0

var uncalibrated = calibration{inverseTemperature: 1}

// calibrate finds the calibration that makes held-out pixels likeliest. The same pass matches their objects.
func (s *session) calibrate(ctx context.Context) (calibration, []objects.Match, error) {
	const mostBeliefs = 400_000
	if fair, err := s.canJudge(); err != nil || !fair {
		return uncalibrated, nil, err
	}
	held, err := s.heldOut(heldOutPixels)
	if err != nil {
		return uncalibrated, nil, err
	}
	classes := len(s.data.Classes)
	samplesPerPixel := float64(mostBeliefs/classes) / float64(exec.Pixels(held.pieces))

	beliefs, labels := make([][]float32, len(held.pieces)), make([][]uint8, len(held.pieces))
	matches := make([]objects.Match, len(held.pieces))
	err = s.eachHeldOut(ctx, held, true, func(i int, tile infer.Tile, truth raster.Mask) {
		matches[i] = matchObjects(tile, truth)
		chosen := scatteredPixels(truth, samplesPerPixel)
		beliefs[i] = make([]float32, len(chosen)*classes)
		tile.Beliefs().Gather(beliefs[i], classes, 1, chosen)
		for _, pixel := range chosen {
			labels[i] = append(labels[i], truth.Labels[pixel])
		}
	})
	if err != nil {
		return uncalibrated, nil, err
	}
	most := mostInverseTemperature
	if s.Plan.HasSeen(s.heldOutSplit()) {
		most = 1 // being right about its own training pixels is no ground for more confidence
	}
	calibrated, err := likeliestCalibration(slices.Concat(beliefs...), slices.Concat(labels...), classes, most)
	return calibrated, matches, err
}

func sum(counts []int64) (total int64) {
	for _, count := range counts {
		total += count
	}
	return total
}

// scatteredPixels picks about that share of the labelled pixels, at uneven steps that cannot fall in with a pattern.
func scatteredPixels(mask raster.Mask, share float64) (pixels []int32) {
	step := max(1/share, 1)
	for i := 0.0; (i+1)*step <= float64(len(mask.Labels)); i++ {
		_, jitter := math.Modf(i * math.Phi)
		if pixel := int32((i + jitter) * step); mask.Labels[pixel] != raster.Ignored {
			pixels = append(pixels, pixel)
		}
	}
	return pixels
}

// likeliestCalibration is a logistic regression from beliefs, which it overwrites, to labels.
// A class that the labels lack takes no part, and gets no bias. most bounds the inverse temperature.
func likeliestCalibration(beliefs []float32, labels []uint8, classes int, most float64) (calibration, error) {
	const (
		lowestBelief  = -1e4
		ridgePerClass = 0.03 // more classes leave fewer images to tell each one's bias
	)
	shares, present := make([]float64, classes), plan.ClassesIn(raster.Mask{Labels: labels}, classes)
	if present.Len() < 2 {
		return uncalibrated, nil
	}
	n, rows := float64(len(labels)), kernel.View(beliefs, len(labels), classes)
	kernel.Clamp(beliefs, beliefs, lowestBelief, -lowestBelief)
	for i, label := range labels {
		shares[label] += 1 / n
		for class := range classes {
			if !present[class] {
				rows.Row(i)[class] = lowestBelief
			}
		}
	}
	// The last variable is the inverse temperature's log. The others are the biases, each
	// times the root of its class's share, so that rare classes converge as fast as common ones.
	decode := func(x []float64) calibration {
		c := calibration{math.Exp(x[classes]), make([]float32, classes)}
		for class, share := range shares {
			if present[class] {
				c.bias[class] = float32(x[class] / math.Sqrt(share))
			}
		}
		return c
	}
	ridge, logs := ridgePerClass*float64(classes-1), kernel.NewMatrix(rows.Rows, classes)
	objective := func(x []float64) (loss float64, gradient []float64, _ error) {
		c, gradient := decode(x), make([]float64, len(x))
		logs.Fill(c.bias)
		kernel.Axpy(logs.Data, float32(c.inverseTemperature), beliefs)
		kernel.LogSoftmax(logs.Data, logs.Data, classes)
		for i, label := range labels {
			loss -= float64(logs.Row(i)[label]) / n
		}
		probabilities := logs
		kernel.Exp(probabilities.Data, logs.Data)
		for i, label := range labels {
			gradient[classes] -= float64(rows.Row(i)[label])
			for class, probability := range probabilities.Row(i) {
				gradient[class] += float64(probability)
				gradient[classes] += float64(probability * rows.Row(i)[class])
			}
		}
		for class, share := range shares {
			loss += ridge * x[class] * x[class] / 2
			gradient[class] = (gradient[class]/n-share)/math.Sqrt(max(share, 1/n)) + ridge*x[class]
		}
		gradient[classes] *= c.inverseTemperature / n
		return loss, gradient, nil
	}
	x, err := lbfgs.Minimise(objective, make([]float64, classes+1), lbfgs.Settings{
		Low:  append(slices.Repeat([]float64{math.Inf(-1)}, classes), math.Log(leastInverseTemperature)),
		High: append(slices.Repeat([]float64{math.Inf(1)}, classes), math.Log(most)),

		Evaluations: 25, Tolerance: 1e-4,
	})
	if err != nil {
		return uncalibrated, err
	}
	return decode(x), nil
}
