// Package codebook turns descriptors into counts of visual words.
package codebook

import (
	"cmp"
	"sync"

	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the features stage "codebook".
var Stage = sdk.Features[codebook]("codebook").Doc(`Histograms of visual words, with a k-means codebook for each input.
The inputs are read on the coarsest of their lattices, and each vector counts for its nearest word. Follow it with pool.`)

// codebook has the same number of words for each input.
type codebook struct {
	Words int `default:"160" min:"2" max:"4096" doc:"words for each input"`
	Cell  int `default:"auto" min:"1" doc:"side of the cell that a histogram covers, in pixels; auto is two cells of the coarsest input"`

	Unit    int             `state:""` // the cell size at which words are found
	Centres []kernel.Matrix `state:""`

	quantisers []fit.Quantiser
}

func (b *codebook) Prepare() error {
	b.quantisers = nil
	for _, centres := range b.Centres {
		b.quantisers = append(b.quantisers, fit.NewQuantiser(centres))
	}
	return nil
}

// Traits ignores the labels only if they are scribbles, which cover too little to draw words from.
func (*codebook) Traits(setup sdk.Setup) sdk.Traits {
	return sdk.Traits{Unsupervised: setup.Data == nil || survey.Scribbled(setup.Data.Train)}
}

// Fit draws rare classes more often, so they get words of their own.
func (b *codebook) Fit(c *sdk.Call, data *sdk.Data) error {
	const samplesPerWord, rounds = 200, 10
	b.Unit = 0
	for _, in := range data.Inputs {
		b.Unit = max(b.Unit, in.Cell)
	}
	b.Cell = cmp.Or(b.Cell, min(2*b.Unit, raster.WholeImage))
	samples, err := data.Train.Sample(sdk.Sampling{
		Pass:  sdk.Pass{Images: survey.Images(data.Train, 6)},
		Count: samplesPerWord * b.Words, Balance: 0.5, Unlabelled: survey.Scribbled(data.Train),
	})
	if err != nil {
		return err
	}
	all, first, random := samples.Matrix(), 0, c.Rand()
	b.Centres = nil
	for _, in := range data.Inputs {
		own := kernel.NewMatrix(all.Rows, in.Channels)
		own.CopyFrom(all.ColSpan(first, first+in.Channels))
		b.Centres = append(b.Centres, fit.KMeans(own, b.Words, rounds, random, c.Threads))
		first += in.Channels
	}
	return b.Prepare()
}

// Extract gives each cell, for each input, the share of its vectors that went to each word.
func (b *codebook) Extract(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	const vectorsAtOnce = 512 // whose histograms stay in the cache
	out := c.NewUnsetField(in[0].WithCell(b.Cell), len(in)*b.Words)
	on := out.WithCell(min(b.Unit, b.Cell))
	across, down := owners(on.Width, on.Cell, b.Cell), owners(on.Height, on.Cell, b.Cell)
	resamplers := make([]raster.Resampler, len(in))
	for i, input := range in {
		if input.Cell != on.Cell {
			resamplers[i] = input.Resampler(on.Cell)
		}
	}
	firstIn := func(row int) int { return min((row*b.Cell+on.Cell-1)/on.Cell, on.Rows()) }
	parallel.Spans(c.Threads, out.Rows(), max(1, vectorsAtOnce*out.Rows()/on.Cells()), func(_, from, to int) {
		w := workspaces.Get().(*workspace)
		defer workspaces.Put(w)
		out.Grid().Lines().RowSpan(from, to).Clear()
		top, bottom := firstIn(from), firstIn(to)
		words := make([]int32, (bottom-top)*len(across))
		for i, input := range in {
			b.quantisers[i].Nearest(words, w.read(input, resamplers[i], on, top, bottom))
			for y, row := range down[top:bottom] {
				line, found := out.Row(row.cell)[i*b.Words:], words[y*len(across):]
				for x, col := range across {
					line[col.cell*out.Channels+int(found[x])] += row.share * col.share
				}
			}
		}
	})
	return out, nil
}

type workspace struct{ vectors, line pages.Room }

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// read returns an input's vectors in some rows of a lattice.
func (w *workspace) read(input raster.Field, resampler raster.Resampler, on raster.Lattice, top, bottom int) kernel.Matrix {
	cols := on.Cols()
	if input.Cell == on.Cell {
		return input.Matrix().RowSpan(top*cols, bottom*cols)
	}
	vectors, line := w.vectors.Matrix((bottom-top)*cols, input.Channels), w.line.Matrix(input.Cols(), input.Channels)
	across, down := resampler.Axes()
	for y := range bottom - top {
		down.MulRow(line.Data, top+y, input.Grid().Lines())
		across.Mul(vectors.RowSpan(y*cols, (y+1)*cols), line)
	}
	return vectors
}

// An owner is the large cell in which a small one starts, and the small one's share of it.
type owner struct {
	cell  int
	share float32
}

func owners(length, small, large int) []owner {
	var all []owner
	counts := make([]float32, (length+large-1)/large)
	for start := 0; start < length; start += small {
		all = append(all, owner{cell: start / large})
		counts[start/large]++
	}
	for i := range all {
		all[i].share = 1 / counts[all[i].cell]
	}
	return all
}
