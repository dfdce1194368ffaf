package flow

import (
	"image"
	"math"
	"slices"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/learn"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/protocol"
	"github.com/potts/potts/sdk/raster"
)

// A Tile is the pipeline's answer for an image, or for part of a large one.
// It is valid only during the call that it is passed to.
type Tile struct {
	Example *dataset.Example
	Frame   raster.Frame
	Core    image.Rectangle // the pixels of the image that this tile decides

	// Graph and Solution are nil for a plain classifier.
	Graph    *energy.Graph
	Solution *energy.Solution

	batch  *batch
	output *node
	index  int
}

func (b *batch) tile(output *node, i int) Tile {
	p := b.pieces[i]
	t := Tile{Example: p.example, Frame: p.frame, Core: p.core, Solution: b.values[output][i].Solution, batch: b, output: output, index: i}
	if t.Solution != nil {
		t.Graph = b.values[graphOf(output)][i].Graph
	}
	return t
}

// graphOf is the graph that a solver's node reads.
func graphOf(solver *node) *node { return solver.inputs[len(solver.stage.In)] }

// labelNodes are what [Tile.labels] reads.
func labelNodes(output *node) []*node {
	if output.stage.Kind == protocol.Kind_KIND_SOLVER {
		return []*node{graphOf(output), output}
	}
	return []*node{output}
}

// beliefNodes are what [Tile.beliefs] reads, and the marginals that it needs.
func (f *Flow) beliefNodes(output *node) ([]*node, energy.Want) {
	targets := labelNodes(output)
	switch {
	case output.stage.Kind != protocol.Kind_KIND_SOLVER:
	case !graphOf(output).stage.offers(sdk.LabelStates):
		if classifier := f.finestClassifier(output); classifier != nil {
			targets = append(targets, classifier)
		}
	case output.stage.offers(sdk.NodeMarginals):
		return targets, energy.WantNodeMarginals
	default:
		for _, input := range output.inputs {
			if input.stage.Kind == protocol.Kind_KIND_POTENTIAL {
				targets = append(targets, input)
			}
		}
	}
	return targets, energy.WantLabels
}

func (s *stage) offers(property sdk.Property) bool {
	return slices.Contains(s.traits.Offers, string(property))
}

func (f *Flow) finestClassifier(solver *node) (finest *node) {
	for _, s := range f.ofKind(protocol.Kind_KIND_CLASSIFIER) {
		if finest == nil || s.shape.Cell <= finest.stage.shape.Cell {
			finest = f.node(s, view{joint: solver.varies})
		}
	}
	return finest
}

