// Package colour computes local colour statistics: the mean and deviation of
// each channel in 4×4 bins (Perronnin, Sánchez and Mensink 2010).
package colour

import (
	"cmp"

	"github.com/potts/potts/plugins/features/internal/descriptor"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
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
	return descriptor.Layout{Cell: s.Cell, Bin: float64(s.Bin * s.Unit), Measure: s.powers, Finish: deviations}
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
func (s *colour) powers(c *sdk.Call, image raster.Field) raster.Field {
	step := 1
	for 4*step <= s.Bin {
		step *= 2
	}
	out := raster.NewField(image.WithCell(step*image.Cell), 2*image.Channels)
	parallel.Spans(c.Threads, out.Rows(), 8, func(_, from, to int) {
		src := image.Strip(from*step, min(to*step, image.Rows()))
		both := raster.NewField(src.Lattice, out.Channels)
		for i, v := range src.Data {
			both.Data[2*i], both.Data[2*i+1] = v, v*v
		}
		out.Strip(from, to).AddResampled(both, 0)
	})
	return out
}

// deviations replaces each mean square by a deviation.
func deviations(descriptors kernel.Matrix) {
	const noise = 1e-5 // keeps rounding error in flat regions from the steep start of the root
	var scratch [256]float32
	for pairs := descriptors.Data; len(pairs) > 0; {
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
