// Package pool averages a field over a window, or a region, around each cell.
package pool

import (
	"math"
	"sync"

	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the features stage "pool".
var Stage = sdk.Features[pool]("pool").Doc(`The mean of the input in a square window around each cell.
Wide windows change slowly, so they come on a coarser lattice. A window is cut short at the image's edge.`)

// pool is one size of window.
type pool struct {
	Radius float64 `default:"auto" min:"0.5" doc:"half the window's side, in cells of the input; auto is a third of the median image's side, from 3 to 11"`
	Cell   int     `default:"auto" min:"1" doc:"side of a cell, in pixels; auto is about half the radius"`
	Root   bool    `default:"true" doc:"take square roots of the means, which suits histograms; negative means become 0"`

	Unit int `state:""` // the input's cell size
}

func (p *pool) Traits(setup sdk.Setup) sdk.Traits {
	traits := sdk.Traits{Unsupervised: true, MaxInputs: 1, Reach: int(min(math.Ceil(p.Radius+1)*float64(p.Unit), raster.WholeImage))}
	if p.Unit > 0 && len(setup.Inputs) > 0 {
		traits.Scratch = float64(survey.FloatSize*setup.Inputs[0].Channels) / float64(p.Unit*p.Cell) // the input, narrowed along its rows
	}
	return traits
}

func (p *pool) Fit(_ *sdk.Call, data *sdk.Data) error {
	p.Unit = data.Inputs[0].Cell
	if p.Radius == 0 {
		side := math.Sqrt(float64(data.Train.Width) * float64(data.Train.Height))
		p.Radius = min(max(math.Round(side/3/float64(p.Unit)), 3), 11)
	}
	if p.Cell == 0 {
		for p.Cell = p.Unit; 4*float64(p.Cell) <= p.Radius*float64(p.Unit) && 2*p.Cell <= raster.WholeImage; {
			p.Cell *= 2
		}
	}
	return nil
}

func (p *pool) Extract(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	src := in[0]
	out := c.NewUnsetField(src.WithCell(p.Cell), src.Channels)
	across, down := p.windows(src.Width), p.windows(src.Height)
	room := rooms.Get().(*pages.Room)
	defer rooms.Put(room)
	// Along the rows first, since a row stays in the cache from window to window.
	narrowed := room.Matrix(src.Rows(), out.Cols()*src.Channels)
	parallel.For(c.Threads, src.Rows(), func(_, y int) {
		across.Mul(kernel.View(narrowed.Row(y), out.Cols(), src.Channels), src.Grid().Line(y))
	})
	parallel.For(c.Threads, out.Rows(), func(_, y int) {
		down.MulRow(out.Row(y), y, narrowed)
		if p.Root {
			root(out.Row(y))
		}
	})
	return out, nil
}

var rooms = sync.Pool{New: func() any { return new(pages.Room) }}

func root(means []float32) {
	kernel.Clamp(means, means, 0, math.MaxFloat32)
	kernel.Sqrt(means, means)
}

// windows has a row for each output cell along an axis of length pixels, which
// weighs the input's cells by how much of its window they take.
func (p *pool) windows(length int) *kernel.Sparse {
	rule, unit := new(kernel.Sparse), float64(p.Unit)
	for start := 0; start < length; start += p.Cell {
		centre := float64(start+min(start+p.Cell, length)) / 2
		low, high := max(centre-p.Radius*unit, 0), min(centre+p.Radius*unit, float64(length))
		for i := math.Floor(low / unit); i*unit < high; i++ {
			rule.Add(int(i), float32((min((i+1)*unit, high)-max(i*unit, low))/(high-low)))
		}
		rule.EndRow()
	}
	return rule
}
