// Package descriptor is what SIFT and colour descriptors share: a square of 4×4
// bins around each cell of a lattice, and a projection that shortens it.
package descriptor

import (
	"math"

	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// Side is the number of bins across a descriptor, and down it.
const Side = 4

// Spacing is the usual distance between descriptors, in cells of their input.
const Spacing = 4

// A Layout says where descriptors lie and what they hold.
type Layout struct {
	Cell int     // the distance between descriptors, in pixels
	Bin  float64 // the distance between a descriptor's bins, in pixels
	// Measure returns the field that the bins average.
	Measure func(c *sdk.Call, image raster.Field) raster.Field
	// Finish turns the bins' means into descriptors, in place.
	Finish func(descriptors kernel.Matrix)
}

// Reach is how far from a cell its bins look, with a margin for Measure.
func (l Layout) Reach() int { return int(math.Ceil(l.Bin * (Side/2 + 2))) }

// Extract computes the projected descriptors of an image.
func (l Layout) Extract(c *sdk.Call, image raster.Field, p fit.Projection) raster.Field {
	out := c.NewField(image.WithCell(l.Cell), p.Axes.Cols)
	axes := kernel.Pack(p.Axes)
	l.eachRow(c, image, 1, func(row int, descriptors kernel.Matrix) {
		axes.Affine(out.Grid().Line(row), descriptors, p.Offset)
	})
	return out
}

// Fit finds the principal axes of a sample of the training images' descriptors.
func (l Layout) Fit(c *sdk.Call, train sdk.Split, dims int) (fit.Projection, error) {
	const wanted, megapixels = 30_000, 3
	images := min(train.Images, survey.Images(train, megapixels))
	cells := float64(train.Pixels) / float64(train.Images) * float64(images) / float64(l.Cell*l.Cell)
	every := max(1, int(math.Sqrt(cells/wanted)))
	var samples kernel.Matrix
	err := train.Examples(sdk.Pass{Images: images}, func(batch []sdk.Example) error {
		for _, example := range batch {
			l.eachRow(&sdk.Call{}, example.Inputs[0], every, func(_ int, descriptors kernel.Matrix) {
				for i := 0; i < descriptors.Rows; i += every {
					samples.Data = append(samples.Data, descriptors.Row(i)...)
				}
				samples = kernel.View(samples.Data, len(samples.Data)/descriptors.Cols, descriptors.Cols)
			})
		}
		return c.Err()
	})
	if err != nil {
		return fit.Projection{}, err
	}
	return fit.PCA(samples, dims)
}

// eachRow visits the descriptors of every so many rows of cells, on c's threads.
func (l Layout) eachRow(c *sdk.Call, image raster.Field, every int, visit func(row int, descriptors kernel.Matrix)) {
	measures, on := l.Measure(c, image), image.WithCell(l.Cell)
	across, down := l.bins(on.Width, measures.Cell), l.bins(on.Height, measures.Cell)
	n, lines := measures.Channels, measures.Grid().Lines()
	parallel.Spans(c.Threads, (on.Rows()+every-1)/every, 32, func(_, from, to int) {
		blended := kernel.NewMatrix(measures.Cols(), n)
		descriptors := kernel.NewMatrix(on.Cols(), Side*Side*n)
		bins := kernel.View(descriptors.Data, on.Cols()*Side, Side*n) // a row for each column of bins
		for row := from * every; row < to*every; row += every {
			for j := range Side {
				down.MulRow(blended.Data, row*Side+j, lines)
				across.Mul(bins.ColSpan(j*n, (j+1)*n), blended)
			}
			l.Finish(descriptors)
			visit(row, descriptors)
		}
	})
}

// bins has a row for each bin of each descriptor along an axis of length pixels.
// It weighs cells of the given size by a triangle that ends at the next bins.
func (l Layout) bins(length, cell int) *kernel.Sparse {
	cells, width := (length+cell-1)/cell, max(1, l.Bin/float64(cell))
	rule := new(kernel.Sparse)
	for start := 0; start < length; start += l.Cell {
		for bin := range Side {
			centre := (float64(start)+float64(l.Cell)/2+(float64(bin)-(Side-1)/2.0)*l.Bin)/float64(cell) - 0.5
			first, last := int(math.Floor(centre-width))+1, int(math.Ceil(centre+width))-1
			total := 0.0
			for i := first; i <= last; i++ {
				total += width - math.Abs(float64(i)-centre)
			}
			for i := first; i <= last; i++ {
				rule.Add(kernel.Mirror(i, cells), float32((width-math.Abs(float64(i)-centre))/total))
			}
			rule.EndRow()
		}
	}
	return rule
}
