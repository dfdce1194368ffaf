package train

import (
	"context"
	"math"
	"slices"

	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/feed"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/core/plan"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// calibrate finds the factor on log-probabilities that makes them likeliest on
// held-out pixels (temperature scaling). With none held out, it is 1.
func (s *session) calibrate(ctx context.Context) (inverseTemperature float64, err error) {
	const leastPieces, pixels, samples = 3, 4_500_000, 24_000
	split := plan.Validation
	if len(s.data.Validation) == 0 && s.Plan.HasFolds() {
		split = plan.Train
	}
	decoder := s.decoder()
	pass := s.passOver(examplesOf(s.data, split), decoder.Pass(true))
	if len(pass.Pieces) == 0 {
		return 1, nil
	}
	pass.Pieces = feed.Evenly(pass.Pieces, max(leastPieces, pixels*len(pass.Pieces)/exec.Pixels(pass.Pieces)))

	beliefs, labels := make([][]float32, len(pass.Pieces)), make([][]uint8, len(pass.Pieces))
	err = s.eachTile(ctx, decoder, pass, func(i int, tile infer.Tile) error {
		truth, err := tile.Truth()
		if err != nil {
			return err
		}
		chosen := feed.Evenly(labelledPixels(truth), samples/len(pass.Pieces)+1)
		beliefs[i] = make([]float32, len(chosen)*decoder.Classes)
		tile.Beliefs().Gather(beliefs[i], decoder.Classes, 1, chosen)
		for _, pixel := range chosen {
			labels[i] = append(labels[i], truth.Labels[pixel])
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	inverseTemperature = likeliestInverseTemperature(slices.Concat(beliefs...), slices.Concat(labels...), decoder.Classes)
	if s.Plan.HasSeen(split) {
		// Being right about its own training pixels is no ground for more confidence.
		inverseTemperature = min(inverseTemperature, 1)
	}
	return inverseTemperature, nil
}

func labelledPixels(mask raster.Mask) []int32 {
	pixels := make([]int32, 0, len(mask.Labels))
	for pixel, label := range mask.Labels {
		if label != raster.Ignored {
			pixels = append(pixels, int32(pixel))
		}
	}
	return pixels
}

// likeliestInverseTemperature bisects on the log-likelihood's slope, which only falls as the factor grows.
func likeliestInverseTemperature(beliefs []float32, labels []uint8, classes int) float64 {
	if len(labels) == 0 {
		return 1
	}
	const lowestBelief = -1e4
	kernel.Clamp(beliefs, beliefs, lowestBelief, -lowestBelief)
	probabilities := make([]float32, len(beliefs))
	low, high := 1.0/64, 8.0
	for range 12 {
		middle, slope := math.Sqrt(low*high), 0.0
		infer.Softmax(probabilities, beliefs, classes, middle)
		for i, label := range labels {
			row := beliefs[i*classes:][:classes]
			slope += float64(row[label] - kernel.Dot(row, probabilities[i*classes:][:classes]))
		}
		if slope > 0 {
			low = middle
		} else {
			high = middle
		}
	}
	return math.Sqrt(low * high)
}
