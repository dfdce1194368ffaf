// Package quadratic is the feature map under which a linear classifier draws quadratic boundaries.
package quadratic

import (
	"fmt"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the features stage "quadratic".
var Stage = sdk.Features[quadratic]("quadratic").Doc(`Standardises its inputs' channels, and adds their squares and pairwise products.
n channels give n + n(n+1)/2, so the DRF's 14 give 119. It takes at most 128.`)

type quadratic struct {
	Scaler fit.Scaler `state:""`
}

const (
	mostChannels = 128
	samples      = 10_000
	span         = 1024 // cells that one thread takes at a time
)

func (s *quadratic) Fit(_ *sdk.Call, data *sdk.Data) error {
	if n := data.Channels(); n > mostChannels {
		return fmt.Errorf("its inputs have %d channels, whose products would number %d; give it at most %d", n, fit.QuadraticSize(n), mostChannels)
	}
	cells, err := data.Train.Sample(sdk.Sampling{Count: samples})
	s.Scaler = fit.Standardise(cells.Matrix())
	return err
}

func (s *quadratic) Extract(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	joined := raster.Join(in)
	out := c.NewField(joined.Lattice, fit.QuadraticSize(joined.Channels))
	parallel.Spans(c.Threads, out.Cells(), span, func(_, from, to int) {
		rows := out.Matrix().RowSpan(from, to)
		scaled := rows.ColSpan(0, joined.Channels)
		s.Scaler.Apply(scaled, joined.Matrix().RowSpan(from, to))
		fit.Quadratic(rows, scaled)
	})
	return out, nil
}
