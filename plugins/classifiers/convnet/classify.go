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
	n := newNetwork(&m.Layout)
	n.pack(m.Weights)
	fields := make([]raster.Field, len(in))
	for i, f := range in {
		fields[i] = n.thinned(f)
	}
	out := c.NewField(n.lattice(in[0].Frame), n.Classes)
	size := sizeOf(out.Lattice)

	values := workspaces.Get().(*workspace)
	defer workspaces.Put(values)
	values.arrange(n, n.padded(size), replacing)
	n.read(c.Threads, values, fields, asStored)
	n.forward(c.Threads, m.Weights, values)
	parallel.For(c.Threads, size.Z*size.Y, func(_, row int) {
		kernel.LogSoftmax(out.Row(row), values.scores().row(row/size.Y, row%size.Y).Data, n.Classes)
	})
	return out, nil
}
