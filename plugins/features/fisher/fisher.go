// Package fisher describes a whole image by how its cells pull on a Gaussian
// mixture: the improved Fisher vector (Perronnin, Sánchez and Mensink, 2010).
package fisher

import (
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the features stage "fisher".
var Stage = sdk.Features[fisher]("fisher").Doc(`One Fisher vector for the whole image, for the presence classifier.
Each input is decorrelated and has its own Gaussian mixture, fitted without labels.
Its part of the output is the gradient for the mixture's means and deviations, square-rooted and of unit length.`)

type fisher struct {
	Components int `default:"32" min:"1" max:"1024" doc:"Gaussians in each input's mixture"`
	Dims       int `default:"40" min:"1" doc:"the most principal components that are kept of an input"`
	Cells      int `default:"2500" min:"1" doc:"the most cells of an image that are looked at, evenly spread"`
	Samples    int `default:"20000" min:"1" doc:"cells that the mixtures are fitted on"`
	Images     int `default:"100" min:"1" doc:"the most images that those are drawn from"`

	Vocabularies []vocabulary `state:""`
}

// A vocabulary models the cells of one input.
type vocabulary struct {
	Scaler     fit.Scaler
	Projection fit.Projection
	Mixture    fit.Mixture
}

const (
	rounds        = 12
	leastVariance = 1e-3 // of standardised channels
)

func (f *fisher) Traits(sdk.Setup) sdk.Traits {
	return sdk.Traits{Unsupervised: true, Reach: raster.WholeImage}
}

func (f *fisher) Fit(c *sdk.Call, data *sdk.Data) error {
	samples, err := data.Train.Sample(sdk.Sampling{Pass: sdk.Pass{Images: f.Images}, Count: f.Samples, Unlabelled: true})
	if err != nil {
		return err
	}
	if len(samples.Values) == 0 {
		return errors.New("there are no training images")
	}
	all, first := samples.Matrix(), 0
	for _, in := range data.Inputs {
		v, err := f.fitVocabulary(c, all.ColSpan(first, first+in.Channels))
		if err != nil {
			return err
		}
		f.Vocabularies = append(f.Vocabularies, v)
		first += in.Channels
	}
	return nil
}

func (f *fisher) fitVocabulary(c *sdk.Call, cells kernel.Matrix) (v vocabulary, err error) {
	v.Scaler = fit.Standardise(cells)
	v.Scaler.Apply(cells, cells)
	v.Projection, err = fit.PCA(cells, f.Dims)
	if err != nil {
		return v, err
	}
	v.Mixture, err = fit.EM{Components: f.Components, Rounds: rounds, Ridge: leastVariance}.Fit(project(v.Projection, cells, new(pages.Room)), c.Rand(), c.Threads)
	return v, err
}

func project(p fit.Projection, cells kernel.Matrix, room *pages.Room) kernel.Matrix {
	projected := room.Matrix(cells.Rows, p.Axes.Cols)
	p.Apply(projected, cells)
	return projected
}

// whole is the scaler and the projection in one.
func (v *vocabulary) whole() fit.Projection {
	p := fit.Projection{Axes: v.Projection.Axes, Offset: slices.Clone(v.Projection.Offset)}
	p.Axes.Data = slices.Clone(p.Axes.Data)
	v.Scaler.Fold(p.Axes, p.Offset)
	return p
}

type workspace struct{ cells, projected pages.Room }

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func (f *fisher) Extract(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	vectors := make([][]float32, len(in))
	parallel.For(c.Threads, len(in), func(_, i int) {
		w := workspaces.Get().(*workspace)
		defer workspaces.Put(w)
		vectors[i] = f.Vocabularies[i].encode(subsample(in[i], f.Cells, &w.cells), &w.projected)
	})
	all := slices.Concat(vectors...)
	return raster.Field{Lattice: in[0].WithCell(raster.WholeImage), Channels: len(all), Data: all}, nil
}

// subsample copies at most limit cells of a field, from evenly spaced rows and columns.
func subsample(f raster.Field, limit int, room *pages.Room) kernel.Matrix {
	step := max(1, math.Sqrt(float64(f.Cells())/float64(limit)))
	rows := min(max(1, int(float64(f.Rows())/step)), limit)
	cols := min(f.Cols(), limit/rows)
	cells := room.Matrix(rows*cols, f.Channels)
	for y := range rows {
		line := f.Grid().Line((2*y + 1) * f.Rows() / (2 * rows))
		for x := range cols {
			copy(cells.Row(y*cols+x), line.Row((2*x+1)*f.Cols()/(2*cols)))
		}
	}
	return cells
}

// encode returns the Fisher vector of cells.
func (v *vocabulary) encode(cells kernel.Matrix, room *pages.Room) []float32 {
	m, dims := &v.Mixture, v.Mixture.Means.Cols
	statistics := m.Statistics(project(v.whole(), cells, room))
	vector := make([]float32, 0, 2*dims*len(m.Weights))
	for j, weight := range m.Weights {
		sums, scale := statistics.RawRowView(j), 1/math.Sqrt(float64(weight))
		count := sums[2*dims]
		for d := range dims {
			mean, variance := float64(m.Means.Row(j)[d]), float64(m.Variances.Row(j)[d])
			first := sums[d] - count*mean                        // Σ (x − mean)
			second := sums[dims+d] - mean*(2*sums[d]-count*mean) // Σ (x − mean)²
			vector = append(vector, signedRoot(scale*first/math.Sqrt(variance)), signedRoot(scale*(second/variance-count)/math.Sqrt2))
		}
	}
	if squares := kernel.Dot(vector, vector); squares > 0 {
		kernel.Scale(vector, float32(1/math.Sqrt(float64(squares))), vector)
	}
	return vector
}

func signedRoot(x float64) float32 { return float32(math.Copysign(math.Sqrt(math.Abs(x)), x)) }
