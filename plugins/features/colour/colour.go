// Package colour computes local colour statistics: the mean and deviation of
// each channel in 4×4 bins (Perronnin, Sánchez and Mensink 2010).
package colour

import (
	"cmp"

	"github.com/potts/potts/plugins/features/internal/descriptor"
	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the features stage "colour".
var Stage = sdk.Features[colour]("colour").Doc(`The mean and deviation of each channel in 4×4 bins around each cell, shortened by PCA.
It works on any number of channels. Give it the output of bands.`)

type colour struct {
	Bin  int `default:"4" min:"1" max:"256" doc:"side of one of the 4×4 bins, in cells of the input"`
	Cell int `default:"auto" min:"1" doc:"distance between descriptors, in pixels; auto is four cells of the input"`
	Dims int `default:"32" min:"1" doc:"principal components to keep"`

	Unit       int            `state:""` // the input's cell size
	Projection fit.Projection `state:""`
}

func (s *colour) layout() descriptor.Layout {
	return descriptor.Layout{Cell: s.Cell, Bin: s.Bin * s.Unit, Measure: s.powers, FinishBins: deviations}
}

func (s *colour) Traits(sdk.Setup) sdk.Traits {
	return sdk.Traits{Unsupervised: true, MaxInputs: 1, Reach: s.layout().Reach()}
}

func (s *colour) Fit(c *sdk.Call, data *sdk.Data) (err error) {
	s.Unit = data.Inputs[0].Cell
	s.Cell = cmp.Or(s.Cell, descriptor.Spacing*s.Unit)
	s.Projection, err = s.layout().Fit(c, data.Train, s.Dims)
	return err
}

func (s *colour) Extract(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	return s.layout().Extract(c, in[0], s.Projection), nil
}

// powers has each value followed by its square, averaged over half a bin.
func (s *colour) powers(image raster.Field) descriptor.Measures {
	step := 1
	for 4*step <= s.Bin {
		step *= 2
	}
	on, values := image.WithCell(step*image.Cell), image.Cols()*image.Channels
	across, down := image.ResamplerOn(on).Axes()
	return descriptor.Measures{Lattice: on, Channels: 2 * image.Channels, Row: func(dst kernel.Matrix, y int, scratch *pages.Room) {
		room := scratch.Matrix(5, values)
		means, turned, squares := room.RowSpan(0, 2), room.RowSpan(2, 4).Data, room.Row(4)
		means.Clear()
		down.Entries(y, func(row int, weight float32) {
			line := image.Row(row)
			kernel.Times(squares, line, line)
			kernel.Axpy(means.Row(0), weight, line)
			kernel.Axpy(means.Row(1), weight, squares)
		})
		kernel.Transpose(kernel.View(turned, values, 2), means)
		cells := kernel.View(means.Data[:2*values], dst.Cols, dst.Rows)
		across.Mul(cells, kernel.View(turned, image.Cols(), dst.Rows))
		kernel.Transpose(dst, cells)
	}}
}

// deviations replaces each mean square by a deviation.
func deviations(bins []float32) {
	const noise = 1e-5 // keeps rounding error in flat regions from the steep start of the root
	var scratch [256]float32
	for pairs := bins; len(pairs) > 0; {
		variances := scratch[:min(len(scratch), len(pairs)/2)]
		for i := range variances {
			variances[i] = pairs[2*i+1] - pairs[2*i]*pairs[2*i]
		}
		kernel.Clamp(variances, variances, noise, 1e30)
		kernel.Sqrt(variances, variances)
		for i, deviation := range variances {
			pairs[2*i+1] = 2 * deviation // doubled to hold its own against the means in the PCA
		}
		pairs = pairs[2*len(variances):]
	}
}
