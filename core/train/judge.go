package train

import (
	"context"

	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/feed"
	"github.com/potts/potts/core/infer"
	"github.com/potts/potts/core/plan"
	"github.com/potts/potts/core/score"
	"github.com/potts/potts/sdk/raster"
)

// Calibration, the trial of branches and the pruning of optional steps all judge the whole pipeline on held-out pixels.

// heldOutPixels is enough to judge by.
const heldOutPixels = 4_500_000

// heldOutSplit is the one on which the pipeline's outputs are held out, if any is.
func (s *session) heldOutSplit() plan.Split {
	if len(s.data.Validation) == 0 && s.Plan.HasFolds() {
		return plan.Train
	}
	return plan.Validation
}

// canJudge reports whether held-out pixels are like those of new images. Scribbles are
// not: they are drawn where a model errs, and show neither edges nor any class's share.
func (s *session) canJudge() (bool, error) {
	counts, err := s.classCounts(s.heldOutSplit())
	return err == nil && counts.Pixels > 0 && !plan.Scribbled(sum(counts.Labelled), counts.Pixels-counts.Skipped), err
}

// heldOutTiles are some of the held-out pixels. Their truth hides the labels that no classifier could know.
type heldOutTiles struct {
	pieces []exec.Piece
	truth  func(exec.Piece) (raster.Mask, error)
}

// heldOut picks about so many pixels.
func (s *session) heldOut(pixels int) (heldOutTiles, error) {
	const leastPieces = 3
	unlearned, err := s.unlearned(s.Pipeline.Steps, s.heldOutSplit())
	decoder := s.decoder()
	pieces := s.passOver(examplesOf(s.data, s.heldOutSplit()), decoder.Pass(true)).Pieces
	pieces = feed.Evenly(pieces, max(leastPieces, pixels*len(pieces)/exec.Pixels(pieces)))
	return heldOutTiles{pieces, withoutClasses(decoder.Truth, unlearned)}, err
}

// eachHeldOut visits the pipeline's answer for each of the tiles, with its truth.
func (s *session) eachHeldOut(ctx context.Context, held heldOutTiles, beliefs bool, visit func(i int, tile infer.Tile, truth raster.Mask)) error {
	decoder := s.decoder()
	decoder.Truth = held.truth
	pass := s.passOver(nil, decoder.Pass(beliefs))
	pass.Pieces = held.pieces
	return s.eachTile(ctx, decoder, pass, func(i int, tile infer.Tile) error {
		truth, err := tile.Truth()
		if err == nil {
			visit(i, tile, truth)
		}
		return err
	})
}

// confusions are by image, so that those of pipelines that tile differently can be compared.
func (s *session) confusions(ctx context.Context, held heldOutTiles) ([]score.Confusion, error) {
	tiles := make([]score.Confusion, len(held.pieces))
	err := s.eachHeldOut(ctx, held, false, func(i int, tile infer.Tile, truth raster.Mask) {
		tiles[i] = score.Count(tile.CoreOf(truth), tile.Labels(), len(s.data.Classes))
	})
	if err != nil {
		return nil, err
	}
	var images []score.Confusion
	for i, confusion := range tiles {
		if i == 0 || held.pieces[i].Example != held.pieces[i-1].Example {
			images = append(images, confusion)
			continue
		}
		for at, pixels := range confusion {
			images[len(images)-1][at] += pixels
		}
	}
	return images, nil
}

func meanIoU(images []score.Confusion) score.Estimate {
	return score.NewEstimate(images, score.Confusion.MeanIoU)
}
