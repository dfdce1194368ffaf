// Package sift computes dense RootSIFT: histograms of gradient orientation in
// 4×4 bins (Lowe 2004), normalised and square-rooted (Arandjelović and
// Zisserman 2012), on a regular lattice.
package sift

import (
	"cmp"
	"math"
	"slices"

	"github.com/potts/potts/plugins/features/internal/descriptor"
	"github.com/potts/potts/plugins/features/internal/slopes"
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
	return descriptor.Layout{Cell: s.Cell, Bin: s.Bin * s.Unit, Measure: s.gradients, Finish: s.normalise}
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
	cols := grey.Cols()
	return descriptor.Measures{Lattice: grey.Lattice, Channels: orientations, Row: func(dst kernel.Matrix, y int, scratch *pages.Room) {
		room := scratch.Matrix(2, cols)
		dx, dy := room.Row(0), room.Row(1)
		slopes.Row(dx, dy, grey, y)
		shareGradients(&gradientRow{dst.Data[:orientations*cols], dx, dy})
	}}
}

// A gradientRow has a row of bins for each direction: right, left, down and up, and then the diagonals.
type gradientRow struct{ bins, dx, dy []float32 }

// shareGradientsPortable writes each gradient as a sum of one axis and one diagonal, which needs no arctangent.
func shareGradientsPortable(p *gradientRow) {
	for x, dx := range p.dx {
		right, left, down, up := max(dx, 0), max(-dx, 0), max(p.dy[x], 0), max(-p.dy[x], 0)
		for i, share := range [orientations]float32{
			right - (down + up), left - (down + up), down - (right + left), up - (right + left),
			math.Sqrt2 * min(right, down), math.Sqrt2 * min(left, down), math.Sqrt2 * min(right, up), math.Sqrt2 * min(left, up),
		} {
			p.bins[i*len(p.dx)+x] = max(share, 0)
		}
	}
}

const length = descriptor.Side * descriptor.Side * orientations

func (s *sift) normalise(descriptors kernel.Matrix) {
	rootShares(&histograms{descriptors.Data[:descriptors.Rows*length], descriptors.Rows, float32(s.Floor) * descriptor.Side * descriptor.Side})
}

// histograms are one or more descriptors, and what is added to the sum of each.
type histograms struct {
	values []float32
	count  int
	floor  float32
}

func rootSharesPortable(p *histograms) {
	for d := range slices.Chunk(p.values, length) {
		kernel.Scale(d, 1/(kernel.Sum(d)+p.floor), d)
	}
	kernel.Sqrt(p.values, p.values)
}
