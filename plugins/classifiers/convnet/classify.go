package convnet

import (
	"fmt"
	"slices"
	"sync"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// workspaces are kept between calls, since fresh memory is slower to touch than to compute in.
var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func (m *convnet) Classify(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	if !slices.EqualFunc(in, m.Layout.Inputs, func(f raster.Field, in Input) bool { return f.Channels == len(in.Scaler.Mean) }) {
		return raster.Field{}, fmt.Errorf("its %d inputs do not have the channels that it was fitted on", len(in))
	}
	n := m.trained()
	out := c.NewUnsetField(n.lattice(in[0].Frame), n.Classes)
	windows := n.windows(sizeOf(out.Lattice), c.Threads)
	parallel.For(c.Threads, len(windows), func(_, i int) { n.classify(out, in, m.Weights, windows[i]) })
	return out, nil
}

// classify fills a window's core of the output.
func (n *network) classify(out raster.Field, in []raster.Field, weights []float32, w window) {
	values := workspaces.Get().(*workspace)
	defer workspaces.Put(values)
	agenda := n.agenda(w)
	values.arrange(n, agenda.tensors, keepingAll)
	for _, t := range values.tensors {
		t.clearPadding()
	}
	readers := make([]reader, len(n.Levels))
	for level := range readers {
		readers[level] = n.newReader(in, level, w)
	}
	for _, step := range agenda.steps {
		l, t, z, y := &n.layers[step.layer], values.tensors[step.layer], int(step.z), int(step.y)
		if l.holdsInputs() {
			readers[l.level].read(t.row(z, y), z, y)
			continue
		}
		l.forward(weights, values, t, band{z, y, y + 1})
		if int(step.layer) == len(n.layers)-1 {
			scores := t.row(z, y).Data[w.from.X*n.Classes : w.to.X*n.Classes]
			row := out.Row((w.corner.Z+z)*out.Rows() + w.corner.Y + y)
			kernel.LogSoftmax(row[(w.corner.X+w.from.X)*n.Classes:][:len(scores)], scores, n.Classes)
		}
	}
}
