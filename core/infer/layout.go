package infer

import (
	"slices"
	"time"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/feed"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/core/plan"
	"github.com/potts/potts/core/reader"
	"github.com/potts/potts/sdk/raster"
)

// A layout is the pieces in which a box of an image is labelled.
//
// The model alone decides the tiles. Where the budget cannot hold one, it is
// computed in parts, which get the whole-image fields that the tile would have had.
type layout struct {
	pieces []exec.Piece
	// partPixels is set if each slice is one tile, but is computed in parts of that size.
	partPixels int
	// stitches is set if only the evidence is computed in those parts, and the random field sees the whole slice.
	stitches bool
	held     int // bytes that the image takes from its first piece to its last
}

// isCut reports whether the pieces cut the image's slices.
func (l layout) isCut() bool { return isPartOfSlice(l.pieces[0]) }

func isPartOfSlice(p exec.Piece) bool { return p.Frame.Box().Plane() != p.Example.Box().Plane() }

// lay cuts a box of an example into pieces that fit the budget. extra is the memory that the request needs for it.
func (p *Predictor) lay(e *dataset.Example, box raster.Box, extra int) (layout, error) {
	whole := reader.Whole(e).View
	tiles := p.tiling.CutBox(whole, box)
	largest := slices.MaxFunc(tiles, func(a, b feed.View) int { return a.Frame.Pixels() - b.Frame.Pixels() })
	l := layout{pieces: reader.Pieces(e, tiles), held: reader.DecodedBytes(e) + extra}
	bytesFor := func(pixels int) int { return int(exec.Overhead * p.demands.BytesPerPixel * float64(pixels)) }
	job := "labelling " + e.Name
	_, tooLarge := p.Spare(job, l.held+bytesFor(largest.Frame.Pixels()))
	if tooLarge == nil {
		return l, nil
	}

	isOneTile, least := !l.isCut(), p.tiling.LeastPart(largest)
	mosaic := p.tiling.Pixels() / 2
	if isOneTile {
		mosaic = largest.Frame.Pixels()
	}
	mosaic = int(exec.SurveyBytes(p.decoder.Pass(true).Targets) * float64(mosaic))
	if isOneTile && p.demands.Global {
		return p.layStitched(l, largest, mosaic, tooLarge)
	}
	if mosaic+bytesFor(least) >= bytesFor(largest.Frame.Pixels()) {
		return l, tooLarge
	}
	spare, err := p.Spare(job, l.held+mosaic+bytesFor(least))
	if err != nil {
		return l, err
	}
	pixels := least + int(float64(spare)/exec.Overhead/p.demands.BytesPerPixel)
	l.pieces, l.held = nil, l.held+mosaic
	for _, tile := range tiles {
		l.pieces = append(l.pieces, reader.Pieces(e, p.tiling.Parts(whole, tile, pixels))...)
	}
	if isOneTile {
		l.partPixels = pixels
	}
	return l, nil
}

// layStitched has the evidence of a tile computed in parts. survey is the memory that its whole-image fields need.
func (p *Predictor) layStitched(l layout, tile feed.View, survey int, tooLarge error) (layout, error) {
	program, targets := p.decoder.Program, p.decoder.Pass(true).Targets
	evidence := program.Evidence(targets)
	demands, pixels := program.Demands(evidence), float64(tile.Frame.Pixels())
	least := plan.NewTiling(demands).LeastPart(tile)
	if least == tile.Frame.Pixels() {
		return l, tooLarge
	}
	held, above := exec.BytesAbove(evidence, targets)
	stitched, perPixel := int(held*pixels), exec.Overhead*demands.BytesPerPixel
	job := "labelling " + l.pieces[0].Example.Name
	// A solver states the most that it could hold, so the random field is given no overhead.
	if _, err := p.Spare(job, l.held+stitched+int(max(above*pixels, float64(survey)+perPixel*float64(least)))); err != nil {
		return l, err
	}
	l.held += stitched + survey
	spare, err := p.Spare(job, l.held)
	l.stitches, l.partPixels = true, int(float64(spare)/perPixel)
	return l, err
}

// bytesOf is the memory that a layout needs, one piece at a time.
func (p *Predictor) bytesOf(l layout) int {
	pixels := 0
	for _, piece := range l.pieces {
		pixels = max(pixels, piece.Frame.Pixels())
	}
	return l.held + int(exec.Overhead*p.demands.BytesPerPixel*float64(pixels))
}

// keeping gives features half of the memory that a prediction of that many bytes leaves.
// It keeps none if a step reads a file for each image, which may have changed by the next time.
func (p *Predictor) keeping(bytes int) *exec.Keeping {
	spare, err := p.Spare(labelling, bytes)
	readsByName := func(step *pipeline.Step) bool { return p.ReadsByName(step.Name) }
	if err != nil || !p.KeepFields || slices.ContainsFunc(p.decoder.Program.Pipeline.Steps, readsByName) {
		return nil
	}
	return &exec.Keeping{Limit: spare / 2, Features: true, Since: time.Now()}
}
