// Package sift computes dense RootSIFT: histograms of gradient orientation in
// 4×4 bins (Lowe 2004), normalised and square-rooted (Arandjelović and
// Zisserman 2012), on a regular lattice.
package sift

import (
	"cmp"
	"math"

	"github.com/potts/potts/plugins/features/internal/descriptor"
	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the features stage "sift".
var Stage = sdk.Features[sift]("sift").Doc(`Dense RootSIFT descriptors of the input's first channel, shortened by PCA.
They describe local shape and texture whatever the contrast. Give it the output of bands.`)

type sift struct {
	Bin   int     `default:"4" min:"1" max:"256" doc:"side of one of the 4×4 bins, in cells of the input"`
	Cell  int     `default:"auto" min:"1" doc:"distance between descriptors, in pixels; auto is four cells of the input"`
	Dims  int     `default:"48" min:"1" max:"128" doc:"principal components to keep"`
	Floor float64 `default:"0.01" min:"0.000001" doc:"mean gradient below which descriptors fade, so that noise is not raised to texture"`

	Unit       int            `state:""` // the input's cell size
	Projection fit.Projection `state:""`
}

const orientations = 8

func (s *sift) layout() descriptor.Layout {
	return descriptor.Layout{Cell: s.Cell, Bin: float64(s.Bin * s.Unit), Measure: s.gradients, Finish: s.normalise}
}

func (s *sift) Traits(sdk.Setup) sdk.Traits {
	return sdk.Traits{Unsupervised: true, MaxInputs: 1, Reach: s.layout().Reach()}
}

func (s *sift) Fit(c *sdk.Call, data *sdk.Data) (err error) {
	s.Unit = data.Inputs[0].Cell
	s.Cell = cmp.Or(s.Cell, descriptor.Spacing*s.Unit)
	s.Projection, err = s.layout().Fit(c, data.Train, s.Dims)
	return err
}

func (s *sift) Extract(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	return s.layout().Extract(c, in[0], s.Projection), nil
}

// gradients shares each cell's gradient between the two nearest of eight
// directions. Large bins work on a reduced image, which also sets their scale.
func (s *sift) gradients(image raster.Field) descriptor.Measures {
	step := 1
	for 6*step <= s.Bin {
		step *= 2
	}
	reduced := image.Resample(step * image.Cell)
	grey := raster.NewField(reduced.Lattice, 1)
	kernel.Transpose(kernel.View(grey.Data, 1, grey.Cells()), reduced.Matrix().ColSpan(0, 1))
	cols, rows := grey.Cols(), grey.Rows()
	return descriptor.Measures{Lattice: grey.Lattice, Channels: orientations, Row: func(dst kernel.Matrix, y int, _ *pages.Room) {
		above, here, below := grey.Row(max(y-1, 0)), grey.Row(y), grey.Row(min(y+1, rows-1))
		clear(dst.Data)
		for x := range here {
			share((*[orientations]float32)(dst.Data[x*orientations:]), here[min(x+1, cols-1)]-here[max(x-1, 0)], below[x]-above[x])
		}
	}}
}

// share writes (dx, dy) as a sum of one axis and one diagonal, which needs no
// arctangent. Bins 0 to 3 are right, left, down and up, and 4 to 7 the diagonals.
// Signs are read as bits because branches on them cannot be predicted.
func share(bins *[orientations]float32, dx, dy float32) {
	const sign = 1 << 31
	x, y := math.Float32bits(dx), math.Float32bits(dy)
	left, up := x>>31, y>>31
	x, y = x&^sign, y&^sign
	steep := (x - y) >> 31
	short, long := math.Float32frombits(min(x, y)), math.Float32frombits(max(x, y))
	bins[(left&^steep|up&steep|steep<<1)%orientations] = long - short
	bins[(4|up<<1|left)%orientations] = math.Sqrt2 * short
}

func (s *sift) normalise(descriptors kernel.Matrix) {
	floor := float32(s.Floor) * descriptor.Side * descriptor.Side
	for i := range descriptors.Rows {
		d := descriptors.Row(i)
		kernel.Scale(d, 1/(kernel.Sum(d)+floor), d)
	}
	kernel.Sqrt(descriptors.Data, descriptors.Data)
}
