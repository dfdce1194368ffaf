package flow

import (
	"context"
	"math"
	"slices"

	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/raster"
)

// calibrate finds the factor on log-probabilities that makes them likeliest on
// held-out pixels (temperature scaling). With none held out, it is 1.
func (p *Plan) calibrate(ctx context.Context) (float64, error) {
	const leastPieces, pixels, samples = 3, 4_500_000, 24_000
	from := validationPool
	if len(p.data.Validation) == 0 && slices.ContainsFunc(p.stages, func(s *stage) bool { return s.folds != nil }) {
		from = trainPool
	}
	held := p.examples(from)
	if len(held) == 0 {
		return 1, nil
	}
	output := p.node(p.output(), view{joint: true})
	targets, want := p.beliefNodes(output)
	pieces := p.tiling(targets).cutAll(held)
	pieces = spread(pieces, max(leastPieces, pixels*len(pieces)/sum(pixelsOf(pieces))))

	classes := len(p.classes)
	beliefs, labels := make([][]float32, len(pieces)), make([][]uint8, len(pieces))
	err := p.each(ctx, pieces, targets, func(ctx context.Context, b *batch) error {
		b.want = want
		if err := b.evaluate(ctx, targets...); err != nil {
			return err
		}
		for i := range b.pieces {
			tile, at := b.tile(output, i), b.first+i
			truth, err := tile.Truth()
			if err != nil {
				return err
			}
			chosen := spread(labelledPixels(truth), samples/len(pieces)+1)
			beliefs[at] = make([]float32, len(chosen)*classes)
			tile.beliefs().Gather(beliefs[at], classes, 1, chosen)
			for _, pixel := range chosen {
				labels[at] = append(labels[at], truth.Labels[pixel])
			}
		}
		return nil
	})
	sharpness := bestSharpness(slices.Concat(beliefs...), slices.Concat(labels...), classes)
	if p.hasSeen(from) {
		// Being right about its own training pixels is no ground for more confidence.
		sharpness = min(sharpness, 1)
	}
	return sharpness, err
}

// hasSeen reports whether some classifier's outputs for a pool are not held out.
func (p *Plan) hasSeen(from pool) bool {
	return slices.ContainsFunc(p.ofKind(protocol.Kind_KIND_CLASSIFIER), func(s *stage) bool {
		return s.plugin.Info.Fits && s.pool == from && s.folds == nil
	})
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

// bestSharpness bisects on the log-likelihood's slope, which only falls as sharpness grows.
func bestSharpness(beliefs []float32, labels []uint8, classes int) float64 {
	if len(labels) == 0 {
		return 1
	}
	const lowestBelief = -1e4
	kernel.Clamp(beliefs, beliefs, lowestBelief, -lowestBelief)
	probabilities := make([]float32, len(beliefs))
	low, high := 1.0/64, 8.0
	for range 12 {
		middle, slope := math.Sqrt(low*high), 0.0
		sharpen(probabilities, beliefs, classes, middle)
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
