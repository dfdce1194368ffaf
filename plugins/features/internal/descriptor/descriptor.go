// Package descriptor is what SIFT and colour descriptors share: a square of 4×4
// bins around each cell of a lattice, and a projection that shortens it.
package descriptor

import (
	"math"
	"sync"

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
	Cell int     // the distance between descriptors, in pixels
	Bin  float64 // the distance between a descriptor's bins, in pixels
	// Measure describes the field that the bins average.
	Measure func(image raster.Field) Measures
	// Finish turns the bins' means into descriptors, in place.
	Finish func(descriptors kernel.Matrix)
}

// Measures are a field that is computed a row at a time, as it is read.
type Measures struct {
	raster.Lattice
	Channels int
	// Row writes one, with a matrix row for each cell. It is called from several threads.
	Row func(dst kernel.Matrix, y int, scratch *pages.Room)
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
	measures, on := l.Measure(image), image.WithCell(l.Cell)
	across, down := l.bins(on.Width, measures.Cell), l.bins(on.Height, measures.Cell)
	n, visited := measures.Channels, (on.Rows()+every-1)/every
	threads := max(c.Threads, 1)
	parallel.Spans(threads, visited, max((visited+threads-1)/threads, 1), func(_, from, to int) {
		w := workspaces.Get().(*workspace)
		defer workspaces.Put(w)
		w.start(measures, int((Side+1)*max(1, l.Bin/float64(measures.Cell)))+2)
		blended, descriptors := w.blended.Matrix(measures.Cols(), n), w.descriptors.Matrix(on.Cols(), Side*Side*n)
		bins := kernel.View(descriptors.Data, on.Cols()*Side, Side*n) // a row for each column of bins
		for row := from * every; row < to*every; row += every {
			for j := range Side {
				w.blend(blended.Data, measures, down, row*Side+j)
				across.Mul(bins.ColSpan(j*n, (j+1)*n), blended)
			}
			l.Finish(descriptors)
			visit(row, descriptors)
		}
	})
}

// A workspace is one thread's scratch space. It keeps as many rows of measures as a descriptor spans, so that they stay in the cache.
type workspace struct {
	lines   kernel.Matrix
	held    []int // the row of measures that each line has
	weights kernel.Sparse

	ring, scratch, blended, descriptors pages.Room
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func (w *workspace) start(measures Measures, lines int) {
	w.lines, w.held = w.ring.Matrix(min(lines, measures.Rows()), measures.Cols()*measures.Channels), w.held[:0]
	for range w.lines.Rows {
		w.held = append(w.held, -1)
	}
}

// blend sets dst to the rows of measures, weighted by one row of a rule.
func (w *workspace) blend(dst []float32, measures Measures, rule *kernel.Sparse, row int) {
	w.weights.Reset()
	rule.Entries(row, func(y int, weight float32) {
		line := y % w.lines.Rows
		if w.held[line] != y {
			w.held[line] = y
			measures.Row(kernel.View(w.lines.Row(line), measures.Cols(), measures.Channels), y, &w.scratch)
		}
		w.weights.Add(line, weight)
	})
	w.weights.EndRow()
	w.weights.MulRow(dst, 0, w.lines)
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
