package trees

import (
	"errors"

	"github.com/potts/potts/plugins/internal/survey"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// Training returns a finished table of samples of the training split.
func Training(c *sdk.Call, data *sdk.Data, how sdk.Sampling) (*Table, error) {
	t := NewTable(data.Channels(), c.Threads)
	err := t.Fill(c, data.Train, how)
	if err == nil && t.Rows() == 0 {
		err = errors.New("the training images have no labelled pixel")
	}
	return t, err
}

// TrainingMemory is the most bytes that a table of count samples holds, with a vector of scores for each.
func TrainingMemory(setup sdk.Setup, count, views int) int64 {
	rows, features := survey.Samples(setup, count, views)
	floats := min(rows*features, heldValues) + features*Bins + rows*int64(Padded(setup.Classes))
	return rows*features + survey.FloatSize*floats
}

// Fill adds samples of a split to an empty table, and finishes it.
func (t *Table) Fill(c *sdk.Call, split sdk.Split, how sdk.Sampling) error {
	err := split.Stream(how, func(batch sdk.Samples) error {
		t.Reserve(batch.Total)
		t.Add(batch.Values, batch.Labels)
		return nil
	})
	if err == nil {
		t.Finish(c.Rand())
	}
	return err
}

// A Model is an ensemble that reads only the channels that it needs.
type Model struct {
	Ensemble
	Reads [][]int32 // for [sdk.Traits]; nil for all
}

// NewModel renumbers an ensemble that was fitted on all channels of the inputs.
func NewModel(e Ensemble, inputs []raster.Field) Model {
	var used []bool
	for _, in := range inputs {
		// Every input keeps a channel, since the finest one sets the lattice.
		used = append(append(used, true), make([]bool, in.Channels-1)...)
	}
	e.eachNode(func(n *Node) { used[n.Feature] = true })

	m := Model{Ensemble: e, Reads: make([][]int32, len(inputs))}
	places := make([]int32, 0, len(used))
	var place int32
	for i, in := range inputs {
		for channel := range int32(in.Channels) {
			places = append(places, place)
			if used[len(places)-1] {
				m.Reads[i] = append(m.Reads[i], channel)
				place++
			}
		}
	}
	e.eachNode(func(n *Node) { n.Feature = places[n.Feature] })
	return m
}

func (e *Ensemble) eachNode(visit func(*Node)) {
	for _, tree := range e.Trees {
		for i := range tree.Nodes {
			visit(&tree.Nodes[i])
		}
	}
}

// Apply returns the ensemble's outputs, for inputs that have the channels in Reads.
func (m *Model) Apply(c *sdk.Call, in []raster.Field) raster.Field {
	on, channels := raster.Finest(in)
	out := c.NewField(on, len(m.Base))
	if len(in) == 1 {
		m.Predict(out.Data, in[0].Data, channels, c.Threads)
		return out
	}
	// The inputs are joined a few lines at a time, which then stay in the processor's cache.
	resamplers, widest := make([]raster.Resampler, len(in)), 0
	for i, f := range in {
		resamplers[i], widest = f.ResamplerOn(on), max(widest, f.Cols()*f.Channels)
	}
	type buffers struct {
		joined  kernel.Matrix
		scratch []float32
		voter   voter
	}
	all := make([]buffers, max(c.Threads, 1))
	cols := on.Cols()
	lines := max(5*sweptRows/cols, 1) // so that few sweeps are part empty
	parallel.Spans(c.Threads, out.Grid().Height, lines, func(worker, from, to int) {
		b := &all[worker]
		if b.scratch == nil {
			b.joined, b.scratch = kernel.NewMatrix(lines*cols, channels), make([]float32, widest)
		}
		clear(b.joined.Data)
		for y := from; y < to; y++ {
			line, first := b.joined.RowSpan((y-from)*cols, (y-from+1)*cols), 0
			for i, f := range in {
				resamplers[i].AddRow(line.ColSpan(first, first+f.Channels), y, b.scratch[:f.Cols()*f.Channels])
				first += f.Channels
			}
		}
		b.voter.predict(&m.Ensemble, out.Data[from*cols*out.Channels:], b.joined.Data[:(to-from)*cols*channels], channels)
	})
	return out
}