// beliefs are log-probabilities up to a constant for each cell, before
// calibration: the solver's marginals, else each node's conditionals given its
// neighbours' labels, or a classifier's output where states are not labels.
func (t Tile) beliefs() raster.Field {
	f, g := t.batch.flow, t.Graph
	targets, want := f.beliefNodes(t.output)
	if last := t.batch.values[targets[len(targets)-1]][t.index].Field; last != nil {
		return *last
	}
	var table []float32
	if want == energy.WantNodeMarginals {
		table = make([]float32, len(t.Solution.Marginals))
		kernel.Clamp(table, t.Solution.Marginals, 1e-30, 1)
		kernel.Log(table, table)
	} else {
		var terms []energy.Term
		for _, term := range targets[2:] {
			terms = append(terms, *t.batch.values[term][t.index].Term)
		}
		table = learn.Conditionals(g, terms, t.Solution.States)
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

// LogOdds is the belief in the second of two classes, on the cells that are scored.
func (t Tile) LogOdds() raster.Field {
	beliefs := t.beliefs()
	odds := raster.NewField(beliefs.Lattice, 1)
	for cell := range odds.Data {
		odds.Data[cell] = max(beliefs.Data[2*cell+1], -math.MaxFloat32/4) - max(beliefs.Data[2*cell], -math.MaxFloat32/4)
	}
	return odds.Resample(t.batch.flow.scoredCell())
}

// Truth is the example's mask over the frame, and Ignored outside the core.
func (t Tile) Truth() (raster.Mask, error) {
	return t.batch.flow.pictures.mask(t.batch.pieces[t.index])
}

// Probabilities calls visit with the calibrated class probabilities of each row
// of the core, from the top. y counts from the top of the image.
func (t Tile) Probabilities(visit func(y int, row []float32) error) error {
	beliefs, core := t.beliefs(), t.batch.pieces[t.index].localCore()
	classes, resampler := beliefs.Channels, beliefs.Resampler(1)
	pixels, scratch := kernel.NewMatrix(t.Frame.Width, classes), make([]float32, beliefs.Cols()*classes)
	for y := core.Min.Y; y < core.Max.Y; y++ {
		clear(pixels.Data)
		resampler.AddRow(pixels, y, scratch)
		row := pixels.Data[core.Min.X*classes : core.Max.X*classes]
		sharpen(row, row, classes, t.batch.flow.sharpness)
		if err := visit(t.Frame.Y+y, row); err != nil {
			return err
		}
	}
	return nil
}

// sharpen turns rows of beliefs into probabilities.
func sharpen(dst, beliefs []float32, classes int, sharpness float64) {
	kernel.Clamp(dst, beliefs, -1e30, 1e30)
	kernel.Scale(dst, float32(sharpness), dst)
	kernel.Softmax(dst, dst, classes)
}

func (f *Flow) scoredCell() int { return max(f.pipeline.Score.Cell, 1) }

// labels are the classes of the frame's pixels. A plain classifier decides the
// cells that are scored: pixels, unless the pipeline says otherwise.
func (t Tile) labels() raster.Mask {
	f := t.batch.flow
	if t.Solution != nil {
		return t.Graph.Paint(t.Solution.States)
	}
	cells := &energy.Graph{Frame: t.Frame, Cell: f.scoredCell(), Classes: len(f.classes)}
	cells.Nodes = cells.Lattice().Cells()
	switch beliefs := t.beliefs(); {
	case f.threshold != nil:
		states := make([]int32, cells.Nodes)
		for cell, odds := range t.LogOdds().Data {
			if odds > *f.threshold {
				states[cell] = 1
			}
		}
		return cells.Paint(states)
	case cells.Cell == 1:
		return strongest(beliefs)
	default:
		return cells.Paint(likeliest(cells, beliefs))
	}
}

// strongest labels each pixel with its highest channel, the field being
// interpolated. Where a cell and all around it agree, so does any blend of them,
// which leaves only the pixels near a boundary to interpolate.
func strongest(f raster.Field) raster.Mask {
	cells := &energy.Graph{Frame: f.Frame, Cell: f.Cell, Classes: f.Channels, Nodes: f.Cells()}
	states, cols, rows := likeliest(cells, f), f.Cols(), f.Rows()
	mask := cells.Paint(states)
	if f.Cell == 1 {
		return mask
	}
	var doubtful []int32
	for cell, state := range states {
		col, row, agreed := cell%cols, cell/cols, true
		for y := max(row-1, 0); y < min(row+2, rows); y++ {
			for _, other := range states[y*cols+max(col-1, 0) : y*cols+min(col+2, cols)] {
				agreed = agreed && other == state
			}
		}
		for y := row * f.Cell; !agreed && y < min((row+1)*f.Cell, f.Height); y++ {
			for x := col * f.Cell; x < min((col+1)*f.Cell, f.Width); x++ {
				doubtful = append(doubtful, int32(y*f.Width+x))
			}
		}
	}
	const chunk = 1 << 13
	vectors := make([]float32, min(len(doubtful), chunk)*f.Channels)
	for pixels := range slices.Chunk(doubtful, chunk) {
		f.Gather(vectors, f.Channels, 1, pixels)
		for i, pixel := range pixels {
			mask.Labels[pixel] = uint8(kernel.ArgMax(vectors[i*f.Channels:][:f.Channels]))
		}
	}
	return mask
}
