// Package orientation computes the features of Kumar and Hebert's Discriminative
// Random Fields (ICCV 2003, section 5.1), which tell man-made structure from nature.
//
// Straight, parallel and perpendicular edges make a histogram of gradient
// orientations spiky. The features measure that, in windows around each cell.
package orientation

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the features stage "orientation".
var Stage = sdk.Features[orientation]("orientation").Doc(`Describes the histogram of gradient orientations in windows around each cell.
For each window it gives the logs of the histogram's heaved central-shift moments, |sin| of the angle between its two
highest peaks, and the place of the highest; and for each window after the first, how well that peak agrees with the
window before. One window gives the DRF paper's 5 single-site features, and three give its 14 multiscale ones.`)

type orientation struct {
	Cell      int     `default:"16" min:"1" max:"4096" doc:"side of a cell, in pixels"`
	Windows   []int   `default:"16,32,64" min:"1" max:"4096" doc:"sides of the windows centred on each cell, in pixels"`
	Moments   int     `default:"auto" min:"1" max:"3" doc:"moments for each window: by default 3 with one window, and 2 with more"`
	Bins      int     `default:"50" min:"4" max:"256" doc:"bins of the histogram, over half a turn"`
	Sigma     float64 `default:"0.5" min:"0.1" max:"32" doc:"scale of the gradient, in pixels"`
	Smoothing float64 `default:"0.7" min:"0.1" max:"32" doc:"deviation of the Gaussian that smooths the histogram, in bins"`

	block    int // the side of the squares that every window is made of
	binner   *binner
	shape    *shape
	smoother *kernel.Packed
}

func (s *orientation) Prepare() error {
	if len(s.Windows) == 0 {
		return fmt.Errorf("windows is empty; give at least one size, such as [%d]", s.Cell)
	}
	s.block = s.Cell
	for _, window := range s.Windows {
		s.block = gcd(gcd(s.block, window), s.overhang(window))
	}
	s.binner, s.smoother = newBinner(s.Bins, s.Sigma), circularSmoother(s.Bins, s.Smoothing)
	s.shape = newShape(s.Bins, cmp.Or(s.Moments, max(2, 4-len(s.Windows))))
	return nil
}

// overhang is how many pixels before its cell a window starts.
func (s *orientation) overhang(window int) int { return (window - s.Cell) / 2 }

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a)
}

func (s *orientation) Traits(sdk.Setup) sdk.Traits {
	reach := kernel.GaussianRadius(s.Sigma)
	if len(s.Windows) > 0 {
		reach += max(0, s.overhang(slices.Max(s.Windows))+1)
	}
	return sdk.Traits{MaxInputs: 1, Reach: reach}
}

func (s *orientation) Extract(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	image, windows := in[0].Resample(1), len(s.Windows)
	blocks := s.binner.histograms(image, s.block, c.Threads)
	out := c.NewField(image.WithCell(s.Cell), windows*s.shape.features()+windows-1)
	across, down := make([]*kernel.Sparse, windows), make([]*kernel.Sparse, windows)
	for w, window := range s.Windows {
		across[w], down[w] = s.windowMeans(image.Width, window), s.windowMeans(image.Height, window)
	}
	const rowsAtATime = 16
	parallel.Spans(c.Threads, out.Rows(), rowsAtATime, func(_, from, to int) {
		band := kernel.NewMatrix(blocks.Width, s.Bins)
		raw, smooth := kernel.NewMatrix(out.Cols(), s.Bins), kernel.NewMatrix(out.Cols(), s.Bins)
		peaks := make([]int, out.Cols()) // of the window before
		for row := from; row < to; row++ {
			for w := range windows {
				down[w].MulRow(band.Data, row, blocks.Lines())
				across[w].Mul(raw, band)
				s.smoother.Mul(smooth, raw)
				for col, before := range peaks {
					features := out.Vector(row*len(peaks) + col)
					peaks[col] = s.shape.describe(features[w*s.shape.features():], smooth.Row(col))
					if w > 0 {
						features[windows*s.shape.features()+w-1] = s.shape.agreement(before, peaks[col])
					}
				}
			}
		}
	})
	return out, nil
}

// windowMeans has a row for each cell along an axis, which sums the blocks of its
// window and divides by the pixels of the window that are inside the image.
func (s *orientation) windowMeans(length, window int) *kernel.Sparse {
	means := new(kernel.Sparse)
	for start := 0; start < length; start += s.Cell {
		// A small window in a cell that the image cuts short keeps at least the last block.
		low := min(max(start-s.overhang(window), 0), (length-1)/s.block*s.block)
		high := min(start-s.overhang(window)+window, length)
		for block := low / s.block; block*s.block < high; block++ {
			means.Add(block, 1/float32(high-low))
		}
		means.EndRow()
	}
	return means
}
