package infer

import (
	"context"
	"sync"
	"weak"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/reader"
	"github.com/potts/potts/sdk/raster"
)

// surveys remembers the whole-image fields of the latest tiled images, so that
// asking for box after box of one computes them once.
type surveys struct {
	mu    sync.Mutex
	known map[surveyKey]map[*exec.Node]raster.Field
}

type surveyKey struct {
	example  weak.Pointer[dataset.Example]
	z, depth int
}

const mostSurveys = 64

// partsOfSlice cuts the tile's slice as the layout says.
func (p *Predictor) partsOfSlice(l layout, tile exec.Piece) []exec.Piece {
	whole := reader.Whole(tile.Example).View
	slice := whole
	slice.Frame = whole.Frame.Slice(tile.Frame.Z)
	slice.Core = slice.Frame.Box()
	return reader.Pieces(tile.Example, p.tiling.Parts(whole, slice, l.partPixels))
}

// survey returns the whole-image fields that all tiles with the same slices as this one share. They
// are exactly the image's if that is one tile in parts, and otherwise come from windows spread over it.
func (p *Predictor) survey(ctx context.Context, l layout, tile exec.Piece) (map[*exec.Node]raster.Field, error) {
	s, key := &p.surveys, surveyKey{weak.Make(tile.Example), tile.Frame.Z, tile.Frame.Slices()}
	s.mu.Lock()
	fields, ok := s.known[key]
	s.mu.Unlock()
	if ok {
		return fields, nil
	}
	pass, whole := p.decoder.Pass(true), reader.Whole(tile.Example).View
	pass.Parameters = p.learned
	var mosaic exec.Mosaic
	if l.partPixels > 0 {
		pass.Pieces = p.partsOfSlice(l, tile)
		mosaic = exec.Stitched(whole.Frame.Slice(tile.Frame.Z), pass.Pieces)
	} else {
		pass.Pieces = reader.Pieces(tile.Example, p.tiling.Windows(whole, tile.View))
		mosaic = exec.Stacked(pass.Pieces)
	}
	fields, err := p.decoder.Program.Survey(ctx, pass, mosaic)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known == nil || len(s.known) == mostSurveys {
		s.known = map[surveyKey]map[*exec.Node]raster.Field{}
	}
	s.known[key] = fields
	return fields, nil
}
