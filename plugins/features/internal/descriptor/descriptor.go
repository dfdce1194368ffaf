// Package descriptor is what SIFT and colour descriptors share: a square of 4×4
// bins around each cell of a lattice, and a projection that shortens it.
package descriptor

import (
	"math"

	"github.com/potts/potts/plugins/internal/pages"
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
	Cell int // the distance between descriptors, in pixels
	Bin  int // the distance between a descriptor's bins, in pixels
	// Measure describes the field that the bins average.
	Measure func(image raster.Field) Measures
	// FinishBins, if set, changes the means of some bins, in place.
	FinishBins func(bins []float32)
	// Finish, if set, changes whole descriptors, in place.
	Finish func(descriptors kernel.Matrix)
}

// Measures are a field that is computed a row at a time, as it is read.
type Measures struct {
	raster.Lattice
	Channels int
	// Row writes one, with a matrix row for each channel. It is called from several threads.
	Row func(dst kernel.Matrix, y int, scratch *pages.Room)
}

// Reach is how far from a cell its bins look, with a margin for Measure.
func (l Layout) Reach() int { return l.Bin * (Side/2 + 2) }

// Extract computes the projected descriptors of an image.
func (l Layout) Extract(c *sdk.Call, image raster.Field, p fit.Projection) raster.Field {
	out := c.NewUnsetField(image.WithCell(l.Cell), p.Axes.Cols)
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
	grid, rows := l.newGrid(image), image.WithCell(l.Cell).Rows()
	threads, visited := max(c.Threads, 1), (rows+every-1)/every
	parallel.Spans(threads, visited, max((visited+threads-1)/threads, 1), func(_, from, to int) {
		w := workspaces.Get().(*workspace)
		defer workspaces.Put(w)
		w.start(grid)
		for row := from * every; row < to*every; row += every {
			visit(row, w.describe(grid, row))
		}
	})
}
