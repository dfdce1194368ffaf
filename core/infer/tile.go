package infer

import (
	"math"
	"slices"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/exec"
	"github.com/potts/potts/core/feed"
	"github.com/potts/potts/core/learn"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// A Tile is the pipeline's answer for an image, or for part of a large one.
// It is valid only as long as its batch: during the call that it is passed to.
type Tile struct {
	Example *dataset.Example
	Frame   raster.Frame // all that was computed
	Core    raster.Box   // the pixels of the image that this tile decides

	// Graph and Solution are nil for a plain classifier.
	Graph    *energy.Graph
	Solution *energy.Solution

	decoder *Decoder
	batch   *exec.Batch
	index   int
	valid   []uint8 // over the frame; nil if every pixel has data
	holding *holding
}

// Tile returns the answer for the i-th piece of a batch of [Decoder.Pass] that has been evaluated.
func (d *Decoder) Tile(b *exec.Batch, i int) (Tile, error) {
	piece := b.Pieces[i]
	t := Tile{Example: piece.Example, Frame: piece.Frame, Core: piece.Core, decoder: d, batch: b, index: i}
	if d.solves() {
		t.Graph, t.Solution = b.Value(d.Output().Sources().Graph, i).Graph, b.Value(d.Output(), i).Solution
		t.Frame = t.Graph.Frame // which may be one slice of the piece
	}
	valid, err := b.Valid(i)
	if valid != nil {
		t.valid = t.within(raster.Mask{Frame: piece.Frame, Labels: valid}).Labels
	}
	return t, err
}

// within returns a mask of the tile's piece over the tile's frame.
func (t Tile) within(mask raster.Mask) raster.Mask {
	if mask.Slices() == t.Frame.Slices() {
		return mask
	}
	return mask.Slice(t.Frame.Z - mask.Z)
}

// Truth is the example's mask over the frame, and Ignored outside the core. Do not write to it.
func (t Tile) Truth() (raster.Mask, error) {
	mask, err := t.decoder.Truth(t.batch.Pieces[t.index])
	if err != nil {
		return mask, err
	}
	return t.within(mask), nil
}

// CoreOf returns the core's part of a mask that covers the frame. It may share the mask's memory.
func (t Tile) CoreOf(mask raster.Mask) raster.Mask {
	if t.Core == t.Frame.Box() {
		return mask
	}
	return raster.Mask{Frame: t.Frame.WithBox(t.Core), Labels: feed.Crop(mask.Labels, raster.Lattice{Frame: t.Frame, Cell: 1}, 1, t.Core)}
}

// Labels are the classes of the core's pixels, and Ignored where the image has no data.
func (t Tile) Labels() raster.Mask {
	labels := t.paint()
	feed.Void(labels.Labels, t.valid)
	return t.CoreOf(labels)
}

// paint labels the frame. A plain classifier decides the cells that are
// scored: pixels, unless the pipeline says otherwise.
func (t Tile) paint() raster.Mask {
	d := t.decoder
	if t.Solution != nil {
		return t.Graph.Paint(t.Solution.States)
	}
	cells := gridOf(raster.Lattice{Frame: t.Frame, Cell: d.scoredCell()}, d.Classes)
	switch {
	case d.Threshold != nil:
		states := make([]int32, cells.Nodes)
		for cell, odds := range t.LogOdds().Data {
			if odds > *d.Threshold {
				states[cell] = 1
			}
		}
		return cells.Paint(states)
	case cells.Cell == 1:
		return strongest(t.Beliefs())
	}
	return cells.Paint(exec.Likeliest(cells, t.Beliefs()))
}

// gridOf is a graph with a node for each cell, and no edges.
func gridOf(on raster.Lattice, classes int) *energy.Graph {
	return &energy.Graph{Frame: on.Frame, Cell: on.Cell, CellDepth: on.CellDepth, Classes: classes, Nodes: on.Cells()}
}

// leastProbability keeps logarithms finite.
const leastProbability = 1e-30

// Beliefs are log-probabilities over the frame, up to a constant for each cell and before calibration.
func (t Tile) Beliefs() raster.Field {
	d, g := t.decoder, t.Graph
	if g == nil {
		return *t.batch.Value(d.Output(), t.index).Field
	}
	var table []float32
	switch d.evidence() {
	case fromClassifier:
		return exec.Within(*t.batch.Value(d.finestClassifier(), t.index).Field, t.Frame)
	case fromLabels:
		return certain(t.paint(), d.Classes)
	case fromMarginals:
		table = make([]float32, len(t.Solution.Marginals))
		kernel.Clamp(table, t.Solution.Marginals, leastProbability, 1)
		kernel.Log(table, table)
	case fromConditionals:
		table = learn.Conditionals(g, t.terms(), t.Solution.States)
	}
	if d.hasLabelSets() {
		doubtLabelSets(table, g, t.terms(), t.Solution.States)
	}
	if g.Cell != 0 {
		return raster.Field{Lattice: g.Lattice(), Channels: g.Classes, Data: table}
	}
	pixels := raster.NewField(raster.Lattice{Frame: g.Frame, Cell: 1}, g.Classes)
	for pixel, node := range g.Regions {
		copy(pixels.Vector(pixel), table[int(node)*g.Classes:])
	}
	return pixels
}

func (t Tile) terms() (terms []energy.Term) {
	for _, n := range t.decoder.Output().Sources().Terms {
		terms = append(terms, *t.batch.Value(n, t.index).Term)
	}
	return terms
}

// certain is the beliefs that allow only each pixel's label.
func certain(labels raster.Mask, classes int) raster.Field {
	beliefs := raster.NewField(raster.Lattice{Frame: labels.Frame, Cell: 1}, classes)
	for pixel, label := range labels.Labels {
		beliefs.Vector(pixel)[label] = float32(-math.Log(leastProbability))
	}
	return beliefs
}

// LogOdds is the belief in the second of two classes, over the frame, on the cells that are scored.
func (t Tile) LogOdds() raster.Field {
	const lowest = -math.MaxFloat32 / 4 // so that a difference is finite
	beliefs := t.Beliefs()
	odds := raster.NewField(beliefs.Lattice, 1)
	for cell := range odds.Data {
		odds.Data[cell] = max(beliefs.Data[2*cell+1], lowest) - max(beliefs.Data[2*cell], lowest)
	}
	return odds.Resample(t.decoder.scoredCell())
}

// Probabilities calls visit with the calibrated class probabilities of each row of the core,
// from the top. They are NaN where the image has no data. y counts from the top of the
// image, and on through the slices of a volume.
func (t Tile) Probabilities(visit func(y int, row []float32) error) error {
	beliefs, frame := t.Beliefs(), t.Frame
	classes, resampler := beliefs.Channels, beliefs.Resampler(1)
	pixels, scratch := kernel.NewMatrix(frame.Width, classes), make([]float32, beliefs.Cols()*classes)
	left, right := t.Core.Min.X-frame.X, t.Core.Max.X-frame.X
	strongest := make([]int, right-left)
	missing := slices.Repeat([]float32{float32(math.NaN())}, classes)
	for z := t.Core.Min.Z; z < t.Core.Max.Z; z++ {
		for y := t.Core.Min.Y; y < t.Core.Max.Y; y++ {
			line := (z-frame.Z)*frame.Height + y - frame.Y
			clear(pixels.Data)
			resampler.AddRow(pixels, line, scratch)
			row := pixels.Data[left*classes : right*classes]
			t.decoder.calibrate(row, strongest)
			for x := left; t.valid != nil && x < right; x++ {
				if t.valid[line*frame.Width+x] == 0 {
					copy(pixels.Row(x), missing)
				}
			}
			if err := visit(z*frame.ImageHeight+y, row); err != nil {
				return err
			}
		}
	}
	return nil
}
