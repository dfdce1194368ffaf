package convnet

import (
	"slices"

	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// A workspace has a tensor for each layer: its values, or its gradient.
type workspace struct {
	tensors []tensor
	memory  []float32
	blend   kernel.Sparse // for reading the inputs
}

// Whether layers take over each other's memory.
const (
	keepingAll = false
	replacing  = true
)

// tensors returns each layer's, without data, for a padded size in the output's cells.
func (n *network) tensors(size raster.Point) (all []tensor) {
	for _, l := range n.layers {
		all = append(all, tensor{size: n.shrunk(size, l.level), channels: l.channels, margin: n.Levels[l.level].Slices / 2})
	}
	return all
}

// plan returns where each layer's tensor starts in memory, and how much all need.
func (n *network) plan(tensors []tensor, replace bool) (starts []int, total int) {
	const cacheLine = 16 // values
	for i, t := range tensors {
		if other := n.layers[i].replaces; replace && other != none {
			starts = append(starts, starts[other])
			continue
		}
		starts = append(starts, total)
		total += kernel.RoundUp(t.length(), cacheLine)
	}
	return starts, total
}

// arrange gives the tensors their data. It keeps its memory if it can.
func (w *workspace) arrange(n *network, tensors []tensor, replace bool) {
	starts, total := n.plan(tensors, replace)
	if len(w.memory) < total {
		w.memory = pages.Make[float32](total)
	}
	for i, start := range starts {
		tensors[i].data = w.memory[start:][:tensors[i].length()]
	}
	w.tensors = tensors
}

// scores is the last layer's tensor.
func (w *workspace) scores() tensor { return w.tensors[len(w.tensors)-1] }

// forward computes every layer from those that hold the inputs. The weights must have been packed.
func (n *network) forward(weights []float32, values *workspace) {
	for i, l := range n.layers {
		out := values.tensors[i]
		if !l.holdsInputs() {
			for b := range out.bands() {
				l.forward(weights, values, out, out.band(b))
			}
		}
		out.clearPadding()
	}
}

func (l *layer) forward(weights []float32, values *workspace, out tensor, b band) {
	var bias []float32
	if l.skip == none {
		bias = weights[l.bias:][:l.channels]
	} else {
		copy(out.cells(b).Data, values.tensors[l.skip].cells(b).Data)
	}
	for i, c := range l.convolutions {
		c.apply(out, values.tensors[c.source], b, bias, l.rectified && i == len(l.convolutions)-1)
		bias = nil
	}
}

// backward adds to the weights' gradient, given that for the scores. values must keep all layers.
// gradients must be replacing, which is how a skip connection passes its gradient on.
func (n *network) backward(gradient []float32, values, gradients *workspace) {
	widest := gradients.scores()
	ones := slices.Repeat([]float32{1}, 2*bandCells+2*widest.pitch())
	for i, l := range slices.Backward(n.layers) {
		if l.holdsInputs() {
			continue
		}
		forOut := gradients.tensors[i]
		if l.rectified {
			kernel.Gate(forOut.data, values.tensors[i].data) // whose padding is zero
		} else {
			forOut.clearPadding()
		}
		for j := range forOut.bands() {
			b := forOut.band(j)
			if cells := forOut.cells(b); l.skip == none {
				kernel.MulAdd(kernel.View(gradient[l.bias:], 1, l.channels), kernel.View(ones, 1, cells.Rows), cells)
			}
			for _, c := range l.convolutions {
				c.addWeightGradient(gradient, forOut, values.tensors[c.source], b)
				if !n.layers[c.source].holdsInputs() {
					c.propagate(gradients.tensors[c.source], forOut, b)
				}
			}
		}
	}
}
